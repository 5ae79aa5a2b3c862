"""MeSH headings as PubMed prints them: `*Heading/qualifier/*qualifier`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from labelkin_indexer import mesh
from labelkin_indexer.document import Document


class Heading(NamedTuple):
    name: str
    qualifiers: tuple[str, ...]
    is_major: bool


def split_heading(written: str, *, any_qualifier: bool = False) -> Heading:
    """Unless told otherwise, a slash parts only MeSH's own qualifiers: `HIV/AIDS` stays whole."""
    parts = written.split("/")
    qualifiers: list[str] = []
    while len(parts) > 1:
        qualifier = parts[-1].strip(" *")
        usual = qualifier.lower().replace(" and ", " & ")
        if usual in mesh.QUALIFIERS:
            qualifier = usual
        elif qualifier and not any_qualifier:
            break
        parts.pop()
        if qualifier:
            qualifiers.insert(0, qualifier)
    is_major = any("*" in (part.strip()[:1], part.strip()[-1:]) for part in written.split("/"))
    return Heading("/".join(parts).strip(" *"), tuple(qualifiers), is_major)


def with_headings(
    document: Document, written: Iterable[str], *, any_qualifier: bool = False
) -> Document:
    """The document with these headings added. One heading may come once for each qualifier."""
    labels, major = dict.fromkeys(document.labels), dict.fromkeys(document.major)
    qualifiers = dict(document.qualifiers)
    for each in written:
        name, own, is_major = split_heading(each, any_qualifier=any_qualifier)
        if name:
            labels[name] = None
            if is_major:
                major[name] = None
            if own:
                qualifiers[name] = tuple(dict.fromkeys(qualifiers.get(name, ()) + own))
    return replace(document, labels=tuple(labels), major=tuple(major), qualifiers=qualifiers)

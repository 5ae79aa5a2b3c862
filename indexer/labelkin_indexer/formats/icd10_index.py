"""ICD-10-CM's alphabetic indexes and its tables of drugs and neoplasms: more synonyms."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from labelkin_indexer import icd
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.xml_records import Element, one_line, records, root_name, text_of
from labelkin_indexer.vocabulary import Label, Vocabulary


def recognises(file: InputFile) -> bool:
    return root_name(file) == "ICD10CM.index"


def vocabulary(file: InputFile) -> Vocabulary:
    """Labels with no names: the tabular list or a code list has to name them."""
    columns: dict[str | None, str] = {}
    synonyms: dict[str, dict[str, None]] = defaultdict(dict)
    for element in records(file, "indexHeading", "mainTerm"):
        if element.tag == "indexHeading":
            columns = {head.get("col"): re.sub(r" \(.*\)", "", text_of(head)) for head in element}
            continue
        for written, phrase in _entries(element, (), columns):
            if code := icd.dotted(written.rstrip(".-"), icd.ICD10):
                synonyms[code][phrase] = None
    labels = (Label(code, "", tuple(phrases)) for code, phrases in synonyms.items())
    return Vocabulary(labels, system=icd.ICD10)


def _entries(
    term: Element, above: tuple[str, ...], columns: Mapping[str | None, str]
) -> Iterator[tuple[str, str]]:
    """Each code with the path of terms that leads to it: `Abscess, lung, with pneumonia`."""
    path = (*above, _essential_words(term.find("title")))
    phrase = re.sub(r"\b(with|without|due to|in|by|of),", r"\1", ", ".join(filter(None, path)))
    for child in term:
        if child.tag == "term":
            yield from _entries(child, path, columns)
        elif child.tag == "code" and phrase:
            yield text_of(child), phrase
        elif child.tag == "cell" and phrase:
            yield text_of(child), f"{phrase}, {columns.get(child.get('col'), '')}".rstrip(", ")


def _essential_words(title: Element | None) -> str:
    """Without the optional words in <nemod>, or other forms of a word: `Neoplasm, neoplastic`."""
    if title is None:
        return ""
    words = one_line(" ".join([title.text or "", *(child.tail or "" for child in title)]))
    first, *others = (part.strip() for part in words.split(", "))
    stem = first[:4].lower()
    return ", ".join([first, *(other for other in others if other[:4].lower() != stem)])

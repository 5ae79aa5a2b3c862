"""Annif's vocabulary as TSV: a URI in angle brackets, a name, and perhaps a notation."""

import re

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.vocabulary import Label, Vocabulary, merged

_LINE = re.compile(r"(?:<([^<>\s]+)>|(\w+://\S+))\s+([^\t<][^\t]*)(?:\t.*)?")


def recognises(file: InputFile) -> bool:
    return subject_on(file.head_text.lstrip().partition("\n")[0]) is not None


def vocabulary(file: InputFile) -> Vocabulary:
    labels = []
    for number, line in enumerate(file.lines(), 1):
        if subject := subject_on(line):
            uri, name = subject
            labels.append(Label(uri, name, uri=uri))
        elif line.strip() and not re.fullmatch(r"<\S+>", line.strip()):  # Annif's retired subject.
            file.position = f"line {number}"
            raise InputError(f"expected <URI>, a tab and a name, not {line.strip()[:40]!r}")
    return Vocabulary(merged(labels))


def subject_on(line: str) -> tuple[str, str] | None:
    """The URI and the name."""
    found = _LINE.fullmatch(line.strip())
    return (found[1] or found[2], found[3].strip()) if found else None

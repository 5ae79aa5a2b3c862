"""Annif's vocabulary as TSV: a URI in angle brackets, a name, and perhaps a notation."""

import re

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.vocabulary import Label, Vocabulary, merged

_LINE = re.compile(r"(?:<([^<>\s]+)>|(\w+://\S+)(?=\t))\s++((?!<\w+://)[^\t]+)(?:\t.*)?")
_RETIRED = re.compile(r"<\S+>")  # Annif keeps such a subject's place, with no name.
_LINES_TO_TELL = 6


def recognises(file: InputFile) -> bool:
    """With no header row, or with one that names no `uri` or `id` column as a table would."""
    for line in file.head_text.lstrip().split("\n")[:_LINES_TO_TELL]:
        if subject_on(line):
            return True
        if re.search(r"(?i)\b(uri|id)\b", line):
            break
    return False


def vocabulary(file: InputFile) -> Vocabulary:
    labels = []
    for number, line in enumerate(file.lines(), 1):
        if subject := subject_on(line):
            uri, name = subject
            labels.append(Label(uri, name, uri=uri))
        elif labels and line.strip() and not _RETIRED.fullmatch(line.strip()):
            file.position = f"line {number}"
            raise InputError(f"expected <URI>, a tab and a name, not {line.strip()[:40]!r}")
    return Vocabulary(merged(labels))


def cells_of(line: str) -> list[str]:
    """Annif quotes nothing, but a spreadsheet that saves the file again may."""
    cells = (cell.strip() for cell in line.split("\t"))
    return [
        cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]++|"")*+"', cell) else cell
        for cell in cells
    ]


def subject_on(line: str) -> tuple[str, str] | None:
    """The URI and the name."""
    found = _LINE.fullmatch("\t".join(cells_of(line)).strip())
    return (found[1] or found[2], found[3].strip()) if found else None

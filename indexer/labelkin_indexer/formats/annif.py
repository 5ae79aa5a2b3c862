"""Annif's corpus of short texts: a text, a tab, and its subjects' URIs in angle brackets."""

import re
from collections.abc import Iterator

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.annif_vocabulary import cells_of
from labelkin_indexer.formats.fields import Fields
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.records import Record

_SUBJECTS = re.compile(r"(?:\s*+(?:<[^<>\s]+>|\w+://[^<>\s]+))*+\s*")
_LINES_TO_TELL = 20


def recognises(file: InputFile) -> bool:
    """It has no header: a line that names columns makes the file a table."""
    for line in file.head_text.split("\n")[:_LINES_TO_TELL]:
        cells = cells_of(line)
        if _subjects(cells):
            return True
        if len(cells) > 1 and Fields(cells, file.settings).of:
            break
    return False


def documents(file: InputFile) -> Iterator[Record]:
    has_begun = False
    for number, line in enumerate(file.lines(), 1):
        cells = cells_of(line)
        labels = _subjects(cells)
        is_title = labels is None and not has_begun
        if is_title or not any(cells):
            continue
        has_begun, file.position = True, f"line {number}"
        try:
            if labels is None:
                raise InputError("expected a text, a tab and subjects such as <http://…>")
            yield Document(text=cells[0], labels=labels)
        except InputError as error:
            yield file.rejected(error, line.rstrip("\r\n"))


def _subjects(cells: list[str]) -> tuple[str, ...] | None:
    if len(cells) < 2 or not _SUBJECTS.fullmatch(cells[1]):
        return None
    return tuple(dict.fromkeys(re.findall(r"[^<>\s]+", cells[1])))

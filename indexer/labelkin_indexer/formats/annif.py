"""Annif's corpus of short texts: a text, a tab, and its subjects' URIs in angle brackets."""

import re
from collections.abc import Iterator

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.records import Record

_SUBJECTS = re.compile(r"(?:\s*+(?:<[^<>\s]+>|\w+://[^<>\s]+))*+\s*")


def recognises(file: InputFile) -> bool:
    """It has no header, so the first line is like the rest."""
    lines = file.head_text.lstrip("\n ").split("\n")[:20]
    rows = [line.partition("\t") for line in lines if line.strip()]
    if not rows or not (rows[0][1] and _SUBJECTS.fullmatch(rows[0][2])):
        return False
    return any(subjects.strip() and _SUBJECTS.fullmatch(subjects) for _, _, subjects in rows)


def documents(file: InputFile) -> Iterator[Record]:
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        file.position = f"line {number}"
        text, tab, subjects = line.partition("\t")
        try:
            if not (tab and _SUBJECTS.fullmatch(subjects)):
                raise InputError("expected a text, a tab and subjects such as <http://…>")
            labels = dict.fromkeys(re.findall(r"[^<>\s]+", subjects))
            yield Document(text=text.strip(), labels=tuple(labels))
        except InputError as error:
            yield file.rejected(error, line.rstrip("\r\n"))

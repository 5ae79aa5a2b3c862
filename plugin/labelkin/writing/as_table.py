"""Suggestions as CSV: one row a document, with three columns added."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from labelkin.writing import Answer
from labelkin.writing.control_codes import blanked
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.table import TableRow
from labelkin_indexer.vocabulary import Vocabulary

_OWN_COLUMNS = ("id", "title", "text", "labels")
_ADDED = ("suggested_ids", "suggested_names", "suggested_scores")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\n]")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


def table(answers: Iterable[Answer], vocabulary: Vocabulary) -> Iterator[str]:
    first: TableRow | None = None
    for document, original, suggestions in answers:
        cells = (document.id, document.title, document.text, "|".join(document.labels))
        row = TableRow(_OWN_COLUMNS, cells, ",")
        if isinstance(original, TableRow) and (first is None or first.columns != _OWN_COLUMNS):
            row = original
        # A table that was written here before gets new suggestions in place of the old.
        kept = [place for place, column in enumerate(row.columns) if column not in _ADDED]
        if first is None:
            first = row
            yield line_of([*(row.columns[place] for place in kept), *_ADDED], first.delimiter)
        elif row.columns != first.columns:
            raise InputError("the files have different columns; write each to a table of its own")
        added = [
            "|".join(label.id for label in suggestions.labels),
            "|".join(label.name for label in suggestions.labels),
            "|".join(f"{label.score:.4f}" for label in suggestions.labels),
        ]
        yield line_of([*(row.cells[place] for place in kept), *added], first.delimiter)
    if first is None:
        yield line_of([*_OWN_COLUMNS, *_ADDED], ",")


def line_of(cells: Sequence[str], delimiter: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, lineterminator="\n").writerow(map(_as_text, cells))
    return line.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    cell = blanked(cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell

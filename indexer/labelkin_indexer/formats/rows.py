"""The rows of a table, whether it is delimited text or a workbook."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import limits
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.workbook import is_workbook, sheets

HeaderScore = Callable[[Sequence[str]], int]
"""How many of a row's cells are column names that the caller knows."""

_DELIMITERS = ",\t;|"
_ROWS_ABOVE_HEADER = 30
_CONTENT = re.compile(r"[^\s\-=–]")


class Row(NamedTuple):
    """`fault` says why the cells may not line up with the columns."""

    position: str
    cells: list[str]
    fault: str | None = None


@dataclass(frozen=True)
class Table:
    """The rows under a header. Empty ones are left out; each has a cell for every column."""

    columns: list[str]
    delimiter: str
    rows: Iterator[Row]


def may_be_table(file: InputFile) -> bool:
    if is_workbook(file):
        return True
    head = file.head_text.lstrip()
    return (
        bool(head)
        and head.count("\0", 0, 200) <= len(head[:200]) // 10
        and not re.match(r"<[?!A-Za-z][^>]*>\s*(<|$)", head)
    )


def header_of(file: InputFile, score: HeaderScore) -> list[str]:
    """The header of delimited text, by the head alone; none if no row has a known name."""
    best, _, _, columns = _layout(file, score)
    return columns if best else []


def read_table(file: InputFile, score: HeaderScore, *, short_rows: bool = False) -> Table:
    """The table under the row that looks most like a header. Titles above it are passed over."""
    if is_workbook(file):
        return _workbook_table(file, score)
    _, delimiter, header_line, columns = _layout(file, score)
    lines = file.lines()
    deque(islice(lines, header_line), maxlen=0)
    rows = _TextRows(file, lines, header_line, delimiter, len(columns), short_rows)
    return Table(columns, delimiter, _fitted(iter(rows), columns))


def _layout(file: InputFile, score: HeaderScore) -> tuple[int, str, int, list[str]]:
    """The best score, with its delimiter, the header's last line and its cells."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))
    candidates = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(file.head_text), delimiter=delimiter, skipinitialspace=True)
        filled = ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
        if top := dict(islice(filled, _ROWS_ABOVE_HEADER)):
            merit, number = _header_among(top, score)
            candidates.append((merit, delimiter, number, [cell.strip() for cell in top[number]]))
    if not candidates:
        raise InputError("the file is empty")
    merit, delimiter, number, columns = max(candidates, key=itemgetter(0))
    return merit[0], delimiter, number, columns


def _header_among(rows: Mapping[int, list[str]], score: HeaderScore) -> tuple[tuple[int, ...], int]:
    """The merit and number of the best row: of those that score alike, the first wide one."""
    merits, widest = [], 0
    for number, cells in rows.items():
        known, width = score([cell.strip() for cell in cells]), sum(map(bool, cells))
        if known == 1 and width <= widest:  # A cell of data may happen to be a column's name.
            known = 0
        widest = max(widest, width)
        merits.append(((known, width > 1, -number, width), number))
    return max(merits)


def _workbook_table(file: InputFile, score: HeaderScore) -> Table:
    """The sheet with the best header. Two such sheets with the same columns are one table."""
    found = []
    for name, cells in sheets(file):
        rows = (
            Row(f"sheet {name!r}, row {number}", row)
            for number, row in enumerate(cells, 1)
            if any(map(str.strip, row))
        )
        if top := list(islice(rows, _ROWS_ABOVE_HEADER)):
            merit, at = _header_among({at: row.cells for at, row in enumerate(top)}, score)
            columns = [cell.strip() for cell in top[at].cells]
            found.append((merit[0], columns, chain(top[at + 1 :], rows)))
    if not found:
        raise InputError("the workbook is empty")
    _, columns, _ = max(found, key=lambda sheet: sheet[0])
    alike = (rows for _, own, rows in found if own == columns)
    return Table(columns, ",", _fitted(chain.from_iterable(alike), columns))


def _fitted(rows: Iterator[Row], columns: list[str]) -> Iterator[Row]:
    width = len(columns)
    for position, cells, fault in rows:
        # A row of dashes is a rule, and files that were joined repeat their header.
        if cells == columns or not any(map(_CONTENT.search, cells)):
            continue
        if any(map(str.strip, cells[width:])):
            yield Row(position, cells, _misfit(cells, width))
        else:
            yield Row(position, cells[:width] + [""] * (width - len(cells)), fault)


def _misfit(cells: Sequence[str], width: int) -> str:
    return (
        f"the row has {len(cells)} cells and the header {width}; see that the file is whole, "
        "and put quotes around a cell that holds the separator or a line break"
    )


class _TextRows:
    """Files with tabs often quote nothing, so there a quote counts only if it parses as one."""

    def __init__(
        self,
        file: InputFile,
        lines: Iterator[str],
        number: int,
        delimiter: str,
        width: int,
        short_rows: bool,
    ) -> None:
        self._file, self._lines, self._number = file, lines, number
        self._delimiter, self._width, self._short_rows = delimiter, width, short_rows
        self._again: deque[str] = deque()
        self._taken: list[str] = []
        self._size = 0

    def __iter__(self) -> Iterator[Row]:
        has_tabs = self._delimiter == "\t"
        while True:
            self._taken, self._size = [], 0
            self._file.position = position = f"line {self._number + 1}"
            reader = csv.reader(
                iter(self._next_line, ""),
                delimiter=self._delimiter,
                strict=True,
                skipinitialspace=not has_tabs,
            )
            fault = None
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                cells, fault = [], "a quote is misplaced or never closed; is the file cut short?"
            if fault or (has_tabs and self._swallowed_rows(cells)):
                first, *rest = self._taken
                self._again.extendleft(reversed(rest))
                self._taken = [first]
                cells = first.rstrip("\r\n").split(self._delimiter)
                fault = None if has_tabs else fault
            self._number += len(self._taken)
            yield Row(position, cells, fault or self._shortfall(cells))

    def _swallowed_rows(self, cells: list[str]) -> bool:
        """Whether two stray quotes made one cell of what are whole rows."""
        are_rows = self._width > 1 and all(
            line.count("\t") == self._width - 1 for line in self._taken
        )
        return len(self._taken) > 1 and (are_rows or len(cells) != self._width)

    def _shortfall(self, cells: list[str]) -> str | None:
        """Editors trim the tabs at a line's end, but nothing trims commas."""
        is_trimmed = self._short_rows or (self._delimiter == "\t" and self._taken[-1][-1] in "\r\n")
        is_whole = len(cells) >= self._width or (is_trimmed and len(cells) > 1)
        return None if is_whole else _misfit(cells, self._width)

    def _next_line(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines, "")
        if line:
            self._taken.append(line)
            self._size += len(line)
        if self._size > limits.MAX_RECORD_BYTES:
            raise limits.record_too_large()
        return line

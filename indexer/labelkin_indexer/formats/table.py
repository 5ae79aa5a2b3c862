"""Tables of documents: CSV, TSV and xlsx, PubMed's CSV among them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial
from typing import NamedTuple

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import encounter_tables
from labelkin_indexer.formats.fields import USUAL_NAMES, Fields, column_among, folded
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.records import Record
from labelkin_indexer.formats.rows import header_of, may_be_table, read_table
from labelkin_indexer.formats.settings import ReadSettings
from labelkin_indexer.formats.workbook import is_workbook

_KNOWN = {
    name for names in (*USUAL_NAMES.values(), *encounter_tables.NAMES.values()) for name in names
}


class TableRow(NamedTuple):
    """A row as it stood in its file."""

    columns: Sequence[str]
    cells: Sequence[str]
    delimiter: str


def recognises(file: InputFile) -> bool:
    if not may_be_table(file):
        return False
    if is_workbook(file) or (file.suffix in (".csv", ".tsv", ".tab") and not file.folder):
        return True
    header = header_of(file, partial(_known_names, settings=file.settings))
    parts = set(Fields(header, file.settings).of)
    parts |= {part for part, names in encounter_tables.NAMES.items() if column_among(header, names)}
    if file.settings.encounter_field:
        parts.add("encounter")
    has_content = parts & {"title", "text", "labels"} or parts >= {"encounter", "code"}
    if file.suffix == ".txt":  # A note may well hold a line such as `Date, Title`.
        return bool(has_content and (parts & {"id", "encounter"} or parts >= {"text", "labels"}))
    if file.folder:  # MIMIC's procedures have the columns of its diagnoses, and other codes.
        return bool(has_content) and "procedures_icd" not in file.name.lower()
    return len(header) > 1 or bool(has_content)


def documents(file: InputFile) -> Iterator[Record]:
    table = read_table(file, partial(_known_names, settings=file.settings))
    file.columns = columns = table.columns
    fields = Fields(columns, file.settings)
    encounters = encounter_tables.layout_of(fields, file.settings)
    if encounters is None:
        fields.check_chosen("column")
        if "labels" not in fields.of and column_among(columns, ["longtitle", "longdescription"]):
            raise InputError("this is a vocabulary, not documents; give it after --vocabulary")
        fields.check_has_content("column")
        _check_system(fields.of.get("labels", ""), file.settings.code_system)
    file.holds_encounters = encounters is not None
    counts = Counter(map(folded, columns))
    for column in fields.of.values():
        if counts[folded(column)] > 1:
            raise InputError(f"several columns are named {column!r}; rename all but one")
    for file.position, cells, fault in table.rows:
        file.original = TableRow(columns, cells, table.delimiter)
        try:
            if fault:
                raise InputError(fault)
            record = {column: _tidy(cell) for column, cell in zip(columns, cells, strict=True)}
            if encounters:
                yield from encounters.parts(record)
            else:
                yield fields.document(record, as_text=True)
        except InputError as error:
            yield file.rejected(error, table.delimiter.join(cells))


def _check_system(column: str, wanted: str | None) -> None:
    if wanted and encounter_tables.column_system(column) not in (None, wanted):
        raise InputError(f"the column {column!r} is not of {wanted}; code systems are never mixed")


def _tidy(cell: str) -> str:
    return cell.replace("\0", "").strip().replace("\r\n", "\n").replace("\r", "\n")


def _known_names(cells: Sequence[str], settings: ReadSettings) -> int:
    chosen = {folded(name) for name in astuple(settings) if name}
    names = {folded(cell) for cell in cells if len(cell) < 100}
    return len(names & (_KNOWN | chosen))

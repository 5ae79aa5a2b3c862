"""Tables of notes and of codes that share an encounter column, as MIMIC-III's and MIMIC-IV's do."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from labelkin_indexer import icd
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.fields import (
    Fields,
    column_among,
    folded,
    identifier,
    listed,
    named_column,
    split_labels,
)
from labelkin_indexer.formats.note_dates import sortable
from labelkin_indexer.formats.records import EncounterCode, EncounterNote
from labelkin_indexer.formats.settings import ReadSettings

NAMES = {
    "encounter": "hadmid encounterid encounter admissionid visitid visitoccurrenceid".split(),
    "text": "text notetext note reporttext".split(),
    "code": """icd9code icd10code icdcode icd9cmcode icd10cmcode icd9 icd10 icd diagnosiscode
        dxcode code""".split(),
    "version": "icdversion codesystem codetype version".split(),
    "name": "longtitle".split(),
    "kind": "category notetype notetitle".split(),
    "note": "noteid rowid".split(),
    "date": "chartdate notedate date".split(),
    "time": "charttime notedatetime notetime datetime timestamp".split(),
    "sequence": "seqnum noteseq sequence".split(),
    "error": ["iserror"],
    "group": "patient personid mrn".split(),
}


@dataclass(frozen=True)
class Layout:
    """The column for each part, and the code system that the code column's name states."""

    columns: Mapping[str, str]
    system: str | None

    def parts(self, row: Mapping[str, str]) -> Iterator[EncounterNote | EncounterCode]:
        cell = {part: row[column] for part, column in self.columns.items()}
        encounter, group = identifier(cell["encounter"]), identifier(cell.get("group")) or None
        if identifier(cell.get("error")) == "1":  # Its author withdrew the note.
            return
        sequence = identifier(cell.get("sequence")).zfill(9)
        if text := cell.get("text"):
            # MIMIC dates a summary by its day alone. It follows that day's timed notes.
            when = sortable(cell.get("time", "")) or sortable(
                f"{cell.get('date', '')} {cell.get('time', '')}", untimed_last=True
            )
            kind = cell.get("kind") or cell.get("title")
            name = " ".join(filter(None, (kind, identifier(cell.get("note")))))
            yield EncounterNote(encounter, text, name, f"{when} {sequence}", group)
        for code in split_labels(cell.get("code", "")):
            system = stated_system(cell["version"]) if cell.get("version") else self.system
            yield EncounterCode(encounter, code, system, cell.get("name", ""), sequence, group)


def layout_of(fields: Fields, settings: ReadSettings) -> Layout | None:
    """None for a table whose rows are whole documents."""
    columns = fields.columns
    found = {part: column_among(columns, names) for part, names in NAMES.items()}
    if chosen := settings.encounter_field:
        found["encounter"] = named_column(columns, chosen)
        if found["encounter"] is None:
            raise InputError(
                f"no column is named {chosen!r}; give --encounter-field one of {listed(columns)}"
            )
    elif found["encounter"] is None or (
        settings.id_field and fields.of.get("id") != found["encounter"]
    ):
        # Rows that state their ICD version are codes, which are never mixed, whatever joins them.
        if "id" not in fields.of or column_among(columns, ["icdversion"]) is None:
            return None
        found["encounter"] = fields.of["id"]
    # A name that the user gave may be the other table's.
    for part, field in (("text", "text"), ("code", "labels"), ("group", "group")):
        found[part] = fields.of.get(field) or found[part]
    found["title"] = fields.of.get("title")
    if not (found["text"] or found["code"]):
        raise InputError(
            f"found no column of notes or codes among {listed(columns)}; "
            "name them with --text-field and --labels-field"
        )
    if folded(found["version"] or "") == "version" and found["text"]:
        found["version"] = None  # It is the note's.
    system = column_system(found["code"] or "")
    return Layout({part: column for part, column in found.items() if column}, system)


def column_system(column: str) -> str | None:
    """ICD-9 for a column named `ICD9_CODE`."""
    stated = re.match(r"icd(9|10)", folded(column))
    return stated_system(stated[1]) if stated else None


def stated_system(version: str) -> str:
    """The system for `9`, `10.0` or `ICD-10-CM`."""
    number = re.fullmatch(r"(?:icd)?0?(9|10)(?:cm)?", folded(identifier(version)))
    if number is None:
        raise InputError(f"the ICD version must be 9 or 10, not {version[:40]!r}")
    return icd.ICD9 if number[1] == "9" else icd.ICD10

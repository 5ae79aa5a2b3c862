"""A vocabulary as a table: our own, Annif's CSV, MIMIC's code tables and CMS's workbook."""

import re
from collections.abc import Iterator, Mapping, Sequence

from labelkin_indexer import icd
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.encounter_tables import column_system, stated_system
from labelkin_indexer.formats.fields import column_among, folded, listed
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.rows import Table, header_of, may_be_table, read_table
from labelkin_indexer.formats.workbook import is_workbook
from labelkin_indexer.vocabulary import Label, Vocabulary, merged

_NAMES = {
    "id": "id icd9code icd10code icdcode diagnosiscode code descriptorui meshid ui uri".split(),
    "name": """name label preflabel longtitle longdescription descriptorname heading term title
        description shorttitle shortdescription""".split(),
    "synonyms": "synonyms synonym entryterms altlabels altlabel".split(),
    "uri": ["uri"],
    "parents": "parents parent broader".split(),
    "tree_numbers": "treenumbers treenumber".split(),
    "assignable": "assignable billable".split(),
    "excludes": ["excludes"],
    "version": ["icdversion"],
    "notation": ["notation"],
}
_KNOWN = {name for names in _NAMES.values() for name in names}
_TRUTH = {"": True} | dict.fromkeys("1 1.0 true yes y".split(), True)
_TRUTH |= dict.fromkeys("0 0.0 false no n".split(), False)


def recognises(file: InputFile) -> bool:
    return may_be_table(file) and (
        is_workbook(file) or file.suffix in (".csv", ".tsv") or len(header_of(file, _known)) > 1
    )


def vocabulary(file: InputFile) -> Vocabulary:
    table = read_table(file, _known, short_rows=True)
    columns = _columns(table, file.language)
    named_system = column_system(columns["id"])
    if (folded(columns["id"]), folded(columns["name"])) == ("diagnosiscode", "longdescription"):
        named_system = icd.ICD9  # CMS's workbook.
    by_system: dict[str | None, list[Label]] = {}
    for row in _rows(file, table, columns):
        system = stated_system(row["version"]) if row.get("version") else named_system
        by_system.setdefault(system, []).append(_label(row, system))
    file.position = ""
    wanted = file.settings.code_system
    if len(by_system) > 1 and wanted not in by_system:
        raise InputError(
            "it holds ICD-9 and ICD-10 codes, which are never mixed; "
            "choose one with --code-system icd9cm or --code-system icd10cm"
        )
    system = wanted if wanted in by_system else next(iter(by_system), None)
    return Vocabulary(merged(by_system.get(system, ())), system=system)


def _known(cells: Sequence[str]) -> int:
    names = {folded(cell) for cell in cells if len(cell) < 100}
    return len(names & _KNOWN) + any(re.fullmatch(r"label_\w+", cell) for cell in cells)


def _columns(table: Table, language: str) -> dict[str, str]:
    found = {part: column_among(table.columns, names) for part, names in _NAMES.items()}
    # Annif has a column for each language.
    translated = [column for column in table.columns if re.fullmatch(r"(?i)label_\w\w", column)]
    own = column_among(translated, [f"label{language}"])
    found["name"] = own or found["name"] or next(iter(translated), None)
    if not (found["id"] and found["name"]):
        raise InputError(
            f"a vocabulary needs the columns 'id' and 'name'; found {listed(table.columns)}"
        )
    return {part: column for part, column in found.items() if column}


def _rows(file: InputFile, table: Table, columns: Mapping[str, str]) -> Iterator[dict[str, str]]:
    places = {part: table.columns.index(column) for part, column in columns.items()}
    for file.position, cells, fault in table.rows:
        if fault:
            raise InputError(fault)
        yield {part: cells[place].strip() for part, place in places.items()}


def _label(row: Mapping[str, str], system: str | None) -> Label:
    def values(part: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, row.get(part, "").split("|"))))

    label_id = row["id"].removeprefix("<").removesuffix(">") if "://" in row["id"] else row["id"]
    if not label_id:
        raise InputError("the label has no id")
    assignable = _TRUTH.get(row.get("assignable", "").lower())
    if assignable is None:
        raise InputError(f"'assignable' must be true or false, not {row['assignable'][:40]!r}")
    return Label(
        (system and icd.dotted(label_id, system)) or label_id,
        row["name"] or label_id,
        values("synonyms"),
        row.get("uri", "").strip("<>") or None,
        values("parents"),
        values("tree_numbers"),
        assignable,
        values("excludes"),
    )

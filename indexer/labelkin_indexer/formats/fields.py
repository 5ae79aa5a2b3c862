"""From a record with named fields, such as a row or a JSON object, to a document."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from labelkin_indexer import icd, mesh
from labelkin_indexer.document import FIELDS, Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.headings import with_headings
from labelkin_indexer.formats.settings import ReadSettings

# The names that people and other programs give each field, as `folded`; the first found wins.
_MESH_NAMES = (
    "meshterms meshheadings meshmajor mesh meshterm meshheading mh meshids meshdescriptors"
)
USUAL_NAMES = {
    "id": "id pmid pubmedid documentid docid recordid articleid identifier uid".split(),
    "title": "title articletitle documenttitle ti".split(),
    "text": "text abstract abstracttext abstractnote ab body content fulltext notetext".split(),
    "labels": f"""labels label {_MESH_NAMES} headings subjects subjecturis descriptors codes
        icdcodes icd9codes icd10codes diagnosiscodes""".split(),
    "group": "group patientid subjectid".split(),
    "journal": "journal journalbook journaltitle publicationtitle sourcetitle".split(),
    "year": "year publicationyear pubyear".split(),
    "indexing_method": ["indexingmethod"],
}

_SAVED_AS_FLOAT = re.compile(r"(\d+)[.,]0+")
_SAVED_SCIENTIFIC = re.compile(r"(\d)[.,](\d+)[Ee]\+(\d\d)")
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_SHORT_LIST_CHARACTERS = 100_000


def folded(name: str) -> str:
    """`meshterms` for `MeSH Terms`, `mesh_terms` or `meshTerms`."""
    return re.sub(r"[\W_]", "", name.casefold())


def column_among(columns: Iterable[str], names: Sequence[str]) -> str | None:
    by_name = {folded(column): column for column in reversed(list(columns))}
    return next((by_name[name] for name in names if name in by_name), None)


def listed(columns: Iterable[str]) -> str:
    names = [repr(column[:40]) for column in columns if column]
    return ", ".join(names[:30]) + (", …" if len(names) > 30 else "") or "none"


def identifier(value: object) -> str:
    """An id as its owner wrote it: `12345` for the `12345.0` that a spreadsheet made of it."""
    if isinstance(value, bool | list | dict):
        raise InputError(f"an id must be a string or a number, not {type(value).__name__}")
    written = "" if value is None else str(value).strip()
    if written.isalnum():
        return written
    if scientific := _SAVED_SCIENTIFIC.fullmatch(written):
        if len(scientific[2]) != int(scientific[3]):
            raise InputError(f"a spreadsheet rounded the id to {written}; save that column as text")
        return scientific[1] + scientific[2]
    return whole[1] if (whole := _SAVED_AS_FLOAT.fullmatch(written)) else written


def first_year(date: object) -> int | None:
    """1998 for `1998 Dec-1999 Jan`."""
    return int(found[0]) if (found := _YEAR.search(str(date))) else None


def split_labels(cell: str) -> list[str]:
    """The labels in one cell. A comma may be part of a name, so it parts only ids and codes."""
    cell = cell.strip()
    if (listing := _printed_list(cell)) is not None:
        return listing
    if re.fullmatch(r"(?:<[^<>\s]+>[\s,;|]*+)++", cell):
        return re.findall(r"<([^<>]+)>", cell)
    if re.fullmatch(r"(?:https?://[^\s;|]++[\s;|]*+)++", cell):
        return re.findall(r"[^\s;|]+", re.sub(r",\s*(?=https?://)", " ", cell))
    parts = re.split(r"[|\r\n]" if "|" in cell else r"[;\r\n]", cell)
    return [label for part in parts for label in _split_codes(part.strip()) if label]


class Fields:
    """Which of a record's fields play which part."""

    def __init__(self, columns: Sequence[str], settings: ReadSettings) -> None:
        self.columns = columns
        chosen = {
            "id": settings.id_field,
            "title": settings.title_field,
            "text": settings.text_field,
            "labels": settings.labels_field,
            "group": settings.group_field,
        }
        asked = {part: name for part, name in chosen.items() if name is not None}
        found = {part: named_column(columns, name) for part, name in asked.items()}
        self.missing = {part: asked[part] for part, column in found.items() if column is None}
        free = [column for column in columns if column not in found.values()]
        for part, names in USUAL_NAMES.items():
            found.setdefault(part, column_among(free, names))
        self.of = {part: column for part, column in found.items() if column is not None}
        taken = {*self.of.values(), *USUAL_NAMES}
        self._others = [column for column in columns if column and column not in taken]
        self.has_headings = folded(self.of.get("labels", "")) in _MESH_NAMES.split()

    def check_chosen(self, kind: str) -> None:
        for part, name in self.missing.items():
            raise InputError(
                f"no {kind} is named {name!r}; give --{part}-field one of {listed(self.columns)}"
            )

    def check_has_content(self, kind: str) -> None:
        if not self.of.keys() & {"title", "text", "labels"}:
            raise InputError(
                f"found no {kind} of text or labels among {listed(self.columns)}; name them with "
                "--id-field, --title-field, --text-field and --labels-field"
            )

    def document(self, record: Mapping[str, Any], *, as_text: bool = False) -> Document:
        """`as_text` is for a table, whose other cells are all strings, and so only metadata."""
        others = {name: record[name] for name in self._others if name in record}
        if as_text:
            others = {name: cell for name, cell in others.items() if cell and name not in FIELDS}
        values = {part: record.get(column) for part, column in self.of.items()}
        values["id"] = identifier(values.get("id"))
        values["group"] = identifier(values.get("group")) or None
        if type(values.get("year")) in (str, float):
            values["year"] = first_year(values["year"])
        for part in ("journal", "indexing_method"):
            values[part] = values.get(part) or None
        values["labels"], names = _labels(values.get("labels"))
        if names:
            values["label_names"] = names
        document = Document.from_json(others | values)
        if self.has_headings:
            return with_headings(replace(document, labels=()), document.labels)
        return document


def named_column(columns: Sequence[str], name: str) -> str | None:
    return name if name in columns else column_among(columns, [folded(name)])


def _labels(value: object) -> tuple[object, dict[str, str]]:
    """Labels from one string, or from a list of strings, whole numbers or objects with an id."""
    if isinstance(value, str):
        return split_labels(value), {}
    if type(value) is int:
        return [str(value)], {}
    if not isinstance(value, list):
        return value, {}
    if all(type(item) is str for item in value):
        return list(filter(None, map(str.strip, value))), {}
    labels, names = [], {}
    for item in value:
        if isinstance(item, dict):
            name = item.get("name") or item.get("label")
            item = item.get("id") or item.get("uri") or name or item
            if isinstance(item, str) and isinstance(name, str) and name != item:
                names[item.strip()] = name
        label = str(item).strip() if type(item) in (str, int) else item
        if label != "":
            labels.append(label)
    return labels, names


def _printed_list(cell: str) -> list[str] | None:
    """`['Humans', 'Aged']`, as a data frame saves a list."""
    if not re.match(r"\[\s*['\"\]]", cell) or len(cell) > _SHORT_LIST_CHARACTERS:
        return None
    quoted = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
    if not re.fullmatch(r"\[[\s,]*\]", re.sub(quoted, "", cell)):
        return None
    try:
        return [label for each in re.findall(quoted, cell) if (label := ast.literal_eval(each))]
    except (SyntaxError, ValueError):
        return None


def _split_codes(part: str) -> list[str]:
    pieces = part.replace(",", " ").split()
    return pieces if len(pieces) > 1 and all(map(_is_code, pieces)) else [part]


def _is_code(written: str) -> bool:
    has_digit = any(character.isdigit() for character in written[:3])
    return has_digit and (
        bool(mesh.DESCRIPTOR_ID.fullmatch(written))
        or any(icd.dotted(written, system) for system in icd.SYSTEMS)
    )

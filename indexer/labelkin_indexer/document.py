"""A document, and its form as JSON."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar

from labelkin_indexer.errors import InputError, LimitError

T = TypeVar("T")

AUTOMATED = "Automated"
REVIEWED = "Reviewed"

MAX_ID_BYTES = 512  # A search server takes no longer `_id`.
MAX_YEAR = 9999
MAX_TEXT_CHARACTERS = 10_000_000  # About fifteen times a record of 100,000 words.


@dataclass(frozen=True, slots=True)
class Span:
    """The words that a coder gave as the reason for a label."""

    label: str
    text: str
    offsets: tuple[tuple[int, int], ...] = ()
    field: str = "text"


@dataclass(frozen=True, slots=True)
class Note:
    """One note of an encounter: `text[start:end]` of its document."""

    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A text and its labels. One with labels and no text is label-set history.

    `label_names` holds the names that a file gave beside its label ids. `group` names what
    held-out splits keep together, such as a patient.
    """

    id: str = ""
    title: str = ""
    text: str = ""
    labels: tuple[str, ...] = ()
    major: tuple[str, ...] = ()
    qualifiers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    label_names: Mapping[str, str] = field(default_factory=dict)
    spans: tuple[Span, ...] = ()
    notes: tuple[Note, ...] = ()
    group: str | None = None
    journal: str | None = None
    year: int | None = None
    indexing_method: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        encoded_id = self.id.encode(errors="replace")
        if encoded_id.decode() != self.id:
            raise InputError(f"the id {self.id[:40]!r} is not valid Unicode")
        if len(encoded_id) > MAX_ID_BYTES:
            raise LimitError(f"the id {self.id[:40]!r}… is over the limit of {MAX_ID_BYTES} bytes")
        if self.year is not None and not 0 <= self.year <= MAX_YEAR:
            raise InputError(f"'year' must be a year such as 2020, not {self.year}")
        if len(self.title) + len(self.text) > MAX_TEXT_CHARACTERS:
            raise LimitError(f"the text is over the limit of {MAX_TEXT_CHARACTERS:,} characters")

    @property
    def has_text(self) -> bool:
        return bool(self.title.strip() or self.text.strip())

    @property
    def is_machine_indexed(self) -> bool:
        return (self.indexing_method or "").casefold() == AUTOMATED.casefold()

    @property
    def text_hash(self) -> str:
        """The same for documents whose words differ only in case and spacing."""
        words = " ".join(f"{self.title} {self.text}".casefold().split())
        return hashlib.blake2b(words.encode(errors="replace"), digest_size=8).hexdigest()

    def note_at(self, offset: int) -> str | None:
        """The name of the note that holds this character of `text`."""
        return next((note.name for note in self.notes if note.start <= offset < note.end), None)

    def to_json(self) -> dict[str, Any]:
        """One line of JSON Lines. Empty fields are left out; metadata stands beside the rest."""
        optional = {
            "major": list(self.major),
            "qualifiers": {label: list(names) for label, names in self.qualifiers.items()},
            "label_names": dict(self.label_names),
            "spans": [_span_json(span) for span in self.spans],
            "notes": [{"name": n.name, "start": n.start, "end": n.end} for n in self.notes],
            "group": self.group,
            "journal": self.journal,
            "year": self.year,
            "indexing_method": self.indexing_method,
        }
        return (
            {"id": self.id, "title": self.title, "text": self.text, "labels": list(self.labels)}
            | {name: value for name, value in optional.items() if value}
            | {name: value for name, value in self.metadata.items() if name not in FIELDS}
        )

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """The inverse of `to_json`. Raises InputError, naming the field, for a wrong type."""
        return cls(
            id=_field(record, "id", str) or "",
            title=_field(record, "title", str) or "",
            text=_field(record, "text", str) or "",
            labels=_strings(record.get("labels"), "labels"),
            major=_strings(record.get("major"), "major"),
            qualifiers=_qualifiers(_field(record, "qualifiers", dict) or {}),
            label_names=_label_names(_field(record, "label_names", dict) or {}),
            spans=tuple(map(_span, _field(record, "spans", list) or ())),
            notes=tuple(map(_note, _field(record, "notes", list) or ())),
            group=_field(record, "group", str),
            journal=_field(record, "journal", str),
            year=_field(record, "year", int),
            indexing_method=_field(record, "indexing_method", str),
            metadata={name: value for name, value in record.items() if name not in FIELDS},
        )


FIELDS = frozenset(each.name for each in fields(Document)) - {"metadata"}

_ONLY_STRINGS = frozenset([str])
_KINDS = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}


def _field(record: Mapping[str, Any], name: str, kind: type[T]) -> T | None:
    value = record.get(name)
    if value is None or type(value) is kind:
        return value
    raise InputError(f"{name!r} must be {_KINDS[kind]}, not {type(value).__name__}")


def _strings(values: Any, name: str) -> tuple[str, ...]:
    if values is None:
        return ()
    if type(values) is not list or not _ONLY_STRINGS.issuperset(map(type, values)):
        raise InputError(f"{name!r} must be a list of strings")
    return tuple(dict.fromkeys(values) if len(values) > 1 else values)


def _qualifiers(record: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    return {label: _strings(names, "qualifiers") for label, names in record.items()}


def _label_names(record: Mapping[str, Any]) -> dict[str, str]:
    return {label: _field(record, label, str) or label for label in record}


def _span(record: object) -> Span:
    if isinstance(record, dict) and isinstance(record.get("label"), str):
        offsets = tuple(map(_offsets, _field(record, "offsets", list) or ()))
        where = _field(record, "field", str) or "text"
        return Span(record["label"], _field(record, "text", str) or "", offsets, where)
    raise InputError("each of 'spans' must be an object with 'label', 'text' and 'offsets'")


def _offsets(pair: object) -> tuple[int, int]:
    match pair:
        case [int(start), int(end)] if 0 <= start <= end:
            return start, end
    raise InputError("a span's 'offsets' must be pairs of [start, end], such as [[10, 18]]")


def _note(record: object) -> Note:
    match record:
        case {"name": str(name), "start": int(start), "end": int(end)} if 0 <= start <= end:
            return Note(name, start, end)
    raise InputError("each of 'notes' must be an object with 'name', 'start' and 'end'")


def _span_json(span: Span) -> dict[str, Any]:
    record = {"label": span.label, "text": span.text, "offsets": [list(o) for o in span.offsets]}
    return record if span.field == "text" else record | {"field": span.field}

"""From a search hit, whatever its fields are called and however they nest, to a document."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any, Self

from labelkin.suggestions_field import SUGGESTIONS_MARKS, holds_suggestions
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import fields as records
from labelkin_indexer.formats.settings import ReadSettings

_FACTS = ("journal", "year", "indexing_method")


class MachineLabelsError(InputError):
    """A field that was asked for is one that `annotate` wrote."""


@dataclass(frozen=True, kw_only=True)
class Fields:
    """Dotted paths into `_source`. With no path for it, a document's id is the hit's `_id`."""

    id: str | None = None
    title: str | None = None
    text: str | None = None
    labels: str | None = None
    group: str | None = None
    journal: str | None = None
    year: str | None = None
    indexing_method: str | None = None

    def paths(self) -> list[str]:
        return [path for path in astuple(self) if path and path != "_id"]

    def completed(self, names: Iterable[str], *, with_labels: bool = False) -> Self:
        """With the parts that were not named found among `names`, as they are in a file."""
        free = sorted(set(names).difference(self.paths()))
        parts = ("title", "text", *_FACTS, *["labels"] * with_labels)
        found = {part: records.column_among(free, records.USUAL_NAMES[part]) for part in parts}
        return replace(self, **{part: getattr(self, part) or found[part] for part in parts})

    def to_fetch(self, *others: str) -> list[str]:
        """With the marks by which machine labels are known, wherever a path may cross them."""
        paths = [*self.paths(), *others]
        tops = sorted({path.partition(".")[0] for path in paths})
        return paths + [f"{top}.{mark}" for top in tops for mark in SUGGESTIONS_MARKS]

    def document(self, hit: Mapping[str, Any]) -> Document:
        """Several values of a text are read as paragraphs. A field that is absent is empty."""
        source = hit.get("_source") or {}
        own_id = hit.get("_id", "") if self.id in (None, "_id") else _single(source, self.id)
        if own_id is None:
            raise InputError(f"it has no {self.id!r}")
        journal, year, method = (_first_string(source, getattr(self, fact)) for fact in _FACTS)
        return replace(
            _labelled(source, self.labels) if self.labels else Document(),
            id=own_id,
            title=" ".join(_strings(source, self.title)),
            text="\n\n".join(_strings(source, self.text)),
            group=_single(source, self.group),
            journal=journal,
            year=records.first_year(year),
            indexing_method=method,
        )


def _found_at(node: object, path: str) -> Iterator[object]:
    """What lies at a dotted path, through arrays, and through keys that hold dots themselves."""
    if holds_suggestions(node):
        raise MachineLabelsError(
            "a field to be read holds labelkin's own suggestions, which it never learns from; "
            "name one that people filled in"
        )
    if not path:
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _found_at(item, path)
    elif isinstance(node, dict):
        for key, value in node.items():
            if path == key or path.startswith(f"{key}."):
                yield from _found_at(value, path[len(key) + 1 :])


def _flattened(values: Iterable[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, list):
            yield from _flattened(value)
        elif value is not None:
            yield int(value) if isinstance(value, float) and value.is_integer() else value


def _values(source: object, path: str | None) -> list[object]:
    return list(_flattened(_found_at(source, path))) if path else []


def _strings(source: object, path: str | None) -> list[str]:
    values = _values(source, path)
    for value in values:
        if isinstance(value, dict) and value:
            example = f"{path}.{next(iter(value))}"
            raise InputError(f"{path!r} holds objects; name a field in them, such as {example!r}")
    return [str(value) for value in values if value != {} and str(value).strip()]


def _single(source: object, path: str | None) -> str | None:
    values = _strings(source, path)
    if len(values) > 1:
        raise InputError(f"{path!r} has {len(values)} values, and must have one")
    return values[0].strip() if values else None


def _first_string(source: object, path: str | None) -> str | None:
    return next((str(each) for each in _values(source, path) if type(each) in (str, int)), None)


def _labelled(source: object, path: str) -> Document:
    """A lone string may list several labels, as a table's cell does; an array's items do not."""
    found = list(_found_at(source, path))
    is_cell = len(found) == 1 and isinstance(found[0], str) and _is_outside_arrays(source, path)
    labels = found[0] if is_cell else list(_flattened(found))
    return records.Fields([path], ReadSettings(labels_field=path)).document({path: labels})


def _is_outside_arrays(source: object, path: str) -> bool:
    parents = (path[:end] for end, character in enumerate(path) if character == ".")
    return not any(
        isinstance(each, list) for parent in parents for each in _found_at(source, parent)
    )

"""Labels, their hierarchy, and the ways in which people write them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

from labelkin_indexer import icd, mesh


@dataclass(frozen=True, slots=True)
class Label:
    """One entry of a vocabulary.

    `assignable` is false for what may not be billed, such as an ICD category. `excludes` holds
    the labels that, with their descendants, may not stand beside this one or its descendants.
    """

    id: str
    name: str
    synonyms: tuple[str, ...] = ()
    uri: str | None = None
    parents: tuple[str, ...] = ()
    tree_numbers: tuple[str, ...] = ()
    assignable: bool = True
    excludes: tuple[str, ...] = ()


class Vocabulary(Mapping[str, Label]):
    """Labels by id. `system` is `mesh`, `icd9cm`, `icd10cm`, or None for any other.

    Labels with tree numbers and no parents get the parents that the numbers imply, and a
    vocabulary of nothing but MeSH ids is MeSH.
    """

    def __init__(self, labels: Iterable[Label] = (), *, system: str | None = None) -> None:
        self._labels = {label.id: label for label in labels}
        if system is None and self and all(map(mesh.DESCRIPTOR_ID.fullmatch, self)):
            system = mesh.SYSTEM
        self.system = system
        owners = {number: label.id for label in self.values() for number in label.tree_numbers}
        for label in list(self._labels.values()):
            parents, uri = label.parents, label.uri
            if label.tree_numbers and not parents:
                above = (owners.get(number.rpartition(".")[0]) for number in label.tree_numbers)
                parents = tuple(dict.fromkeys(p for p in above if p and p != label.id))
            if uri is None and system == mesh.SYSTEM and mesh.DESCRIPTOR_ID.fullmatch(label.id):
                uri = mesh.uri(label.id)
            if (parents, uri) != (label.parents, label.uri):
                self._labels[label.id] = replace(label, parents=parents, uri=uri)

    def __getitem__(self, label_id: str) -> Label:
        return self._labels[label_id]

    def __contains__(self, label_id: object) -> bool:
        return label_id in self._labels

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def resolve(self, written: str) -> str | None:
        """The id of a label written as its id, URI, name or synonym, in any letter case.

        A code may lack its dot. A synonym that several labels share resolves to none of them.
        """
        if written in self._labels:
            return written
        if self.system in icd.SYSTEMS and (code := icd.dotted(written, self.system)) in self:
            return code
        found = self._spellings.get(_folded(written))
        if found is None and self.system is None and _is_code(written):
            return self._dotless.get(_folded(written.replace(".", "")))
        return found

    def unlisted_code(self, written: str) -> Label | None:
        """A label for a well-formed code that only refines a listed one, such as S02.0XX."""
        code = icd.dotted(written, self.system) if self.system in icd.SYSTEMS else None
        if code is None or code in self:
            return None
        parent = next((self[each] for each in icd.broader(code) if each in self), None)
        return parent and Label(code, parent.name, parents=(parent.id,), assignable=False)

    def is_check_tag(self, label_id: str) -> bool:
        return self.system == mesh.SYSTEM and label_id in mesh.CHECK_TAGS

    def parents(self, label_id: str) -> Sequence[str]:
        label = self._labels.get(label_id)
        return [parent for parent in label.parents if parent in self] if label else ()

    def children(self, label_id: str) -> Sequence[str]:
        return self._children.get(label_id, ())

    def ancestors(self, label_id: str) -> list[str]:
        """Every broader label, nearest first."""
        return _reachable(label_id, self.parents)

    def descendants(self, label_id: str) -> list[str]:
        """Every narrower label, nearest first."""
        return _reachable(label_id, self.children)

    def conflicts(self, label_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """For each of these labels, the others that may not be assigned with it."""
        if not self._has_exclusions:
            return {}
        lineage = {each: {each, *self.ancestors(each)} for each in label_ids if each in self}

        def forbids(one: str, other: str) -> bool:
            # A note does not forbid a code's own relatives, whatever range it cites.
            notes = {excluded for own in lineage[one] for excluded in self[own].excludes}
            return bool((notes - lineage[one]) & lineage[other])

        return {
            one: tuple(other for other in lineage if forbids(one, other) or forbids(other, one))
            for one in lineage
        }

    def to_json(self) -> dict[str, Any]:
        """Rows under one header, which load several times faster than an object a label."""
        columns = [column.name for column in fields(Label)]
        rows = [[getattr(label, column) for column in columns] for label in self.values()]
        return {"system": self.system, "columns": columns, "labels": rows}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        vocabulary = cls(system=record["system"])
        vocabulary._labels = {
            id_: Label(id_, name, (*synonyms,), uri, (*parents,), (*trees,), assignable, (*bans,))
            for id_, name, synonyms, uri, parents, trees, assignable, bans in record["labels"]
        }
        return vocabulary

    @cached_property
    def _has_exclusions(self) -> bool:
        return any(label.excludes for label in self._labels.values())

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for label in self._labels.values():
            for parent in label.parents:
                children[parent].append(label.id)
        return dict(children)

    @cached_property
    def _dotless(self) -> dict[str, str | None]:
        """For a plain table of codes, which states no system."""
        return _unambiguous((code.replace(".", ""), code) for code in self if _is_code(code))

    @cached_property
    def _spellings(self) -> dict[str, str | None]:
        """Later layers win: an id over a name, and a name over a synonym."""
        labels = self._labels.values()
        return (
            _unambiguous((synonym, label.id) for label in labels for synonym in label.synonyms)
            | _unambiguous((label.name, label.id) for label in labels)
            | _unambiguous((label.uri, label.id) for label in labels if label.uri)
            | _unambiguous((label.id, label.id) for label in labels)
        )


def merged(labels: Iterable[Label]) -> list[Label]:
    """One label for each id. The last name wins, and an earlier one becomes a synonym."""
    versions: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        versions[label.id].append(label)
    return [alike[0] if len(alike) == 1 else _merged(alike) for alike in versions.values()]


def _merged(alike: Sequence[Label]) -> Label:
    def united(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for values in lists for value in values))

    last = next((label for label in reversed(alike) if label.name), alike[-1])
    names = united((label.name, *label.synonyms) for label in alike)
    return replace(
        last,
        synonyms=tuple(name for name in names if name and name != last.name),
        uri=next((label.uri for label in reversed(alike) if label.uri), None),
        parents=united(label.parents for label in alike),
        tree_numbers=united(label.tree_numbers for label in alike),
        excludes=united(label.excludes for label in alike),
    )


def _is_code(written: str) -> bool:
    return any(icd.dotted(written, system) for system in icd.SYSTEMS)


def _folded(written: str) -> str:
    return " ".join(unicodedata.normalize("NFC", written).casefold().split())


def _unambiguous(spellings: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for written, label_id in spellings:
        key = _folded(written)
        found[key] = label_id if found.get(key, label_id) == label_id else None
    return found


def _reachable(start: str, step: Callable[[str], Sequence[str]]) -> list[str]:
    order, visited = [start], {start}
    for label_id in order:
        for following in step(label_id):
            if following not in visited:
                visited.add(following)
                order.append(following)
    return order[1:]

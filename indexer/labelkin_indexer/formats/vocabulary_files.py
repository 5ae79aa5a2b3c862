"""Reading several vocabulary files as one vocabulary."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from labelkin_indexer import icd, mesh
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import registry
from labelkin_indexer.formats.files import STANDARD_INPUT, files_under, opened
from labelkin_indexer.formats.icd_hierarchy import with_hierarchy
from labelkin_indexer.formats.settings import ReadSettings
from labelkin_indexer.vocabulary import Label, Vocabulary, merged


class _Part(NamedTuple):
    name: str
    format: str
    vocabulary: Vocabulary


def read_vocabulary_files(
    sources: Sequence[str | os.PathLike[str]], settings: ReadSettings, language: str
) -> Vocabulary:
    """The files' labels, merged by id."""
    parts = [_read(path, settings, language) for path in _paths(sources)]
    if not parts:
        raise InputError("found no vocabulary file; give at least one")
    system = _one_system(parts, settings.code_system)
    if [part.format for part in parts] == ["vocabulary-json"]:  # Exported whole.
        return parts[0].vocabulary
    labels = [label for part in parts for label in part.vocabulary.values()]
    if system in icd.SYSTEMS:
        labels = [_dotted(label, system) for label in labels]
    elif system == mesh.SYSTEM:
        labels = _with_descriptor_ids(labels)
    labels = [label for label in merged(labels) if label.name]
    if not labels:
        raise InputError(
            f"{parts[0].name} only adds synonyms to codes; give the tabular list or a list of "
            "codes too, each after its own --vocabulary"
        )
    if system in icd.SYSTEMS:
        labels = with_hierarchy(labels, system)
    return Vocabulary(labels, system=system)


def _paths(sources: Sequence[str | os.PathLike[str]]) -> Iterator[Path | None]:
    for source in sources:
        path = None if source == STANDARD_INPUT else Path(source)
        yield from files_under(path) if path and path.is_dir() else [path]


def _read(path: Path | None, settings: ReadSettings, language: str) -> _Part:
    formats = registry.vocabulary_formats()
    with opened(path, settings) as file:
        file.language = language
        name = settings.input_format or registry.recognised(file, formats)
        if name is None:
            registry.check_is_readable(file)
            raise InputError(
                "this is no vocabulary that labelkin knows; unpack it if it is an archive, "
                "or make it a table with the columns id and name"
            )
        vocabulary = registry.named(name, formats).vocabulary(file)
        file.position = ""
        if not vocabulary:
            raise InputError("it holds no label")
        return _Part(file.name, name, vocabulary)


def _one_system(parts: Sequence[_Part], wanted: str | None) -> str | None:
    system, whose = wanted, f"{wanted} is wanted"
    for name, _, vocabulary in parts:
        if system and vocabulary.system not in (None, system):
            raise InputError(
                f"{name} is {vocabulary.system}, but {whose}; code systems are never mixed, "
                "so give each a collection of its own"
            )
        if vocabulary.system and not system:
            system, whose = vocabulary.system, f"{name} is {vocabulary.system}"
    return system


def _dotted(label: Label, system: str) -> Label:
    def codes(written: Sequence[str]) -> tuple[str, ...]:
        return tuple(icd.dotted(code, system) or code for code in written)

    (code,), parents, excludes = codes([label.id]), codes(label.parents), codes(label.excludes)
    if (code, parents, excludes) == (label.id, label.parents, label.excludes):
        return label
    return replace(label, id=code, parents=parents, excludes=excludes)


def _with_descriptor_ids(labels: Sequence[Label]) -> list[Label]:
    """MeSH's tree file has names for ids. They take the ids that another file gives them."""
    ids = {label.name: label.id for label in labels if label.id != label.name}
    return [
        replace(
            label,
            id=ids.get(label.name, label.id),
            parents=tuple(ids.get(parent, parent) for parent in label.parents),
        )
        if label.id == label.name
        else label
        for label in labels
    ]

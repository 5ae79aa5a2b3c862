"""A whole vocabulary as `export --vocabulary` writes it: its system, then one label a line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import orjson

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.json_values import object_lines
from labelkin_indexer.formats.records import Rejected
from labelkin_indexer.vocabulary import Label, Vocabulary

_MARK = "labelkin_vocabulary"
_VERSION = 1
_LISTS = ("synonyms", "parents", "tree_numbers", "excludes")


def recognises(file: InputFile) -> bool:
    return re.match(rf'\s*\{{\s*"{_MARK}"', file.head_text) is not None


def vocabulary(file: InputFile) -> Vocabulary:
    objects = _objects(file)
    header = next(objects, {})
    if header.get(_MARK) != _VERSION:
        raise InputError("a newer labelkin wrote this vocabulary; upgrade labelkin")
    labels = [_label(record) for record in objects]
    if header.get("labels") != len(labels):
        raise InputError(f"it holds {len(labels):,} labels, not the {header.get('labels')} stated")
    system = header.get("system")
    return Vocabulary(labels, system=str(system) if system else None)


def lines_of(whole: Vocabulary) -> Iterator[bytes]:
    header = {_MARK: _VERSION, "system": whole.system, "labels": len(whole)}
    yield orjson.dumps(header, option=orjson.OPT_APPEND_NEWLINE)
    for label in whole.values():
        record = {name: value for name, value in asdict(label).items() if value not in (None, ())}
        yield orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _objects(file: InputFile) -> Iterator[dict[str, Any]]:
    for record in object_lines(file):
        if isinstance(record, Rejected):
            raise InputError(record.reason)
        yield record


def _label(record: Mapping[str, Any]) -> Label:
    lists = {name: record.get(name, []) for name in _LISTS}
    texts = [record.get("id"), record.get("name"), record.get("uri", "")]
    for values in lists.values():
        texts += values if isinstance(values, list) else [None]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"a label needs 'id' and 'name', and lists of strings for {_LISTS}")
    synonyms, parents, trees, excludes = map(tuple, lists.values())
    assignable = bool(record.get("assignable", True))
    uri = record.get("uri")
    return Label(record["id"], record["name"], synonyms, uri, parents, trees, assignable, excludes)

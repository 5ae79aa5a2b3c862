"""JSON Lines: one document a line."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import orjson

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.fields import Fields
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.json_values import object_lines
from labelkin_indexer.formats.records import Record, Rejected
from labelkin_indexer.formats.settings import ReadSettings


def recognises(file: InputFile) -> bool:
    starts_so = re.match(r'\s*\{\s*["}]', file.head_text) is not None
    return starts_so or (file.suffix in (".jsonl", ".ndjson") and "{" in file.head_text)


def documents(file: InputFile) -> Iterator[Record]:
    return documents_from(object_lines(file), file)


def documents_from(
    objects: Iterable[dict[str, Any] | Rejected], file: InputFile
) -> Iterator[Record]:
    """One record may lack a field that the user named, but not all of them."""
    never_found: Fields | None = None
    for record in objects:
        if isinstance(record, Rejected):
            yield record
            continue
        if isinstance(nested := record.get("metadata"), dict) and "subjects" in record:
            record = nested | {name: record[name] for name in record if name != "metadata"}  # Annif
        fields = _fields(tuple(record), file.settings)
        if never_found is None:
            never_found = Fields(fields.columns, file.settings)
        for part in never_found.missing.keys() - fields.missing.keys():
            del never_found.missing[part]
        file.columns = fields.columns
        try:
            fields.check_has_content("field")
            yield fields.document(record)
        except InputError as error:
            yield file.rejected(error, orjson.dumps(record).decode())
    if never_found:
        file.position = ""
        never_found.check_chosen("field")


@lru_cache(maxsize=256)
def _fields(names: tuple[str, ...], settings: ReadSettings) -> Fields:
    return Fields(names, settings)

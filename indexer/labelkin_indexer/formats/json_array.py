"""JSON that is not one record a line: an array of documents, or a file for each, as Annif has."""

import re
from collections.abc import Iterator
from dataclasses import replace

from labelkin_indexer.document import Document
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.json_values import listed_objects
from labelkin_indexer.formats.jsonl import documents_from
from labelkin_indexer.formats.records import Record
from labelkin_indexer.formats.text import name_as_id

_LISTS = ("articles", "documents", "docs", "records")


def recognises(file: InputFile) -> bool:
    head = file.head_text.lstrip()
    is_array = re.match(r"\[\s*[{\]]", head) or (head.startswith("[") and file.suffix == ".json")
    is_spread = re.match(r'\{\s*\n\s*"', head) or (head[:1] == "{" and file.suffix == ".json")
    return bool(is_array or (is_spread and not _has_a_record_a_line(head)) or _lists(head))


def documents(file: InputFile) -> Iterator[Record]:
    head = file.head_text.lstrip()
    is_single = file.folder is not None and head.startswith("{") and not _lists(head)
    for number, record in enumerate(documents_from(listed_objects(file, _LISTS), file)):
        if is_single and number == 0 and isinstance(record, Document) and not record.id:
            record = replace(record, id=name_as_id(file))
        yield record


def _lists(head: str) -> bool:
    return re.match(rf'\{{\s*"({"|".join(_LISTS)})"\s*:\s*\[', head) is not None


def _has_a_record_a_line(head: str) -> bool:
    return re.match(r"\{.*\}\s*\n\s*\{", head) is not None

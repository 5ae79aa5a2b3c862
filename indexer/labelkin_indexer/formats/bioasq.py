"""BioASQ's JSON for task A: its training sets and its test sets."""

import re
from collections.abc import Iterator

from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.json_values import listed_objects
from labelkin_indexer.formats.jsonl import documents_from
from labelkin_indexer.formats.records import Record


def recognises(file: InputFile) -> bool:
    opening = re.match(r"""\s*\{\s*['"](articles|documents)['"]\s*[:=]\s*\[""", file.head_text)
    return opening is not None and '"pmid"' in file.head_text


def documents(file: InputFile) -> Iterator[Record]:
    """Despite its name, `meshMajor` lists every heading, so none is marked as major."""
    return documents_from(listed_objects(file, ("articles", "documents")), file)

"""MeSH's descriptors as text, such as d2025.bin."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from labelkin_indexer import mesh
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import limits
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.vocabulary import Label, Vocabulary

_START = "*NEWRECORD"


def recognises(file: InputFile) -> bool:
    return re.search(rf"(?m)^{re.escape(_START)}\s*\n[A-Z_ ]+= ", file.head_text) is not None


def vocabulary(file: InputFile) -> Vocabulary:
    return Vocabulary(map(_descriptor, _records(file)), system=mesh.SYSTEM)


def _records(file: InputFile) -> Iterator[Mapping[str, list[str]]]:
    record: dict[str, list[str]] | None = None
    size = 0
    for number, line in enumerate(file.lines(), 1):
        if line.strip() == _START:
            if record is not None:
                yield record
            record, size, file.position = defaultdict(list), 0, f"line {number}"
        elif record is not None:
            if (size := size + len(line)) > limits.MAX_RECORD_BYTES:
                raise limits.record_too_large()
            key, _, value = line.partition("=")
            if value.strip():
                record[key.strip()].append(value.strip())
    if record is not None:
        yield record


def _descriptor(record: Mapping[str, list[str]]) -> Label:
    if record["RECTYPE"] not in ([], ["D"]):
        raise InputError("this part of MeSH holds no headings; give only dYYYY.bin")
    if not (record["MH"] and record["UI"] and mesh.DESCRIPTOR_ID.fullmatch(record["UI"][0])):
        raise InputError("the record lacks its MH or its UI; is the file cut short?")
    terms = (entry.partition("|")[0] for entry in record["PRINT ENTRY"] + record["ENTRY"])
    synonyms = tuple(dict.fromkeys(filter(None, terms)))
    return Label(record["UI"][0], record["MH"][0], synonyms, tree_numbers=tuple(record["MN"]))

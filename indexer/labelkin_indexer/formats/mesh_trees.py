"""MeSH's tree file, such as mtrees2025.bin. It has no ids, so each name is its own."""

import re

from labelkin_indexer import mesh
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.vocabulary import Label, Vocabulary, merged

_LINE = re.compile(r"([^;\t]+);([A-Z]\d\d(?:\.\d{1,3})*)")


def recognises(file: InputFile) -> bool:
    return _LINE.fullmatch(file.head_text.lstrip().partition("\n")[0].strip()) is not None


def vocabulary(file: InputFile) -> Vocabulary:
    labels = []
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        if found := _LINE.fullmatch(line):
            labels.append(Label(found[1].strip(), found[1].strip(), tree_numbers=(found[2],)))
        elif line:
            file.position = f"line {number}"
            raise InputError(f"expected a heading, `;` and a tree number, not {line[:40]!r}")
    return Vocabulary(merged(labels), system=mesh.SYSTEM)

"""Finding the format of a file."""

import warnings
from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.formats import DocumentFormat, VocabularyFormat
from labelkin_indexer.formats.files import HEAD_BYTES, InputFile, wrong_encoding

F = TypeVar("F", DocumentFormat, VocabularyFormat)

GROUP = "labelkin.formats"

# Each of these would also take files that belong to one before it, or to any other format.
_GENERAL = "bioasq json jsonl annif annif-vocabulary table vocabulary-table text".split()


def document_formats() -> dict[str, DocumentFormat]:
    return {name: each for name, each in _formats().items() if isinstance(each, DocumentFormat)}


def vocabulary_formats() -> dict[str, VocabularyFormat]:
    return {name: each for name, each in _formats().items() if isinstance(each, VocabularyFormat)}


def recognised(file: InputFile, formats: Mapping[str, F]) -> str | None:
    """The name of the first of these formats that takes the file."""
    return next((name for name, each in formats.items() if each.recognises(file)), None)


def named(name: str, formats: Mapping[str, F]) -> F:
    if name not in formats:
        raise InputError(f"no format is named {name!r}; use one of {', '.join(sorted(formats))}")
    return formats[name]


def check_is_readable(file: InputFile) -> None:
    """Say what is wrong with a file that no format could take."""
    if not file.head_text.strip():
        is_whole = len(file.head) < HEAD_BYTES
        raise InputError("the file is empty" if is_whole else "it starts with 64 kB of blanks")
    if file.head.startswith((b"\xff\xfe", b"\xfe\xff")) and not file.settings.encoding:
        raise wrong_encoding("utf-8")


@cache
def _formats() -> dict[str, object]:
    found: dict[str, object] = {}
    for entry in sorted(entry_points(group=GROUP), key=_precedence):
        try:
            loaded = entry.load()
            found.setdefault(entry.name, loaded() if isinstance(loaded, type) else loaded)
        except Exception as error:  # One broken plugin must not keep other files from being read.
            message = f"cannot load the format {entry.name!r} from {entry.value}: {error}"
            warnings.warn(message, LabelkinWarning, stacklevel=2)
    return found


def _precedence(entry: EntryPoint) -> tuple[bool, int, str]:
    """Plugins come first, so that one can claim a special kind of table or JSON."""
    is_built_in = entry.module.startswith("labelkin_indexer.")
    return is_built_in, _GENERAL.index(entry.name) if entry.name in _GENERAL else -1, entry.name

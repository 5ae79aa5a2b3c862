"""Reading several vocabulary files as one vocabulary."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import registry
from labelkin_indexer.formats.files import STANDARD_INPUT, files_under, opened
from labelkin_indexer.formats.settings import ReadSettings
from labelkin_indexer.vocabulary import Vocabulary, merged


def read_vocabulary_files(
    sources: Sequence[str | os.PathLike[str]], settings: ReadSettings, language: str
) -> Vocabulary:
    """The files' labels, merged by id."""
    parts = [_read(path, settings, language) for path in _paths(sources)]
    systems = {part.system for part in parts if part.system}
    labels = [label for part in parts for label in part.values()]
    return Vocabulary(merged(labels), system=next(iter(systems), None))


def _paths(sources: Sequence[str | os.PathLike[str]]) -> Iterator[Path | None]:
    for source in sources:
        path = None if source == STANDARD_INPUT else Path(source)
        yield from files_under(path) if path and path.is_dir() else [path]


def _read(path: Path | None, settings: ReadSettings, language: str) -> Vocabulary:
    formats = registry.vocabulary_formats()
    with opened(path, settings) as file:
        file.language = language
        name = settings.input_format or registry.recognised(file, formats)
        if name is None:
            registry.check_is_readable(file)
            raise InputError("this is no vocabulary format that labelkin knows")
        return registry.named(name, formats).vocabulary(file)

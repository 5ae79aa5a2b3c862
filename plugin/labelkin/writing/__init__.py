"""Suggestions for a file of documents, in a format that can go back where the file came from."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Unpack

from labelkin_indexer.errors import InputError

if TYPE_CHECKING:
    from labelkin.reading import FilePath, ReadOptions, Source
    from labelkin_indexer.document import Document
    from labelkin_indexer.vocabulary import Vocabulary
    from labelkin_ranker.suggestions import DocumentSuggestions

# Each output format's module and function, which yields the text for a stream of answers.
_WRITERS = {
    "jsonl": ("as_json", "json_lines"),
    "csv": ("as_table", "table"),
    "ris": ("as_citations", "ris"),
    "medline": ("as_citations", "medline"),
    "bioasq": ("as_json", "bioasq_submission"),
}
OUTPUT_FORMATS = tuple(_WRITERS)
_GIVES_BACK = {"table": "csv", "ris": "ris", "medline": "medline", "bioasq": "bioasq"}


class Answer(NamedTuple):
    """A document, its record as it stood in the file, and its suggestions."""

    document: Document
    original: object
    suggestions: DocumentSuggestions


def write_suggestions(
    sources: Sequence[Source],
    suggest: Callable[[Iterable[Document]], Iterator[DocumentSuggestions]],
    output: BinaryIO,
    *,
    format: str,
    vocabulary: Vocabulary,
    **options: Unpack[ReadOptions],
) -> None:
    """Stream the sources through `suggest`, which answers each document in order, as UTF-8."""
    from labelkin.reading import entries_of

    if format not in _WRITERS:
        raise InputError(f"cannot write {format!r}; choose one of {', '.join(OUTPUT_FORMATS)}")
    entries = entries_of(sources, vocabulary, **options)
    waiting: deque[tuple[Document, object]] = deque()

    def documents() -> Iterator[Document]:
        for document, entry in entries:
            waiting.append((document, entry.original))
            yield document

    module, function = _WRITERS[format]
    write = getattr(import_module(f"{__name__}.{module}"), function)
    answers = (Answer(*waiting.popleft(), suggestions) for suggestions in suggest(documents()))
    for text in write(answers, vocabulary):
        output.write(text.encode(errors="replace"))
    output.flush()


def own_format(path: FilePath, **options: Unpack[ReadOptions]) -> str:
    """The output format that gives this file back, or jsonl where there is none."""
    from labelkin_indexer.formats import registry
    from labelkin_indexer.formats.files import opened
    from labelkin_indexer.formats.settings import ReadSettings

    if Path(path).is_dir():
        return "jsonl"
    with opened(Path(path), ReadSettings(**options)) as file:
        name = file.settings.input_format or registry.recognised(file, registry.document_formats())
    return _GIVES_BACK.get(name or "", "jsonl")

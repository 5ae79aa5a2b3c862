"""Suggestions for a file of documents, in a format that can go back where the file came from."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import chain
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
    _write(write(answers, vocabulary), output)


def write_reviewed(
    sources: Sequence[Source],
    labels: Mapping[int, Sequence[str]],
    output: BinaryIO,
    *,
    vocabulary: Vocabulary,
    **options: Unpack[ReadOptions],
) -> str:
    """Write the sources back with these final labels, by position, and return the file's suffix.

    What cannot come back in its own format comes as whole documents, in JSON Lines.
    """
    from labelkin.reading import entries_of
    from labelkin.writing import reviewed
    from labelkin_indexer.formats.settings import ReadSettings

    entries = enumerate(entries_of(sources, vocabulary, **options))
    stream = (
        reviewed.Reviewed(reviewed.with_labels(document, labels[at]), entry.original, True)
        if at in labels and tuple(labels[at]) != document.labels
        else reviewed.Reviewed(document, entry.original, False)
        for at, (document, entry) in entries
    )
    first = next(stream, None)
    records = chain([first] if first else [], stream)
    names = {_format_name(source, options) for source in sources}
    name = names.pop() if len(names) == 1 and first and first.original is not None else None
    if name == "table" and len(sources) == 1 and first:
        suffix = ".tsv" if first.original.delimiter == "\t" else ".csv"
        texts = reviewed.table(records, vocabulary, ReadSettings(**options))
    elif name == "ris":
        tag = (options.get("labels_field") or "KW").upper()
        suffix, texts = ".ris", reviewed.tagged(records, vocabulary, tag)
    elif name == "medline":
        suffix, texts = ".nbib", reviewed.tagged(records, vocabulary, "MH")
    elif name == "pubmed-xml":
        suffix, texts = ".xml", reviewed.pubmed_xml(records, vocabulary)
    else:
        suffix, texts = ".jsonl", reviewed.json_lines(records)
    _write(texts, output)
    return suffix


def own_format(path: FilePath, **options: Unpack[ReadOptions]) -> str:
    """The output format that gives this file back, or jsonl where there is none."""
    return _GIVES_BACK.get(_format_name(path, options) or "", "jsonl")


def _format_name(source: Source, options: ReadOptions) -> str | None:
    from labelkin_indexer.formats import registry
    from labelkin_indexer.formats.files import opened
    from labelkin_indexer.formats.settings import ReadSettings

    if not isinstance(source, str | os.PathLike) or not Path(source).is_file():
        return None
    with opened(Path(source), ReadSettings(**options)) as file:
        return file.settings.input_format or registry.recognised(file, registry.document_formats())


def _write(texts: Iterable[str], output: BinaryIO) -> None:
    for text in texts:
        output.write(text.encode(errors="replace"))
    output.flush()

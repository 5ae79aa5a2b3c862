"""Documents and vocabularies from files, whatever their format."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import TypedDict, Unpack

from labelkin_indexer.document import Document
from labelkin_indexer.formats.records import Deletion, Rejected, Revision
from labelkin_indexer.formats.resolving import Resolver
from labelkin_indexer.formats.run import Entry, Run, identified
from labelkin_indexer.formats.run import Source as Source
from labelkin_indexer.formats.settings import ReadSettings
from labelkin_indexer.formats.spool import Spool
from labelkin_indexer.languages import iso_code
from labelkin_indexer.vocabulary import Vocabulary

FilePath = str | os.PathLike[str]
VocabularySource = FilePath | Sequence[FilePath] | Vocabulary


class ReadOptions(TypedDict, total=False):
    """How to read files. None is the same as leaving a key out."""

    input_format: str | None
    encoding: str | None
    id_field: str | None
    title_field: str | None
    text_field: str | None
    labels_field: str | None
    group_field: str | None
    encounter_field: str | None
    code_system: str | None


def read_documents(
    *sources: Source, vocabulary: VocabularySource | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Document]:
    """The documents of files, folders or `-` for standard input, as a stream.

    With a vocabulary, labels become its ids; unknown ones stay as written. Of PubMed's
    citations only the newest version comes, and none that a later file deletes.
    """
    settings = ReadSettings(**options)
    known = vocabulary_from(vocabulary, settings) or Vocabulary(system=settings.code_system)
    entries = _checked(Run(sources, settings, known.system))
    return map(Resolver(known).resolved, _settled(entries))


def read_vocabulary(
    *paths: FilePath,
    language: str = "en",
    encoding: str | None = None,
    code_system: str | None = None,
    input_format: str | None = None,
) -> Vocabulary:
    """One vocabulary from these files, merged by id, with its names in `language`."""
    from labelkin_indexer.formats.vocabulary_files import read_vocabulary_files

    settings = ReadSettings(encoding=encoding, code_system=code_system, input_format=input_format)
    return read_vocabulary_files(paths, settings, iso_code(language))


def vocabulary_from(
    source: VocabularySource | None, settings: ReadSettings, language: str = "en"
) -> Vocabulary | None:
    if source is None or isinstance(source, Vocabulary):
        return source
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if not paths:
        return None
    encoding, system = settings.encoding, settings.code_system
    return read_vocabulary(*paths, language=language, encoding=encoding, code_system=system)


def documents_of(
    sources: Sequence[Source], vocabulary: Vocabulary | None, **options: Unpack[ReadOptions]
) -> Iterator[Document]:
    """Every document as it comes, with its labels as ids. A bad record raises InputError."""
    return (document for document, _ in entries_of(sources, vocabulary, **options))


def entries_of(
    sources: Sequence[Source], vocabulary: Vocabulary | None, **options: Unpack[ReadOptions]
) -> Iterator[tuple[Document, Entry]]:
    """As `documents_of`, with each document's place and form in its file."""
    known = vocabulary or Vocabulary()
    resolver = Resolver(known)
    entries = _checked(Run(sources, ReadSettings(**options), known.system))
    return ((resolver.resolved(entry.document), entry) for entry in entries if entry.document)


def _checked(run: Run) -> Iterator[Entry]:
    for entry in run:
        if isinstance(entry.record, Rejected):
            raise entry.record.error()
        yield entry


def _settled(entries: Iterator[Entry]) -> Iterator[Document]:
    """Documents pass straight through, until one comes that a later record may supersede."""
    for entry in entries:
        if isinstance(entry.record, Revision | Deletion):
            with closing(Spool()) as spool:
                for number, (record, *_) in enumerate(chain([entry], entries)):
                    if isinstance(record, Document):
                        spool.add(identified(record, number))
                    elif not isinstance(record, Rejected):
                        spool.add(record)
                yield from (document for document, _ in spool.documents())
        elif entry.document:
            yield entry.document

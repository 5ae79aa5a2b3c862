"""Getting a collection's documents and vocabulary back out."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from labelkin.folder import CollectionFolder, storage_errors
from labelkin.reading import FilePath
from labelkin_indexer.document import Document
from labelkin_indexer.durable import replacing
from labelkin_indexer.formats import vocabulary_json
from labelkin_indexer.vocabulary import Vocabulary


class ExportOptions(TypedDict, total=False):
    vocabulary: FilePath | None


def export(folder: CollectionFolder, *, vocabulary: FilePath | None = None) -> Iterator[Document]:
    """Every stored document. The whole vocabulary is written to the file `vocabulary` at once."""
    stored = folder.stored_vocabulary()
    if vocabulary is not None:
        with storage_errors(Path(vocabulary)), replacing(Path(vocabulary)) as file:
            file.writelines(vocabulary_json.lines_of(stored.vocabulary))
    documents = folder.store.scan()
    if stored.from_files:
        return documents
    return (_with_names(document, stored.vocabulary) for document in documents)


def _with_names(document: Document, vocabulary: Vocabulary) -> Document:
    """A vocabulary that grew from the documents can then grow from them again."""
    known = (vocabulary[label] for label in document.labels if label in vocabulary)
    names = {label.id: label.name for label in known if label.name != label.id}
    return replace(document, label_names={**document.label_names, **names})

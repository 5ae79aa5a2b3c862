"""The Python API. The command line and the service are thin over it.

Each method imports the module that does its work, so a caller pays only for what it uses.
"""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self, Unpack

from labelkin.folder import CollectionFolder, Home, Settings
from labelkin_indexer.document import Document

if TYPE_CHECKING:
    from labelkin.ablating import AblateOptions, Ablation
    from labelkin.annotating import AnnotateOptions, AnnotateReport
    from labelkin.describing import CollectionInfo, ModelInfo
    from labelkin.evaluating import EvaluateOptions, Evaluation
    from labelkin.exporting import ExportOptions
    from labelkin.indexing import IndexOptions, IndexReport
    from labelkin.reading import Source
    from labelkin.refining import Refinement, RefineOptions
    from labelkin.suggesting import SuggestOptions
    from labelkin.training import TrainOptions
    from labelkin_indexer.vocabulary import Vocabulary
    from labelkin_ranker.suggestions import DocumentSuggestions, RelatedLabel, Suggestion


class Collection:
    """A vocabulary, a store of documents and a trained model, under one name.

    Get one from `create` or `open`. It is safe to share between threads, and it picks up a
    model that another process trains. `home` stands in for `LABELKIN_HOME`.
    """

    def __init__(self, folder: CollectionFolder) -> None:
        self._folder = folder

    @classmethod
    def create(
        cls,
        name: str,
        *,
        language: str = "en",
        url: str | None = None,
        shards: int | None = None,
        replicas: int | None = None,
        home: Home = None,
    ) -> Self:
        """Make an empty collection: embedded, or on the search server at `url`."""
        settings = Settings(language=language, url=url, shards=shards, replicas=replicas)
        return cls(CollectionFolder.create(name, settings, home))

    @classmethod
    def open(cls, name: str, *, home: Home = None) -> Self:
        return cls(CollectionFolder(name, home))

    @staticmethod
    def list(*, home: Home = None) -> builtins.list[str]:
        """The names of the collections."""
        return CollectionFolder.names(home)

    @property
    def name(self) -> str:
        return self._folder.name

    @property
    def vocabulary(self) -> Vocabulary:
        return self._folder.vocabulary

    def index(self, *sources: Source, **options: Unpack[IndexOptions]) -> IndexReport:
        """Store the documents of files, folders or iterables. A bad record changes nothing."""
        from labelkin.indexing import index

        return index(self._folder, sources, **options)

    def train(self, **options: Unpack[TrainOptions]) -> ModelInfo:
        """Learn from the stored documents, and switch to the new model once it is whole."""
        from labelkin.training import train

        return train(self._folder, **options)

    def suggest(
        self, text: str = "", *, title: str = "", **options: Unpack[SuggestOptions]
    ) -> builtins.list[Suggestion]:
        """The labels that the cutoff selects or, with `limit`, the best that many."""
        from labelkin.suggesting import suggest

        return suggest(self._folder, Document(title=title, text=text), **options)

    def suggest_many(
        self, documents: Source, **options: Unpack[SuggestOptions]
    ) -> Iterator[DocumentSuggestions]:
        """Suggestions for a stream, in its order, all from one model. No text gives no labels."""
        from labelkin.reading import documents_of
        from labelkin.suggesting import suggest_many

        return suggest_many(self._folder, documents_of([documents], self.vocabulary), **options)

    def evaluate(self, *sources: Source, **options: Unpack[EvaluateOptions]) -> Evaluation:
        """Score the suggestions for labelled documents against their labels."""
        from labelkin.evaluating import evaluate

        return evaluate(self._folder, sources, **options)

    def related(self, label: str, *, limit: int = 10) -> builtins.list[RelatedLabel]:
        """The labels nearest to this one, an id or a name, by random-indexing vector."""
        from labelkin.suggesting import related

        return related(self._folder, label, limit=limit)

    def feedback(self, document: Document) -> Document:
        """Store a document with a reviewer's final labels, and return it as stored."""
        from labelkin.reviewing import feedback

        return feedback(self._folder, document)

    def annotate(self, *, index: str, **options: Unpack[AnnotateOptions]) -> AnnotateReport:
        """Write suggestions into a field of each document of your own index."""
        from labelkin.annotating import annotate

        return annotate(self._folder, index=index, **options)

    def refine(self, *labels: str, **options: Unpack[RefineOptions]) -> Refinement:
        """Train specialists for hard labels, and keep those that win on held-out documents."""
        from labelkin.refining import refine

        return refine(self._folder, labels, **options)

    def ablate(self, *sources: Source, **options: Unpack[AblateOptions]) -> Ablation:
        """Retrain without each part, or over a setting's values. The stored model stays."""
        from labelkin.ablating import ablate

        return ablate(self._folder, sources, **options)

    def info(self) -> CollectionInfo:
        from labelkin.describing import info

        return info(self._folder)

    def export(self, **options: Unpack[ExportOptions]) -> Iterable[Document]:
        """Every stored document, in the order of their ids."""
        from labelkin.exporting import export

        return export(self._folder, **options)

    def delete(self) -> None:
        """Remove the collection: its folder, and the indices that it made on a cluster."""
        self._folder.remove()

    def close(self) -> None:
        self._folder.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Collection.open({self.name!r})"

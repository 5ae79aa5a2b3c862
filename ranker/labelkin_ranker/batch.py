"""Documents on their way through the ranker, with all that the sources share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.document import Document
from labelkin_indexer.stores import Store
from labelkin_ranker.arrays import Array, Sparse
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.lexicon import Lexicon, Terms, single_keys, terms_of
from labelkin_ranker.marks import mark_names, marks_of
from labelkin_ranker.suggestions import Mention
from labelkin_ranker.texts import Texts, analyse, token_offsets

_BATCH_DOCUMENTS = 128
_BATCH_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Context:
    """What stays the same from batch to batch."""

    store: Store
    analyzer: Analyzer
    labels: LabelSpace
    lexicon: Lexicon


@dataclass(frozen=True)
class Batch:
    """`held_out` documents are in the store, and must find neither their group nor a duplicate.
    If they were cut down, `originals` holds them as they are stored."""

    documents: Sequence[Document]
    context: Context
    held_out: bool = False
    originals: Sequence[Document] = ()
    _offsets: dict[int, list[tuple[str, int, int]]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.documents)

    @property
    def labels(self) -> LabelSpace:
        return self.context.labels

    @cached_property
    def texts(self) -> Texts:
        return analyse(((each.title, each.text) for each in self.documents), self.context.analyzer)

    @cached_property
    def marks(self) -> Array:
        return marks_of(self.texts, self.context.analyzer)

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.texts, self.marks)

    @cached_property
    def term_ids(self) -> Array:
        """The lexicon's number for each of `terms`, or -1."""
        return self.context.lexicon.find(self.terms.keys)

    @cached_property
    def term_documents(self) -> Array:
        return np.repeat(np.arange(len(self)), np.diff(self.terms.starts))

    @cached_property
    def vectors(self) -> Sparse:
        return self.context.lexicon.vectors(self.terms, self.term_ids)

    @cached_property
    def vector_terms(self) -> Array:
        """Which of `terms` each entry of `vectors` is."""
        return np.flatnonzero(self.term_ids >= 0)

    @cached_property
    def word_idf(self) -> Array:
        lexicon = self.context.lexicon
        idf: Array = lexicon.idf[lexicon.find(single_keys(self.texts.words.stems))]
        return idf

    def mention(self, row: int, first: int, last: int, phrase: str | None = None) -> Mention:
        """Tokens `first` to `last` of the batch, as they stand in the original document."""
        document = self.documents[row]
        if row not in self._offsets:
            self._offsets[row] = token_offsets(document)
        offsets, origin = self._offsets[row], self.texts.starts[row]
        (where, start, _), (_, _, end) = offsets[first - origin], offsets[last - origin]
        text = getattr(document, where)[start:end]
        return Mention(
            field=where,
            start=start,
            end=end,
            text=text,
            phrase=phrase or text.lower(),
            marks=mark_names(self.marks[first]),
            note=document.note_at(start) if where == "text" else None,
        )


def batched(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Runs of documents, bounded by count and by size."""
    run: list[Document] = []
    size = 0
    for document in documents:
        run.append(document)
        size += len(document.title) + len(document.text)
        if len(run) >= _BATCH_DOCUMENTS or size >= _BATCH_CHARACTERS:
            yield run
            run, size = [], 0
    if run:
        yield run

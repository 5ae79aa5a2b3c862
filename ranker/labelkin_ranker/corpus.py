"""What sources are fitted on."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Array, Ragged, Sparse
from labelkin_ranker.batch import Context
from labelkin_ranker.folds import Fold, draw
from labelkin_ranker.label_sets import LabelSetFile, renumbered
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.texts import Texts

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The labelled texts that training holds in memory, one row each, in the order of their ids.

    `years` holds 0, and `journals` holds "", where that is unknown. `spans` holds the row, label
    number and words of each coder's span. `held_out` holds the documents of each fold.
    """

    ids: Sequence[str]
    texts: Texts
    vectors: Sparse
    labels: Ragged
    draws: Array
    text_keys: Array
    years: Array
    journals: Sequence[str]
    spans: Sequence[tuple[int, int, str]]
    held_out: dict[Fold, list[Document]]
    label_sets: LabelSetFile
    label_set_numbers: Array
    document_count: int
    history_count: int


@dataclass(frozen=True)
class Corpus:
    """A sample less its held-out documents. A source may learn from `rows` alone."""

    context: Context
    sample: Sample
    seed: int
    rows: Array
    fold: Fold = field(default_factory=Fold)
    left_out_draws: Array = field(default_factory=lambda: np.empty(0))
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    _own: dict[Hashable, Any] = field(default_factory=dict, repr=False, init=False)

    @property
    def labels(self) -> LabelSpace:
        return self.context.labels

    @cached_property
    def includes(self) -> Array:
        """For each row of the sample, whether it is in `rows`."""
        includes = np.zeros(len(self.sample.ids), bool)
        includes[self.rows] = True
        return includes

    @cached_property
    def positives(self) -> Ragged:
        """For each row of a learned array, the rows of the sample that have its label."""
        labels = self.sample.labels.take(self.rows)
        rows = self.rows[labels.owners()].astype(np.int32)
        return Ragged.grouped(labels.values, rows, self.labels.row_count)

    def documents(self) -> Iterator[Document]:
        """The documents of `rows`, streamed from the store."""
        ids = {self.sample.ids[row] for row in self.rows}
        return (document for document in self.context.store.scan() if document.id in ids)

    def label_sets(self) -> Iterator[Ragged]:
        """The labels of every stored document, sampled or not, with text or not, in chunks."""
        for chunk in self.sample.label_sets:
            left_out = self.fold.holds(chunk.draws) | np.isin(chunk.draws, self.left_out_draws)
            kept = chunk.labels.take(np.flatnonzero(~left_out))
            yield renumbered(kept, self.sample.label_set_numbers)

    def without(self, fold: Fold, documents: Sequence[Document]) -> Self:
        """Less a fold, and less these documents, their groups and their duplicates."""
        ids = {document.id for document in documents}
        draws = np.array([draw(document, self.seed) for document in documents])
        left_out = (
            fold.holds(self.sample.draws)
            | np.isin(self.sample.draws, draws)
            | np.isin(self.sample.text_keys, np.array([*map(text_key, documents)], np.int64))
            | np.fromiter(map(ids.__contains__, self.sample.ids), bool)
        )
        draws = np.append(draws, self.sample.draws[left_out])
        draws = draws[~fold.holds(draws)]
        return replace(self, rows=self.rows[~left_out[self.rows]], fold=fold, left_out_draws=draws)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once what is the same for every fold."""
        return _remembered(self._shared, key, compute)

    def of_rows(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once what several sources need of this fold."""
        return _remembered(self._own, key, compute)


def _remembered(memory: dict[Hashable, Any], key: Hashable, compute: Callable[[], T]) -> T:
    if key not in memory:
        memory[key] = compute()
    value: T = memory[key]
    return value


def text_key(document: Document) -> int:
    return int(document.text_hash, 16) >> 1

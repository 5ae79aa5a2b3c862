"""Pairs of a document and a label, and tables of numbers about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from labelkin_ranker.arrays import Array, Sparse, kernel, ranks_within

NO_PAIRS = np.empty(0, np.int64)


def pairs_of(documents: ArrayLike, labels: ArrayLike) -> Array:
    """One integer for each pair of a row of the batch and a label's number. It sorts by row."""
    pairs: Array = (np.asarray(documents, np.int64) << 32) | np.asarray(labels, np.int64)
    return pairs


def documents_in(pairs: Array) -> Array:
    return pairs >> 32


def labels_in(pairs: Array) -> Array:
    return pairs & 0xFFFFFFFF


def distinct(values: Array) -> Array:
    """np.unique, by the sort that is fastest for integers."""
    values = np.sort(values)
    unique: Array = values[_begins_run(values)]
    return unique


def among(pairs: Array, sorted_pairs: Array) -> Array:
    """np.isin, for a second argument that is already sorted."""
    found: Array = np.append(sorted_pairs, -1)[np.searchsorted(sorted_pairs, pairs)] == pairs
    return found


@dataclass(frozen=True)
class Candidates:
    """The labels under consideration for a batch, sorted by document and then by label.

    `mentioned` holds the pairs that some source found named in the text. `beliefs` holds each
    candidate's probability from the first pass, once there has been one.
    """

    pairs: Array
    document_count: int
    trained_labels: int
    mentioned: Array = field(default_factory=NO_PAIRS.copy)
    beliefs: Array | None = None

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def documents(self) -> Array:
        """Each candidate's row of the batch."""
        return documents_in(self.pairs)

    @cached_property
    def labels(self) -> Array:
        """Each candidate's number in the label space."""
        return labels_in(self.pairs)

    @cached_property
    def rows(self) -> Array:
        """Each candidate's row in learned arrays: the last one, if it was never trained on."""
        return np.minimum(self.labels, self.trained_labels)

    @cached_property
    def starts(self) -> Array:
        return np.searchsorted(self.documents, np.arange(self.document_count + 1))

    def take(self, kept: Array, beliefs: Array | None = None) -> Self:
        return replace(self, pairs=self.pairs[kept], beliefs=beliefs)

    def best(self, values: Array) -> Array:
        """For each candidate, the greatest of its document's values."""
        lengths = np.diff(self.starts)
        filled = lengths > 0
        return np.repeat(np.maximum.reduceat(values, self.starts[:-1][filled]), lengths[filled])

    def total(self, values: Array) -> Array:
        """For each candidate, the sum of its document's values."""
        totals: Array = np.bincount(self.documents, values, self.document_count)[self.documents]
        return totals

    def relative(self, values: Array) -> Array:
        """Each value over the greatest of its document's."""
        relative: Array = values / np.maximum(self.best(values), 1e-9)
        return relative

    def anchors(self) -> dict[str, Sparse]:
        """The trained labels that a candidate can be related to, by document, with weights."""
        weighted = {"mentioned": (self.mentioned, np.ones(len(self.mentioned)))}
        if self.beliefs is not None:
            likely = self.beliefs > 0.1
            weighted["likely"] = self.pairs[likely], self.beliefs[likely]
        anchors = {}
        for name, (pairs, weights) in weighted.items():
            kept = labels_in(pairs) < self.trained_labels
            starts = np.searchsorted(documents_in(pairs[kept]), np.arange(self.document_count + 1))
            labels = labels_in(pairs[kept]).astype(np.int32)
            anchors[name] = Sparse(starts, labels, weights[kept].astype(np.float32))
        return anchors


class PairTable:
    """Observations about pairs, reduced to one row a pair: some columns summed, some at their
    greatest. A pair with no observation reads as zeros."""

    def __init__(
        self,
        pairs: Array,
        *,
        sums: Mapping[str, Array] | None = None,
        maxima: Mapping[str, Array] | None = None,
    ) -> None:
        columns = {**(sums or {}), **(maxima or {})}
        self.names = list(columns)
        order = np.argsort(pairs)
        begins = _begins_run(pairs[order])
        self.pairs: Array = pairs[order[begins]]
        rows = np.empty(len(pairs), np.int64)
        rows[order] = np.cumsum(begins)
        self._values = np.zeros((len(columns), len(self.pairs) + 1), np.float32)
        self._values[len(sums or ()) :, 1:] = -np.inf
        observed = np.array(list(columns.values()), np.float32).reshape(len(columns), len(pairs))
        _reduce(observed, rows, len(sums or ()), self._values)

    def __getitem__(self, name: str) -> Array:
        """A column, in the order of `pairs`."""
        return self._values[self.names.index(name), 1:]

    def at(self, pairs: Array) -> dict[str, Array]:
        places = np.searchsorted(self.pairs, pairs)
        rows = np.where(np.append(self.pairs, -1)[places] == pairs, places + 1, 0)
        return dict(zip(self.names, self._values.take(rows, axis=1), strict=True))

    def best_pairs(self, scores: Array, count: int | Array) -> Array:
        """Each document's `count` pairs of highest score. The count may be given for each pair."""
        # Labels are numbered by their frequency in all documents, held-out ones too. Ties that
        # went by number would give those away, so they go by a hash of it.
        hashes = labels_in(self.pairs) * 2654435761 & 0xFFFFFFFF
        order = np.argsort(pairs_of(documents_in(self.pairs), hashes))
        ranks = ranks_within(documents_in(self.pairs), scores[order])
        best: Array = self.pairs[order[ranks < count]]
        return best


@dataclass(frozen=True)
class CandidateTable:
    """`values` has the shape (features, candidates). A feature is named `source.feature`."""

    candidates: Candidates
    names: Sequence[str]
    values: Array


def _begins_run(values: Array) -> Array:
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins


@kernel
def _reduce(observed: Array, rows: Array, summed: int, result: Array) -> None:
    for column in range(len(observed)):
        for each in range(len(rows)):
            value, row = observed[column, each], rows[each]
            if column < summed:
                result[column, row] += value
            else:
                result[column, row] = max(result[column, row], value)

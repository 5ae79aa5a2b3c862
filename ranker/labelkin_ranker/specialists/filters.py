"""Trained false-positive filters, as plain arrays. A margin above zero lets a document through."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelkin_ranker.evaluation.label_sets import Floats, ratio
from labelkin_ranker.specialists.terms import TermTable

NEIGHBOURS = 15
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Hyperplane:
    """An SVM or naive Bayes. The last of `weights` is the bias."""

    weights: Floats

    def margins(self, features: csr_array) -> Floats:
        return np.asarray(features @ self.weights[:-1] + self.weights[-1])


@dataclass(frozen=True)
class Trees:
    """Trees that ask whether a term is there, and whose leaves' `votes` add up.

    A node's `children` are for the term's absence and presence. A leaf is its own child.
    """

    roots: NDArray[np.intp]
    columns: NDArray[np.intp]
    children: NDArray[np.intp]
    votes: Floats

    def margins(self, features: csr_array) -> Floats:
        holds = features.astype(np.bool_).toarray().view(np.uint8)
        rows = np.arange(len(holds))[:, None]
        nodes = np.tile(self.roots, (len(holds), 1))
        while ((below := self.children[nodes, holds[rows, self.columns[nodes]]]) != nodes).any():
            nodes = below
        return np.asarray(self.votes[nodes].sum(axis=1))


@dataclass(frozen=True)
class Examples:
    """k-NN: the training documents in CSR form, and +1 or -1 for each. Votes weigh by cosine."""

    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    ends: NDArray[np.int32]
    signs: Floats

    def margins(self, features: csr_array) -> Floats:
        shape = (len(self.signs), features.shape[1])
        examples = csr_array((self.values, self.columns, self.ends), shape=shape)
        k, margins = min(NEIGHBOURS, len(self.signs)), np.zeros(features.shape[0])
        for start in range(0, len(margins), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            cosines = (examples @ features[block].T.toarray()).T
            nearest = np.argpartition(-cosines, k - 1, axis=1)[:, :k]
            weights = np.take_along_axis(cosines, nearest, axis=1)
            margins[block] = ratio((weights * self.signs[nearest]).sum(axis=1), weights.sum(axis=1))
        return margins


Classifier = Hyperplane | Trees | Examples
CLASSIFIERS: dict[str, type[Classifier]] = {
    "hyperplane": Hyperplane,
    "trees": Trees,
    "examples": Examples,
}


@dataclass(frozen=True)
class Filter:
    """A classifier over `terms`, each weighted by its `idf`. `method` says how it was trained."""

    method: str
    terms: Sequence[str]
    idf: NDArray[np.float32]
    classifier: Classifier

    def margins(self, table: TermTable) -> Floats:
        return self.classifier.margins(weighted(table.columns(self.terms), self.idf))


def weighted(presence: csr_array, idf: NDArray[np.float32]) -> csr_array:
    """Each term at its idf, in rows of unit length."""
    lengths = np.sqrt(presence @ idf**2)
    values = idf[presence.indices] / np.repeat(lengths, np.diff(presence.indptr))
    columns, ends = presence.indices.astype(np.int32), presence.indptr.astype(np.int32)
    return csr_array((values, columns, ends), shape=presence.shape).sorted_indices()

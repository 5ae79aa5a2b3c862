"""Random indexing of label sets (Lu 2015, §2.1): labels that keep the same company end up with
similar vectors, even if they never meet."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays, Ragged, Sparse, kernel
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import LABEL_VECTORS, EvidenceSource, Findings

LabelSets = Callable[[], Iterable[Ragged]]
"""Starts another pass over the label sets."""

_MAX_DIMENSION = 4096  # Of a dense_vector.


@dataclass(frozen=True, kw_only=True)
class RandomIndexing(EvidenceSource):
    """`plain` sums the elemental vectors of each label's documents. `document_based` then
    reflects those sums `cycles` times, through the documents and back. `term_based` reflects
    elemental label vectors instead. An elemental vector has `seed_length` entries of ±1.

    `with_itself` lets a mentioned candidate's cosine with itself count, as the thesis does.
    """

    second_pass: ClassVar[bool] = True

    variant: Literal["plain", "document_based", "term_based"] = "term_based"
    cycles: int = 1
    dimension: int = 500
    seed_length: int = 10
    weighting: Literal["none", "idf", "log_entropy"] = "idf"
    with_itself: bool = False

    def __post_init__(self) -> None:
        if not 2 <= self.seed_length <= self.dimension <= _MAX_DIMENSION or self.cycles < 1:
            raise InputError(
                f"random indexing needs 2 <= seed_length <= dimension <= {_MAX_DIMENSION}, "
                f"and cycles >= 1; got {self.seed_length}, {self.dimension} and {self.cycles}"
            )

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        return {
            LABEL_VECTORS: self.vectors(corpus.label_sets, corpus.labels.row_count, corpus.seed)
        }

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Cosines(learned[LABEL_VECTORS], self.with_itself)

    def vectors(self, label_sets: LabelSets, label_count: int, seed: int) -> Array:
        """Unit vectors of shape (labels, dimension), or zeros for a label that is in no set.

        No document's vector is kept, so memory does not grow with the number of sets.
        """
        chance = np.random.default_rng(seed)
        weights = self._weights(label_sets, label_count)
        vectors = np.zeros((label_count, self.dimension), np.float32)
        if self.variant == "term_based":
            np.put_along_axis(vectors, self.seeds(label_count, chance), self.signs(), axis=1)
        else:
            for sets in label_sets():
                _add_seeds(sets, self.seeds(len(sets.starts) - 1, chance), self.signs(), vectors)
        for _ in range(0 if self.variant == "plain" else self.cycles):
            weighted, vectors = _unit(vectors) * weights[:, None], np.zeros_like(vectors)
            for sets in label_sets():
                _reflect(sets, weighted, vectors)
        return _unit(vectors)

    def seeds(self, count: int, chance: np.random.Generator) -> Array:
        """For each of `count` elemental vectors, the distinct places of its non-zero entries."""
        places = np.empty((count, self.seed_length), np.int64)
        _choose(chance.random(places.shape), self.dimension, places)
        return places

    def signs(self) -> Array:
        return np.where(np.arange(self.seed_length) % 2, -1, 1).astype(np.float32)

    def _weights(self, label_sets: LabelSets, label_count: int) -> Array:
        """What each label counts for in a document's vector."""
        if self.weighting == "none":
            return np.ones(label_count, np.float32)
        frequencies, total = np.zeros(label_count), 1
        for sets in label_sets():
            frequencies += np.bincount(sets.values, minlength=label_count)
            total += len(sets.starts) - 1
        logs = np.log(np.maximum(frequencies, 1))
        # A label occurs once in a set, so its entropy is the log of its frequency.
        weights = (
            1 + np.log(total) - logs if self.weighting == "idf" else 1 - logs / np.log(total + 1)
        )
        return np.asarray(weights, np.float32)


def _unit(vectors: Array) -> Array:
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-20)[:, None]
    return vectors


@kernel
def _choose(draws: Array, dimension: int, places: Array) -> None:
    """A partial Fisher-Yates shuffle for each row."""
    deck = np.arange(dimension)
    for row in range(len(draws)):
        for each in range(draws.shape[1]):
            other = each + int(draws[row, each] * (dimension - each))
            deck[each], deck[other] = deck[other], deck[each]
            places[row, each] = deck[each]


@kernel
def _add_seeds(sets: Ragged, places: Array, signs: Array, vectors: Array) -> None:
    for row in range(len(places)):
        for label in sets.values[sets.starts[row] : sets.starts[row + 1]]:
            for each in range(len(signs)):
                vectors[label, places[row, each]] += signs[each]


@kernel
def _reflect(sets: Ragged, source: Array, target: Array) -> None:
    """Sums each set's vectors from `source`, and adds that, at unit length, to each in `target`."""
    document = np.empty(source.shape[1], np.float32)
    for row in range(len(sets.starts) - 1):
        labels = sets.values[sets.starts[row] : sets.starts[row + 1]]
        document.fill(0)
        for label in labels:
            _add(document, source[label], np.float32(1))
        scale = np.float32(1 / np.sqrt(_dot(document, document) + 1e-20))
        for label in labels:
            _add(target[label], document, scale)


@kernel
def _add(total: Array, vector: Array, scale: np.float32) -> None:
    for axis in range(len(total)):
        total[axis] += scale * vector[axis]


@kernel
def _dot(first: Array, second: Array) -> np.float32:
    total = np.float32(0)
    for axis in range(len(first)):
        total += first[axis] * second[axis]
    return total


class _Cosines(Findings):
    def __init__(self, vectors: Array, with_itself: bool) -> None:
        self._vectors, self._with_itself = vectors, with_itself

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        features: dict[str, Array] = {}
        for name, anchors in candidates.anchors().items():
            total, mean = _cosines(
                self._vectors, anchors, candidates.starts, candidates.rows, self._with_itself
            )
            features |= {name: total, f"{name}_mean": mean}
        return features


@kernel
def _cosines(
    vectors: Array, anchors: Sparse, starts: Array, rows: Array, with_itself: bool
) -> Array:
    """The weighted sum and mean of a candidate's cosines with its document's anchors."""
    cosines = np.zeros((2, len(rows)), np.float32)
    total = np.empty(vectors.shape[1], np.float32)
    own_weights = np.zeros(len(vectors), np.float32)
    for document in range(len(starts) - 1):
        total.fill(0)
        weight = 0.0
        for anchor in range(anchors.starts[document], anchors.starts[document + 1]):
            _add(total, vectors[anchors.columns[anchor]], anchors.weights[anchor])
            own_weights[anchors.columns[anchor]] = anchors.weights[anchor]
            weight += anchors.weights[anchor]
        for each in range(starts[document], starts[document + 1]):
            vector, own = (
                vectors[rows[each]],
                np.float32(0) if with_itself else own_weights[rows[each]],
            )
            cosines[0, each] = _dot(vector, total) - own * _dot(vector, vector)
            cosines[1, each] = cosines[0, each] / max(weight - own, 0.1)
        for anchor in range(anchors.starts[document], anchors.starts[document + 1]):
            own_weights[anchors.columns[anchor]] = 0
    return cosines

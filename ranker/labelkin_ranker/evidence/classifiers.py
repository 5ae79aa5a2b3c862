"""One linear classifier a label, each trained on the documents that it could be confused by."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from labelkin_ranker.arrays import (
    Array,
    Arrays,
    Sparse,
    entry_of,
    kernel,
    ranks_within,
)
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.confusable import confusable_rows
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.keys import joined
from labelkin_ranker.limits import require_counts, require_positive
from labelkin_ranker.linear import (
    best_columns,
    drain,
    fit_svm,
    label_scores,
    squared_lengths,
)
from labelkin_ranker.per_label import for_each_label
from labelkin_ranker.suggestions import Evidence

_RANDOM_NEGATIVES = 20
_UNTRAINED = -2.0
_NO_RANK = 500
_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Classifiers(EvidenceSource):
    """A document is a negative example for the `by_embedding` and `by_centroid` labels that it
    is nearest in those two ways, and for a few at random. Weights under `least_weight` are
    dropped."""

    by_embedding: int = 40
    by_centroid: int = 20
    cost: float = 0.5
    passes: int = 3
    least_weight: float = 0.1
    proposals: int = 50

    def __post_init__(self) -> None:
        require_counts(self, "passes")
        require_positive(self, "cost", "least_weight")

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        vectors = corpus.sample.vectors
        squares = corpus.shared("squared lengths", lambda: squared_lengths(vectors))
        confusable = confusable_rows(corpus, self.by_embedding, self.by_centroid)
        rows, positives = corpus.rows.astype(np.int32), corpus.positives

        def fit_label(label: int, scratch: Array) -> tuple[Array, Array, float]:
            own = positives.row(label)
            if not len(own):
                return np.empty(0, np.int32), np.empty(0, np.float32), _UNTRAINED
            seed = corpus.seed << 32 | label
            examples, signs = _examples(own, confusable.row(label), rows, seed)
            moved, bias = fit_svm(
                vectors, squares, examples, signs, self.cost, self.passes, seed, scratch
            )
            return *drain(vectors, examples[moved], scratch, self.least_weight), bias

        fitted = for_each_label(corpus, fit_label)
        weights = Sparse.of([(terms, values) for terms, values, _ in fitted])
        biases = np.array([bias for *_, bias in fitted], np.float32)
        return weights.transposed(len(corpus.context.lexicon)).stored("term") | {"biases": biases}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return LinearScores(batch, Sparse.load(learned, "term"), learned["biases"], self.proposals)


def _examples(positives: Array, confusable: Array, rows: Array, seed: int) -> tuple[Array, Array]:
    """Each example's row, once, and +1 or -1 for it."""
    wanted = _RANDOM_NEGATIVES + len(positives)
    # Evenly spaced from a random start: as good as a draw, and far cheaper for each label.
    stride = max(1, len(rows) // wanted)
    others = np.concatenate((confusable, rows[joined(seed, 1) % stride :: stride]))
    tagged = np.concatenate((positives * 2, others * 2 + 1))
    tagged.sort()
    tagged = tagged[np.diff(tagged >> 1, prepend=-1) > 0]
    return tagged >> 1, (1 - 2 * (tagged & 1)).astype(np.float32)


class LinearScores(Findings):
    """The scores of linear models whose weights are stored a term to a row."""

    def __init__(self, batch: Batch, by_term: Sparse, biases: Array, proposals: int) -> None:
        self._batch, self._by_term, self._proposals = batch, by_term, proposals
        self._biases = biases
        self.scores = label_scores(batch.vectors, np.arange(len(batch)), by_term, biases)

    def proposals(self) -> Array:
        best = best_columns(self.scores, self._proposals)
        rows = np.repeat(np.arange(len(best)), best.shape[1])
        trained = self._biases[best.ravel()] != _UNTRAINED
        return pairs_of(rows[trained], best.ravel()[trained])

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        scores = self.scores[candidates.documents, candidates.rows]
        is_trained = self._biases[candidates.rows] > _UNTRAINED
        return {
            "score": scores,
            "over_bias": scores - self._biases[candidates.rows],
            "below_best": candidates.best(scores) - scores,
            # Untrained labels tie, and their order would betray those that are held out.
            "rank": np.where(is_trained, ranks_within(candidates.documents, scores), _NO_RANK),
            "positive_mass": candidates.total(np.maximum(scores + 0.5, 0)),
        }

    def explain(self, row: int, label: int) -> Evidence:
        batch, by_term = self._batch, self._by_term
        entries = np.arange(batch.vectors.starts[row], batch.vectors.starts[row + 1])
        gains = _weights_for(by_term, batch.vectors.columns[entries], label)
        gains *= batch.vectors.weights[entries]
        best = np.argsort(-gains)[: 2 * _SHOWN]
        terms = batch.vector_terms[entries[best[gains[best] > 0.02]]]
        words = (batch.mention(row, batch.terms.firsts[t], batch.terms.lasts[t]) for t in terms)
        return Evidence(words=tuple(dict.fromkeys(word.phrase for word in words))[:_SHOWN])


@kernel
def _weights_for(by_term: Sparse, terms: Array, label: int) -> Array:
    weights = np.zeros(len(terms), np.float32)
    for each in range(len(terms)):
        entry = entry_of(by_term, terms[each], label)
        if entry >= 0:
            weights[each] = by_term.weights[entry]
    return weights

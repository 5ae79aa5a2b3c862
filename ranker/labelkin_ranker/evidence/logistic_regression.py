"""One logistic regression a label, with every other document as a negative (Lu 2015, §5.2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np

from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays, Sparse, in_threads, kernel
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.evidence.classifiers import LinearScores

_BLOCK = 16  # Labels that are fitted together: a term's weights for them fill one cache line.
_UNTRAINED = -20.0


@dataclass(frozen=True, kw_only=True)
class LogisticRegression(EvidenceSource):
    """`cost` is the inverse of the L2 penalty, scikit-learn's C. Weights under `least_weight` are
    dropped. The time grows with labels times documents; `classifiers` is for large vocabularies."""

    cost: float = 100.0
    passes: int = 10
    least_weight: float = 0.01
    proposals: int = 200

    def __post_init__(self) -> None:
        if self.cost <= 0 or self.passes < 1:
            raise InputError("logistic regression needs cost > 0 and passes >= 1")

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        positives, term_count = corpus.positives, len(corpus.context.lexicon)
        chance = np.random.default_rng(corpus.seed)
        visits = np.concatenate([chance.permutation(corpus.rows) for _ in range(self.passes)])
        trained = np.flatnonzero(positives.lengths())
        biases = np.full(corpus.labels.row_count, _UNTRAINED, np.float32)

        def fit_block(first: int) -> list[tuple[int, tuple[Array, Array]]]:
            labels = trained[first : first + _BLOCK]
            own = positives.take(labels)
            signs = np.full((len(corpus.sample.ids), _BLOCK), -1, np.float32)
            signs[own.values, own.owners()] = 1
            weights = fit_logistic(corpus.sample.vectors, term_count, signs, visits, self.cost)
            biases[labels] = weights[-1, : len(labels)]
            return list(zip(labels.tolist(), map(self._pruned, weights[:-1].T), strict=False))

        fitted = dict(chain.from_iterable(in_threads(fit_block, range(0, len(trained), _BLOCK))))
        nothing = self._pruned(np.empty(0))
        by_label = Sparse.of([fitted.get(label, nothing) for label in range(len(biases))])
        return by_label.transposed(term_count).stored("term") | {"biases": biases}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        by_term = Sparse.load(learned, "term")
        return _Probabilities(batch, by_term, learned["biases"], self.proposals)

    def _pruned(self, weights: Array) -> tuple[Array, Array]:
        terms = np.flatnonzero(np.abs(weights) > self.least_weight).astype(np.int32)
        return terms, weights[terms]


class _Probabilities(LinearScores):
    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        log_odds = self.scores[candidates.documents, candidates.rows]
        return {"probability": np.exp(-np.logaddexp(0, -log_odds))}


@kernel
def fit_logistic(
    vectors: Sparse, term_count: int, signs: Array, visits: Array, cost: float
) -> Array:
    """Dual coordinate descent (Yu, Huang and Lin 2011), visiting rows in the order given.

    `signs` has the shape (rows, labels). The weights have the shape (terms + 1, labels), and end
    with the biases, which are penalised like the rest, as in LIBLINEAR.
    """
    width = signs.shape[1]
    weights = np.zeros((term_count + 1, width), np.float32)
    duals = np.zeros(signs.shape, np.float32)
    scores, changes = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in visits:
        square = 1.0
        for label in range(width):
            scores[label] = weights[term_count, label]
        for entry in range(vectors.starts[row], vectors.starts[row + 1]):
            term, value = np.uint32(vectors.columns[entry]), vectors.weights[entry]
            square += value * value
            for label in range(width):
                scores[label] += value * weights[term, label]
        for label in range(width):
            margin = signs[row, label] * scores[label] - square * duals[row, label]
            dual = cost * _error(margin, square * cost)
            changes[label] = (dual - duals[row, label]) * signs[row, label]
            duals[row, label] = dual
            weights[term_count, label] += changes[label]
        for entry in range(vectors.starts[row], vectors.starts[row + 1]):
            term, value = np.uint32(vectors.columns[entry]), vectors.weights[entry]
            for label in range(width):
                weights[term, label] += value * changes[label]
    return weights


@kernel
def _error(margin: float, pull: float) -> float:
    """The p for which p = sigmoid(-margin - pull * p).

    Newton's method on its log odds cannot overshoot from where the sigmoid bends, at 0, nor from
    anywhere between there and the root, which lies below `-margin`.
    """
    log_odds, error = min(0.0, -margin), 0.5
    for _ in range(50):
        error = 1 / (1 + np.exp(-log_odds))
        step = (log_odds + margin + pull * error) / (1 + pull * error * (1 - error))
        if abs(step) < 1e-2:
            return float(error - step * error * (1 - error))
        log_odds -= step
    return error

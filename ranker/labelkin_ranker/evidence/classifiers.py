"""One linear classifier a label, each trained on the documents that it could be confused by."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from labelkin_ranker.arrays import (
    Array,
    Arrays,
    Ragged,
    Sparse,
    entry_of,
    in_threads,
    kernel,
    ranks_within,
)
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.linear import (
    add_rows,
    best_columns,
    drain,
    fit_svm,
    label_scores,
    squared_lengths,
)
from labelkin_ranker.per_label import for_each_label, strongest
from labelkin_ranker.suggestions import Evidence

_CENTROID_TERMS = 60
_UNTRAINED = -2.0
_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Classifiers(EvidenceSource):
    """A document is a negative example for the `shortlist` labels whose centroids it is nearest,
    and for a few at random. Weights under `least_weight` are dropped."""

    shortlist: int = 60
    cost: float = 1.0
    passes: int = 4
    least_weight: float = 0.05
    proposals: int = 100

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        vectors = corpus.sample.vectors
        squares = corpus.shared("squared lengths", lambda: squared_lengths(vectors))
        confusable, positives = _confusable_rows(corpus, self.shortlist), corpus.positives
        rows = corpus.rows.astype(np.int32)

        def fit_label(label: int, scratch: Array) -> tuple[Array, Array, float]:
            own = positives.row(label)
            if not len(own):
                return np.empty(0, np.int32), np.empty(0, np.float32), _UNTRAINED
            chance = np.random.default_rng([corpus.seed, label])
            wanted = 20 + len(own)
            at_random = (
                rows if wanted > len(rows) / 4 else rows[chance.integers(0, len(rows), wanted)]
            )
            examples, signs = _examples(own, np.concatenate((confusable.row(label), at_random)))
            visits = np.concatenate([chance.permutation(len(examples)) for _ in range(self.passes)])
            moved, bias = fit_svm(vectors, squares, examples, signs, visits, self.cost, scratch)
            return *drain(vectors, examples[moved], scratch, self.least_weight), bias

        fitted = for_each_label(corpus, fit_label)
        weights = Sparse.of([(terms, values) for terms, values, _ in fitted])
        biases = np.array([bias for *_, bias in fitted], np.float32)
        return weights.transposed(len(corpus.context.lexicon)).stored("term") | {"biases": biases}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return LinearScores(batch, Sparse.load(learned, "term"), learned["biases"], self.proposals)


def _examples(positives: Array, others: Array) -> tuple[Array, Array]:
    """Each row once, and +1 or -1 for it."""
    tagged = np.sort(np.concatenate((positives * 2, others * 2 + 1)))
    tagged = tagged[np.append(True, tagged[1:] >> 1 != tagged[:-1] >> 1)]
    return tagged >> 1, (1 - 2 * (tagged & 1)).astype(np.float32)


def _confusable_rows(corpus: Corpus, shortlist: int) -> Ragged:
    """For each label, the rows that have its centroid among their nearest."""
    vectors, positives = corpus.sample.vectors, corpus.positives

    def centroid(label: int, scratch: Array) -> tuple[Array, Array]:
        own = positives.row(label)[:2000]
        add_rows(vectors, own, True, scratch)
        terms, totals = drain(vectors, own, scratch, 1e-9)
        kept = strongest(totals, _CENTROID_TERMS)
        # Left at unit length, the centroids of labels with one document would fill the lists.
        scale = len(own) ** 0.1 / (np.linalg.norm(totals[kept]) + 1e-9)
        return terms[kept], totals[kept] * scale

    centroids = Sparse.of(for_each_label(corpus, centroid)).transposed(len(corpus.context.lexicon))
    zeros = np.zeros(corpus.labels.row_count, np.float32)

    def nearest(rows: Array) -> Array:
        return best_columns(label_scores(vectors, rows, centroids, zeros), shortlist)

    chunks = np.array_split(corpus.rows, 1 + len(corpus.rows) // 16)
    labels = np.concatenate(list(in_threads(nearest, chunks)))
    starts = np.arange(len(labels) + 1) * labels.shape[1]
    by_label = Sparse(starts, labels.ravel(), np.empty(labels.size, np.float32)).transposed(
        len(zeros)
    )
    return Ragged(by_label.starts, corpus.rows.astype(np.int32)[by_label.columns])


class LinearScores(Findings):
    """The scores of linear models whose weights are stored a term to a row."""

    def __init__(self, batch: Batch, by_term: Sparse, biases: Array, proposals: int) -> None:
        self._batch, self._by_term, self._proposals = batch, by_term, proposals
        self._biases = biases
        self.scores = label_scores(batch.vectors, np.arange(len(batch)), by_term, biases)

    def proposals(self) -> Array:
        best = best_columns(self.scores, self._proposals)
        rows = np.repeat(np.arange(len(best)), best.shape[1])
        trained = best.ravel() < len(self._biases) - 1
        return pairs_of(rows[trained], best.ravel()[trained])

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        scores = self.scores[candidates.documents, candidates.rows]
        return {
            "score": scores,
            "over_bias": scores - self._biases[candidates.rows],
            "below_best": candidates.best(scores) - scores,
            "rank": ranks_within(candidates.documents, scores),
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

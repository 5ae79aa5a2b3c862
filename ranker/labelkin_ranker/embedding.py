"""Vectors for terms and for the commoner labels, trained together by softmax, as fastText does.

The labels share the terms' vectors, so a label is found in texts that are like its own in
subject though not in wording.
"""

from typing import NamedTuple

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, Ragged, Sparse, kernel
from labelkin_ranker.corpus import Corpus

_BATCH = 256
_LEAST_STEPS = 60
_TERM_RATE, _LABEL_RATE = 0.1, 0.04
_DROPPED = 0.2


class Embedding(NamedTuple):
    """Shapes: `terms` (terms, dimension), `labels` (labels, dimension), `biases` (labels,).

    The terms are the lexicon's first. `numbers` says which the labels are, and `places` is its
    inverse, with -1 for a label that has no vector.
    """

    terms: Array
    labels: Array
    biases: Array
    numbers: Array
    places: Array

    @classmethod
    def load(cls, arrays: Arrays) -> "Embedding":
        return cls(*(arrays[name] for name in cls._fields))

    def texts(self, vectors: Sparse, rows: Array) -> Array:
        """The sum of each text's term vectors."""
        sums = np.zeros((len(rows), self.terms.shape[1]), np.float32)
        _sum_terms(vectors, rows.astype(np.int64), self.terms, 0, sums)
        return sums

    def scores(self, texts: Array) -> Array:
        """Logits of shape (texts, labels). BLAS is faster in bulk, but its threads spin between
        requests, and its rounding depends on the batch."""
        scores = np.empty((len(texts), len(self.labels)), np.float32)
        _multiply(texts, self.labels, self.biases, scores)
        return scores


def fit_embedding(
    corpus: Corpus, *, dimension: int, max_terms: int, max_labels: int, epochs: int
) -> Embedding:
    """AdaGrad, with one rate for each vector, which falls to nothing over the second half."""
    from threadpoolctl import threadpool_limits

    chance = np.random.default_rng(corpus.seed)
    term_count = min(max_terms, len(corpus.context.lexicon))
    # By this fold's counts: that a label has a vector must not betray a held-out document.
    counts = corpus.positives.lengths()
    label_count = min(max_labels, max(1, int(np.count_nonzero(counts))))
    numbers = np.argsort(-counts, kind="stable")[:label_count]
    examples, places = counts[numbers], np.full(len(counts), -1, np.int32)
    places[numbers] = np.arange(len(numbers))
    model = Embedding(
        0.03 * chance.standard_normal((term_count, dimension), np.float32),
        0.02 * chance.standard_normal((len(examples), dimension), np.float32),
        np.log((examples + 0.1) / (len(corpus.rows) + 1)).astype(np.float32),
        numbers.astype(np.int32),
        places,
    )
    term_squares = np.full(term_count, 1e-4, np.float32)
    label_squares = np.full(len(examples), 1e-4, np.float32)
    batch_count = 1 + len(corpus.rows) // _BATCH
    steps = [
        rows
        for _ in range(max(epochs, min(_LEAST_STEPS // batch_count, 5 * epochs)))
        for rows in np.array_split(chance.permutation(corpus.rows), batch_count)
    ]
    vectors = corpus.sample.vectors
    with threadpool_limits(1):  # The products are small: a second thread would only spin.
        for step, rows in enumerate(steps, 1):
            rate = min(1.0, 2 * (1.02 - step / len(steps)))
            texts = np.zeros((len(rows), dimension), np.float32)
            _sum_terms(vectors, rows, model.terms, step, texts)
            errors = _errors(texts @ model.labels.T, model, corpus.sample.labels.take(rows))
            gradients = errors @ model.labels
            _step_labels(model.labels, errors.T @ texts, label_squares, rate * _LABEL_RATE)
            _step_terms(
                vectors, rows, model.terms, step, gradients, term_squares, rate * _TERM_RATE
            )
    return model


def _errors(scores: Array, model: Embedding, truth: Ragged) -> Array:
    """The gradient of the cross-entropy, summed over each text's labels. Reuses `scores`."""
    places = model.places[truth.values]
    rows = truth.owners()[places >= 0]
    scores += model.biases
    np.exp(np.minimum(scores, 60, out=scores), out=scores)
    scores *= (np.bincount(rows, minlength=len(scores)) / scores.sum(axis=1)).astype(np.float32)[
        :, None
    ]
    scores[rows, places[places >= 0]] -= 1
    return scores


@kernel
def _is_dropped(entry: int, step: int) -> bool:
    """Dropout of terms, the same forward and back. Step 0 drops none."""
    return (
        step > 0
        and ((entry + step * 1_000_003) * 0x2545F4914F6CDD1D >> 40) & 1023 < 1024 * _DROPPED
    )


@kernel
def _sum_terms(vectors: Sparse, rows: Array, terms: Array, step: int, sums: Array) -> None:
    scale = np.float32(1 / (1 - _DROPPED) if step else 1)
    for place in range(len(rows)):
        total = sums[place]
        for entry in range(vectors.starts[rows[place]], vectors.starts[rows[place] + 1]):
            if vectors.columns[entry] < len(terms) and not _is_dropped(entry, step):
                vector, weight = terms[vectors.columns[entry]], scale * vectors.weights[entry]
                for axis in range(len(total)):
                    total[axis] += weight * vector[axis]
        total[0] = 1  # Makes each label's first axis a bias that is learned.


@kernel
def _multiply(texts: Array, labels: Array, biases: Array, scores: Array) -> None:
    for label in range(len(labels)):
        for place in range(len(texts)):
            total = np.float32(0)
            for axis in range(texts.shape[1]):
                total += texts[place, axis] * labels[label, axis]
            scores[place, label] = total + biases[label]


@kernel
def _step_labels(labels: Array, gradients: Array, squares: Array, rate: float) -> None:
    for label in range(len(labels)):
        squares[label] += _mean_square(gradients[label])
        size = np.float32(rate / np.sqrt(squares[label]))
        for axis in range(labels.shape[1]):
            labels[label, axis] -= size * gradients[label, axis]


@kernel
def _step_terms(
    vectors: Sparse,
    rows: Array,
    terms: Array,
    step: int,
    gradients: Array,
    squares: Array,
    rate: float,
) -> None:
    for place in range(len(rows)):
        gradient = gradients[place]
        square = _mean_square(gradient)
        for entry in range(vectors.starts[rows[place]], vectors.starts[rows[place] + 1]):
            term, weight = vectors.columns[entry], vectors.weights[entry]
            if term < len(terms) and not _is_dropped(entry, step):
                squares[term] += square * weight * weight
                vector, size = terms[term], np.float32(rate * weight / np.sqrt(squares[term]))
                for axis in range(len(gradient)):
                    vector[axis] -= size * gradient[axis]


@kernel
def _mean_square(vector: Array) -> np.float32:
    total = np.float32(0)
    for axis in range(len(vector)):
        total += vector[axis] * vector[axis]
    return total / np.float32(len(vector))

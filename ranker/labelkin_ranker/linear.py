"""Kernels for one sparse linear model a label."""

import numpy as np

from labelkin_ranker.arrays import Array, Sparse, kernel
from labelkin_ranker.keys import joined

_BIAS_SCALE = 0.05  # The square of the constant feature that carries the bias.


def label_scores(vectors: Sparse, rows: Array, by_term: Sparse, biases: Array) -> Array:
    """Scores of shape (rows, labels), from weights that are stored a term to a row."""
    scores = np.empty((len(rows), len(biases)), np.float32)
    _score(vectors, rows.astype(np.int64), by_term, biases, scores)
    return scores


def best_columns(scores: Array, count: int) -> Array:
    """The columns of each row's `count` highest scores, in no order."""
    best = np.empty((len(scores), min(count, scores.shape[1])), np.int32)
    if best.size:
        _select(scores, best)
    return best


@kernel
def _score(vectors: Sparse, rows: Array, by_term: Sparse, biases: Array, scores: Array) -> None:
    for place in range(len(rows)):
        own = scores[place]
        for label in range(len(biases)):
            own[label] = biases[label]
        for entry in range(vectors.starts[rows[place]], vectors.starts[rows[place] + 1]):
            term, value = vectors.columns[entry], vectors.weights[entry]
            labels = by_term.columns[by_term.starts[term] : by_term.starts[term + 1]]
            weights = by_term.weights[by_term.starts[term] : by_term.starts[term + 1]]
            for each in range(len(labels)):
                # An unsigned index spares numba's check for a negative one.
                own[np.uint32(labels[each])] += value * weights[each]


@kernel
def _select(scores: Array, best: Array) -> None:
    size = best.shape[1]
    values = np.empty(size, np.float32)  # A min-heap, with `best[row]` beside it.
    for row in range(len(scores)):
        for each in range(size):
            values[each] = -np.inf
            best[row, each] = each
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score <= values[0]:
                continue
            parent, child = 0, 1
            while child < size:
                if child + 1 < size and values[child + 1] < values[child]:
                    child += 1
                if values[child] >= score:
                    break
                values[parent], best[row, parent] = values[child], best[row, child]
                parent, child = child, 2 * child + 1
            values[parent], best[row, parent] = score, column


@kernel
def fit_svm(
    vectors: Sparse,
    squares: Array,
    rows: Array,
    signs: Array,
    cost: float,
    passes: int,
    seed: int,
    weights: Array,
) -> tuple[Array, float]:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al. 2008).

    Adds to `weights`, and returns which examples did, and the bias.

    The bias starts at -1, so that only what speaks for a label needs a weight.
    """
    duals = np.zeros(len(rows), np.float32)
    settled = np.zeros(len(rows), np.bool_)
    moved = np.zeros(len(rows), np.bool_)
    bias, ridge = -1.0, 0.5 / cost
    order = np.arange(len(rows))
    for visit in range(passes * len(rows)):
        place = visit % len(rows)  # Each pass shuffles as it goes.
        other = place + (joined(seed, visit) >> 8) % (len(rows) - place)
        order[place], order[other] = order[other], order[place]
        example = order[place]
        if settled[example]:
            continue
        row = rows[example]
        terms = vectors.columns[vectors.starts[row] : vectors.starts[row + 1]]
        values = vectors.weights[vectors.starts[row] : vectors.starts[row + 1]]
        score = np.float32(0)
        for each in range(len(terms)):
            score += weights[np.uint32(terms[each])] * values[each]
        gradient = signs[example] * (score + bias) - 1 + ridge * duals[example]
        step = max(-gradient / (squares[row] + _BIAS_SCALE + ridge), -duals[example])
        if abs(step) < 1e-3:
            settled[example] = gradient > (0.1 if visit >= len(rows) else 0.5)
            continue
        duals[example] += step
        moved[example] = True
        change = np.float32(step * signs[example])
        bias += step * signs[example] * _BIAS_SCALE
        for each in range(len(terms)):
            weights[np.uint32(terms[each])] += change * values[each]
    return moved, bias


@kernel
def add_rows(vectors: Sparse, rows: Array, by_weight: bool, totals: Array) -> None:
    """Add these rows' weights, or 1 for each of their terms, to `totals`."""
    for row in rows:
        for entry in range(vectors.starts[row], vectors.starts[row + 1]):
            totals[vectors.columns[entry]] += vectors.weights[entry] if by_weight else 1


@kernel
def drain(vectors: Sparse, rows: Array, totals: Array, least: float) -> tuple[Array, Array]:
    """The terms whose total is at least `least` in size, and those totals. Zeroes `totals`,
    in which only the terms of these rows may be set."""
    room = 0
    for row in rows:
        room += vectors.starts[row + 1] - vectors.starts[row]
    terms = np.empty(min(room, len(totals)), np.int32)
    values = np.empty(len(terms), np.float32)
    size = 0
    if room > len(totals) // 8:  # One pass in order beats this many jumps.
        for term in range(len(totals)):
            if abs(totals[term]) >= least:
                terms[size], values[size] = term, totals[term]
                size += 1
            totals[term] = 0
    else:
        for row in rows:
            for term in vectors.columns[vectors.starts[row] : vectors.starts[row + 1]]:
                if abs(totals[term]) >= least:
                    terms[size], values[size] = term, totals[term]
                    size += 1
                totals[term] = 0
    return terms[:size].copy(), values[:size].copy()


@kernel
def squared_lengths(vectors: Sparse) -> Array:
    squares = np.zeros(len(vectors.starts) - 1, np.float32)
    for row in range(len(squares)):
        for entry in range(vectors.starts[row], vectors.starts[row + 1]):
            squares[row] += vectors.weights[entry] ** 2
    return squares

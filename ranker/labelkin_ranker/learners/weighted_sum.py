"""What the linear learners share: a weighted sum of features that are each divided by their
maximum within the document (Lu 2015, §4.4)."""

import numpy as np

from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.learners import Examples, Learner
from labelkin_ranker.learners.calibration import calibration_line


class WeightedSum(Learner):
    """A subclass's `fit` chooses the weights, and returns them `calibrated`."""

    def log_odds(self, learned: Arrays, values: Array, starts: Array) -> Array:
        slope, intercept = learned["line"]
        log_odds: Array = slope * _sums(learned["weights"], values, starts) + intercept
        return log_odds

    def contributions(self, learned: Arrays, values: Array, starts: Array) -> Array:
        """A typical candidate is taken to be one that no feature speaks for."""
        weights = learned["line"][0] * learned["weights"]
        contributions: Array = weights[:, None] * over_maxima(values, starts)
        return contributions


def calibrated(weights: Array, examples: Examples) -> Arrays:
    weights = (weights / max(np.abs(weights).sum(), 1e-12)).astype(np.float32)
    scores = _sums(weights, examples.values, document_starts(examples))
    return {"weights": weights, "line": calibration_line(scores, examples)}


def document_starts(examples: Examples) -> Array:
    return np.searchsorted(examples.documents, np.arange(len(examples.true_counts) + 1))


def over_maxima(values: Array, starts: Array) -> Array:
    """Each value over the largest, in size, that its feature has in its document."""
    lengths = np.diff(starts)
    maxima = np.maximum.reduceat(np.abs(values), starts[:-1][lengths > 0], axis=1)
    scaled: Array = values / np.repeat(np.maximum(maxima, 1e-12), lengths[lengths > 0], axis=1)
    return scaled


def _sums(weights: Array, values: Array, starts: Array) -> Array:
    # Not a matrix product, whose rounding would depend on the rest of the batch.
    sums = np.zeros(values.shape[1], np.float32)
    for weight, feature in zip(weights, over_maxima(values, starts), strict=True):
        sums += weight * feature
    return sums

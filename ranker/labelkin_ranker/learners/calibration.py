"""Platt scaling: log odds as a rising straight line of a score, so the order stays as it is."""

import numpy as np

from labelkin_ranker.arrays import Array
from labelkin_ranker.learners import Examples

_LEAST_SLOPE = 0.01


def calibration_line(scores: Array, examples: Examples) -> Array:
    """The slope and intercept that, added to the examples' priors, make them likeliest."""
    from scipy.optimize import minimize
    from scipy.special import expit

    scores, weights = scores.astype(float), examples.weights / examples.weights.sum(dtype=float)
    true_count = examples.is_true.sum()
    # Targets just inside 0 and 1 keep the slope finite where the score is never wrong.
    targets = np.where(
        examples.is_true, (true_count + 1) / (true_count + 2), 1 / (len(scores) - true_count + 2)
    )

    def loss(line: Array) -> tuple[float, Array]:
        log_odds = examples.priors + line[0] * scores + line[1]
        errors = weights * (expit(log_odds) - targets)
        total = (weights * (np.logaddexp(0, log_odds) - targets * log_odds)).sum()
        return float(total), np.array([(errors * scores).sum(), errors.sum()])

    bounds = [(_LEAST_SLOPE, None), (None, None)]
    return np.asarray(minimize(loss, [1.0, 0.0], jac=True, bounds=bounds).x, np.float32)

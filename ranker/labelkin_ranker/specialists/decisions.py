"""From signals to a probability, from that to a decision, and whether the decisions are better."""

import numpy as np
from scipy.optimize import minimize

from labelkin_ranker.evaluation.label_sets import Floats, score_columns
from labelkin_ranker.specialists.rules import Flags
from labelkin_ranker.specialists.specialist import logistic

_CAUTION = 2.0  # The penalty on the weights: with few examples, a score stays near the system's.
_RESAMPLES = 1000
_SURENESS = 0.9


def fit_weights(evidence: Floats, odds: Floats, truth: Flags) -> Floats:
    """Logistic regression that starts from the system's own log odds."""
    scales = np.maximum(np.abs(evidence).max(axis=0, initial=0), 1e-9) / 4
    scaled = evidence / scales

    def loss(weights: Floats) -> tuple[float, Floats]:
        revised = odds + scaled @ weights
        misfit = np.logaddexp(0, np.where(truth, -revised, revised)).sum()
        slope = (logistic(revised) - truth) @ scaled + _CAUTION * weights
        return float(misfit + _CAUTION * weights @ weights / 2), slope

    return np.asarray(minimize(loss, np.zeros(len(scales)), jac=True).x / scales)


def best_threshold(scores: Floats, truth: Flags) -> float:
    """The score from which selecting gives the best F1."""
    if not truth.any():
        return 0.5
    ordered, of_true = np.sort(scores), np.sort(scores[truth])
    right = len(of_true) - of_true.searchsorted(of_true)
    chosen = len(ordered) - ordered.searchsorted(of_true)
    best = of_true[(right / (chosen + len(of_true))).argmax()]
    below = ordered[ordered < best]
    return float((best + below[-1]) / 2 if len(below) else best)


def verdict(before: Flags, after: Flags, truth: Flags, seed: int) -> tuple[bool, str]:
    """Whether the F1 is higher after, in nine of ten resamples: a lucky tie is no win."""
    kinds, counts = np.unique([before, after, truth], axis=1, return_counts=True)
    resamples = np.random.default_rng(seed).multinomial(len(truth), counts / len(truth), _RESAMPLES)
    weights, true = np.vstack([counts, resamples]).astype(np.float64), kinds[2]
    old, new = (
        score_columns(weights @ (chosen & true), weights @ chosen, weights @ true)[2]
        for chosen in kinds[:2]
    )
    wins = float((new[1:] > old[1:]).mean())
    if not truth.any():
        return False, "no judging document has the label"
    if new[0] <= old[0]:
        return False, "its F1 is no higher"
    reason = f"its F1 is higher by {new[0] - old[0]:.3f}, in {int(wins * 100)}% of resamples"
    return (True, reason) if wins >= _SURENESS else (False, f"{reason}, which could be chance")

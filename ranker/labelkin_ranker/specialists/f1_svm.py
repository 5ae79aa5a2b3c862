"""The SVM whose loss is 1 - F1 of the whole training set (Joachims 2005, algorithm 2)."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from labelkin_ranker.evaluation.label_sets import Floats
from labelkin_ranker.specialists.filters import Hyperplane
from labelkin_ranker.specialists.rules import Flags

_STEPS = 60


def fit_f1_svm(features: csr_array, truth: Flags) -> Hyperplane:
    """Minimises Joachims's objective directly, with L-BFGS in place of his cutting planes."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        chosen, violation = most_violating(Hyperplane(weights).margins(features), truth)
        flips = chosen.astype(np.float64) - truth
        slope = np.append(features.T @ flips, flips.sum())
        return float(weights @ weights) / 2 + violation, weights + slope

    # At zero every labelling ties, and no direction is a descent.
    start = np.append(features[truth].mean(axis=0) - features[~truth].mean(axis=0), 0)
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    return Hyperplane(found.x)


def most_violating(margins: Floats, truth: Flags) -> tuple[Flags, float]:
    """The labelling whose loss plus score most exceeds the true labelling's score, and by what.

    The loss is 1 - F1, times twice the positives so that an error costs about 1, as in an
    ordinary SVM. With a given number of positives and of negatives chosen, the best of each are.
    The total is concave in the number of negatives, so bisection finds it.
    """
    order = np.argsort(-margins, kind="stable")
    positives, negatives = order[truth[order]], order[~truth[order]]
    gains, costs = (np.append(0, margins[each].cumsum()) for each in (positives, negatives))
    right = np.arange(len(gains))

    def total(wrong: Floats) -> Floats:
        f1 = 2 * right / (right + wrong + len(positives))
        return np.asarray(2 * len(positives) * (1 - f1) + gains + costs[wrong.astype(np.intp)])

    low, high = np.zeros(len(right)), np.full(len(right), float(len(negatives)))
    while (low < high).any():
        middle = (low + high) // 2
        rises = total(np.minimum(middle + 1, high)) > total(middle)
        low, high = np.where(rises, middle + 1, low), np.where(rises, high, middle)
    totals = total(low)
    best = int(totals.argmax())
    chosen = np.zeros(len(truth), dtype=bool)
    chosen[positives[:best]] = chosen[negatives[: int(low[best])]] = True
    return chosen, float(totals[best] - gains[-1])

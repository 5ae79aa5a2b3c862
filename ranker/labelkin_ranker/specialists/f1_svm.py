"""The SVM whose loss is 1 - F1 of the whole training set (Joachims 2005, algorithm 2)."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.sparse import csr_array

from labelkin_ranker.evaluation.label_sets import Floats
from labelkin_ranker.specialists.decisions import best_threshold
from labelkin_ranker.specialists.filters import Hyperplane
from labelkin_ranker.specialists.rules import Flags

_MOST_PLANES = 120
_TOLERANCE = 0.02


def fit_f1_svm(features: csr_array, truth: Flags) -> Hyperplane:
    """By cutting planes: each round adds the most violated labelling, and solves for all so far."""
    features = features.astype(np.float64)
    by_term = features.T.tocsr()
    # The first plane is the true labelling, which has no loss.
    planes, losses = np.zeros((_MOST_PLANES + 1, features.shape[1] + 1)), np.zeros(_MOST_PLANES + 1)
    gram = np.zeros((len(planes), len(planes)))
    weights = best = np.zeros(planes.shape[1])
    least = np.inf
    for count in range(2, len(planes) + 1):
        chosen, violation = most_violating(Hyperplane(weights).margins(features), truth)
        if (objective := weights @ weights / 2 + violation) < least:
            least, best = objective, weights
        flips: Floats = truth - chosen.astype(np.float64)
        plane = planes[count - 1] = np.append(by_term @ flips, flips.sum())
        losses[count - 1] = violation + plane @ weights
        gram[count - 1, :count] = gram[:count, count - 1] = planes[:count] @ plane
        shares = _mixture(gram[:count, :count], losses[:count])
        weights = shares @ planes[:count]
        if least - (shares @ losses[:count] - weights @ weights / 2) <= _TOLERANCE * least:
            break
    if least > (1 - _TOLERANCE) * 2 * truth.sum():
        # The classes overlap so much that no hyperplane's bound on the loss beats that of zero
        # weights. The class means still give a direction, and the best F1 along it a bias.
        direction = features[truth].mean(axis=0) - features[~truth].mean(axis=0)
        best = np.append(direction, -best_threshold(features @ direction, truth))
    return Hyperplane(best)


def _mixture(gram: Floats, losses: Floats) -> Floats:
    """The dual problem, as non-negative least squares that holds the sum near 1 by a penalty."""
    stiffness = 1000 * (losses.max() + 1)
    ridge = 1e-10 * (stiffness + gram.max()) * np.eye(len(gram))
    root = cholesky(gram + stiffness + ridge)
    target = solve_triangular(root, losses + stiffness, trans="T")
    return np.asarray(nnls(root, target, maxiter=50 * len(gram))[0])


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

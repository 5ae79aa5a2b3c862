"""The points of the precision-recall curve and of the calibration curve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelkin_ranker.evaluation.metrics import Outcome, Tally

_POINTS = 200


class CurvePoint(NamedTuple):
    """Micro recall and precision when every label with at least this score is taken."""

    threshold: float
    recall: float
    precision: float


class CalibrationBin(NamedTuple):
    """Suggestions of about one probability: their mean score, and the share that is right."""

    suggestions: int
    expected: float
    found: float


def precision_recall(outcomes: Sequence[Outcome], *, by_rank: bool = False) -> list[CurvePoint]:
    """From the strictest threshold down, thinned to points that are evenly spaced in recall.

    `by_rank` is for scores that do not compare between documents: the threshold is then minus
    the number of labels that each document gets.
    """
    hits = np.array([label in each.true for each in outcomes for label in each.ranked])
    if not hits.any():
        return []
    scores = np.concatenate(
        [-1.0 - np.arange(len(each.ranked)) if by_rank else each.scores for each in outcomes]
    )
    order = np.argsort(-scores, kind="stable")
    scores, right = scores[order], hits[order].cumsum()
    ends = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
    kept = ends[np.unique(right[ends].searchsorted(np.linspace(1, right[-1], _POINTS)))]
    true = sum(len(each.true) for each in outcomes)
    return [
        CurvePoint(float(scores[end]), float(right[end] / true), float(right[end] / (end + 1)))
        for end in kept
    ]


def calibration(tally: Tally) -> list[CalibrationBin]:
    """The tenths of probability that hold a suggestion; none if the scores are something else."""
    bins = tally.calibration(tally.once).T.tolist() if tally.is_probable else []
    return [CalibrationBin(int(n), expected / n, found / n) for n, expected, found in bins if n]

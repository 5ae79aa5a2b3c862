"""Precision, recall and F of chosen label sets against the true ones (Lu 2015, section 2.3)."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Scores:
    """F1 weighs precision and recall alike; F2 weighs recall four times as much."""

    precision: float
    recall: float
    f1: float
    f2: float

    @classmethod
    def of_counts(cls, right: float, chosen: float, true: float) -> Self:
        return cls(*map(float, score_columns(*np.array([[right], [chosen], [true]]))[:, 0]))


def ratio(part: Floats, whole: Floats, if_empty: float = 0) -> Floats:
    shares = np.full(np.shape(part), if_empty, dtype=np.float64)
    np.divide(part, whole, out=shares, where=whole > 0)
    return shares


def score_columns(
    right: Floats, chosen: Floats, true: Floats, unpredicted_precision: float = 0
) -> Floats:
    """The fields of `Scores`, shape (4, n), from n counts of right, chosen and true labels."""
    return np.stack(
        [
            ratio(right, chosen, unpredicted_precision),
            ratio(right, true),
            ratio(2 * right, true + chosen),
            ratio(5 * right, 4 * true + chosen),
        ]
    )


class SetTally:
    """Each document's true and chosen labels, laid out so that any average is a few sums.

    `weights` says how often each document counts, which is how the bootstrap resamples.
    """

    def __init__(
        self,
        true: Sequence[Set[str]],
        chosen: Sequence[Set[str]],
        unpredicted_precision: float = 0,
    ) -> None:
        right = [own & picked for own, picked in zip(true, chosen, strict=True)]
        self.labels = sorted(set[str]().union(*true, *chosen))
        column = {label: position for position, label in enumerate(self.labels)}
        kinds = (right, chosen, true)
        self._sizes = np.array([[len(each) for each in sets] for sets in kinds], dtype=np.intp)
        self._columns = [
            np.array([column[label] for each in sets for label in each], dtype=np.intp)
            for sets in kinds
        ]
        self._by_document = score_columns(*self._sizes.astype(np.float64))
        self._unpredicted_precision = unpredicted_precision

    def example(self, weights: Floats) -> Scores:
        """The mean over documents."""
        return Scores(*map(float, self._by_document @ weights / max(weights.sum(), 1)))

    def micro(self, weights: Floats) -> Scores:
        """Every decision counts alike, so frequent labels weigh most."""
        return Scores.of_counts(*self._sizes @ weights)

    def macro(self, weights: Floats) -> Scores:
        """The mean over the labels that are true or chosen at least once."""
        return macro_average(self.label_counts(weights), self._unpredicted_precision)

    def label_counts(self, weights: Floats) -> Floats:
        """How often each of `labels` is right, chosen and true: shape (3, labels)."""
        counts = [
            np.bincount(columns, np.repeat(weights, sizes), len(self.labels))
            for columns, sizes in zip(self._columns, self._sizes, strict=True)
        ]
        return np.array(counts, dtype=np.float64)


def macro_average(counts: Floats, unpredicted_precision: float = 0) -> Scores:
    """The mean of the labels' own scores, from counts as `SetTally.label_counts` gives them."""
    right, chosen, true = counts[:, counts.any(axis=0)]
    by_label = score_columns(right, chosen, true, unpredicted_precision)
    return Scores(*map(float, by_label.sum(axis=1) / max(len(right), 1)))

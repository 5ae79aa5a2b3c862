"""The measures of a ranking, and of the labels that a cutoff takes from it."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from labelkin_indexer.errors import InputError
from labelkin_ranker.evaluation.label_sets import Floats, Scores, SetTally, ratio
from labelkin_ranker.suggestions import Suggestion

Ancestors = Callable[[str], Iterable[str]]

CALIBRATION_BINS = 10
_RANKS = (1, 3, 5, 8, 10, 15, 20, 25, 50, 100)  # Papers on ICD coding report 5, 8 and 15.


@dataclass(frozen=True, slots=True)
class Outcome:
    """One document: its true labels, its candidates best first, and those that were selected."""

    true: frozenset[str]
    ranked: Sequence[str]
    scores: Sequence[float]
    selected: frozenset[str]

    @classmethod
    def of(cls, true: Iterable[str], suggestions: Sequence[Suggestion]) -> Self:
        return cls(
            frozenset(true),
            [each.id for each in suggestions],
            array("d", [each.score for each in suggestions]),
            frozenset(each.id for each in suggestions if each.selected),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Averages:
    """`hierarchical` is the micro average after each label brings in its ancestors."""

    example: Scores
    micro: Scores
    macro: Scores
    hierarchical: Scores | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Metrics:
    """`map`, `ndcg`, `calibration_error` and `at_limit` are over each document's best `limit`.

    `candidate_recall` is the share of all true labels that were ranked at all.
    `calibration_error` is None where the scores are not probabilities.
    """

    documents: int
    limit: int
    map: float
    ndcg: float
    candidate_recall: float
    calibration_error: float | None
    precision_at: Mapping[int, float]
    recall_at: Mapping[int, float]
    at_cutoff: Averages
    at_limit: Averages

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "precision_at": {str(k): value for k, value in self.precision_at.items()},
            "recall_at": {str(k): value for k, value in self.recall_at.items()},
        }


class Tally:
    """Outcomes as arrays, from which any metric follows for any weighting of the documents.

    Every document counts, also one with no suggestion. `unpredicted_precision` is what the
    macro average takes as the precision of a label that was never chosen.
    """

    def __init__(
        self,
        outcomes: Iterable[Outcome],
        *,
        limit: int = 25,
        ancestors: Ancestors | None = None,
        unpredicted_precision: float = 0,
    ) -> None:
        if limit < 1:
            raise InputError(f"the limit must be 1 or more, not {limit}")
        self.outcomes = list(outcomes)
        self.limit = limit
        self.unpredicted_precision = unpredicted_precision
        self.once = np.ones(len(self.outcomes))
        self._lineage = ancestors and cache(lambda label: frozenset((label, *ancestors(label))))
        self._sets: dict[tuple[str, bool], SetTally] = {}
        self._true = np.array([len(each.true) for each in self.outcomes], dtype=np.float64)
        width = min(limit, max((len(each.ranked) for each in self.outcomes), default=0))
        self.hits = np.zeros((len(self.outcomes), width))
        self.scores = np.full(self.hits.shape, np.nan)
        for row, outcome in enumerate(self.outcomes):
            best, scores = outcome.ranked[:width], outcome.scores[:width]
            self.hits[row, : len(best)] = [label in outcome.true for label in best]
            self.scores[row, : len(scores)] = scores

    def metrics(self) -> Metrics:
        ranks = [k for k in _RANKS if k < self.limit] + [self.limit]
        return Metrics(
            documents=len(self.outcomes),
            limit=self.limit,
            map=self.measure("map")(self.once),
            ndcg=self.measure("ndcg")(self.once),
            candidate_recall=self.measure("candidate_recall")(self.once),
            calibration_error=self._calibration_error(self.once) if self.is_probable else None,
            precision_at={k: self.measure(f"precision_at.{k}")(self.once) for k in ranks},
            recall_at={k: self.measure(f"recall_at.{k}")(self.once) for k in ranks},
            at_cutoff=self._averages("at_cutoff"),
            at_limit=self._averages("at_limit"),
        )

    def measure(self, metric: str) -> Callable[[Floats], float]:
        """A metric as a function of how often each document counts.

        A metric is named by its path in `Metrics`: `map`, `recall_at.10`, `at_cutoff.micro.f1`.
        """
        match metric.split("."):
            case ["map"]:
                precisions = self.hits.cumsum(axis=1) / np.arange(1, self.hits.shape[1] + 1)
                return _mean(ratio((precisions * self.hits).sum(axis=1), self._true))
            case ["ndcg"]:
                return _mean(self._ndcg())
            case ["candidate_recall"]:
                found = np.array([len(o.true.intersection(o.ranked)) for o in self.outcomes])
                return lambda weights: float(found @ weights / max(self._true @ weights, 1))
            case ["calibration_error"] if self.is_probable:
                return self._calibration_error
            case ["precision_at", k] if k.isdecimal() and 1 <= int(k) <= self.limit:
                return _mean(self.hits[:, : int(k)].sum(axis=1) / int(k))
            case ["recall_at", k] if k.isdecimal() and 1 <= int(k) <= self.limit:
                return _mean(ratio(self.hits[:, : int(k)].sum(axis=1), self._true))
            case ["at_cutoff" | "at_limit" as where, name, score] if (
                average := self._average(where, name)
            ) and score in (each.name for each in fields(Scores)):
                return lambda weights: float(getattr(average(weights), score))
        raise InputError(f"{metric!r} is no metric here; try map, ndcg or at_cutoff.micro.f1")

    def sets(self, where: str = "at_cutoff", *, with_ancestors: bool = False) -> SetTally:
        """The true labels against those chosen `at_cutoff` or `at_limit`."""
        if (where, with_ancestors) not in self._sets:
            true = [each.true for each in self.outcomes]
            chosen = [
                each.selected if where == "at_cutoff" else frozenset(each.ranked[: self.limit])
                for each in self.outcomes
            ]
            if with_ancestors and (lineage := self._lineage):
                true = [own.union(*map(lineage, own)) for own in true]
                chosen = [own.union(*map(lineage, own)) for own in chosen]
            self._sets[where, with_ancestors] = SetTally(true, chosen, self.unpredicted_precision)
        return self._sets[where, with_ancestors]

    @cached_property
    def is_probable(self) -> bool:
        """Whether every label has a score that could be a probability."""
        labels = sum(min(len(each.ranked), self.limit) for each in self.outcomes)
        return 0 < labels == int(((self.scores >= 0) & (self.scores <= 1)).sum())

    def calibration(self, weights: Floats) -> Floats:
        """For each tenth of probability: its suggestions, their summed scores and their hits."""
        rows, bins, values = self._binned
        return np.array([np.bincount(bins, weights[rows] * v, CALIBRATION_BINS) for v in values])

    @cached_property
    def _binned(self) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        scored = ~np.isnan(self.scores)
        scores = self.scores[scored]
        bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
        return scored.nonzero()[0], bins, np.stack([np.ones(len(bins)), scores, self.hits[scored]])

    def _calibration_error(self, weights: Floats) -> float:
        counts, expected, found = self.calibration(weights)
        return float(np.abs(expected - found).sum() / max(counts.sum(), 1))

    def _ndcg(self) -> Floats:
        ideal_hits = np.minimum(self._true, self.limit).astype(np.intp)
        width = self.hits.shape[1]
        discounts = 1 / np.log2(np.arange(max(width, ideal_hits.max(initial=0))) + 2)
        return ratio(self.hits @ discounts[:width], np.append(0, discounts.cumsum())[ideal_hits])

    def _average(self, where: str, name: str) -> Callable[[Floats], Scores] | None:
        if name == "hierarchical":
            return self.sets(where, with_ancestors=True).micro if self._lineage else None
        sets = self.sets(where)
        return {"example": sets.example, "micro": sets.micro, "macro": sets.macro}.get(name)

    def _averages(self, where: str) -> Averages:
        sets, hierarchical = self.sets(where), self._average(where, "hierarchical")
        return Averages(
            example=sets.example(self.once),
            micro=sets.micro(self.once),
            macro=sets.macro(self.once),
            hierarchical=hierarchical(self.once) if hierarchical else None,
        )


def _mean(by_document: Floats) -> Callable[[Floats], float]:
    return lambda weights: float(by_document @ weights / max(weights.sum(), 1))


def summarise(
    outcomes: Iterable[Outcome],
    *,
    limit: int = 25,
    ancestors: Ancestors | None = None,
    unpredicted_precision: float = 0,
) -> Metrics:
    """Every metric at once. With a vocabulary's `ancestors`, the hierarchical ones too."""
    return Tally(
        outcomes, limit=limit, ancestors=ancestors, unpredicted_precision=unpredicted_precision
    ).metrics()

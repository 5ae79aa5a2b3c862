"""How far a metric would move on another sample of documents (Efron and Tibshirani 1993)."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from labelkin_indexer.errors import InputError
from labelkin_ranker.evaluation.label_sets import Floats
from labelkin_ranker.evaluation.metrics import Tally

RESAMPLES = 1000
_TAILS = (0.025, 0.975)


@dataclass(frozen=True, slots=True)
class Interval:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """Two systems on the same documents. `difference` is first less second; `p` is two-sided."""

    metric: str
    first: float
    second: float
    difference: Interval
    p: float

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def interval(tally: Tally, metric: str, *, resamples: int = RESAMPLES, seed: int = 0) -> Interval:
    """The interval of a metric, named as `Tally.measure` takes it: `at_limit.micro.recall`."""
    measure = tally.measure(metric)
    value = measure(tally.once)
    errors = _errors(measure, len(tally.outcomes), resamples, seed)
    low, high = np.clip(value + np.quantile(errors, _TAILS), 0, 1)
    return Interval(value, float(low), float(high))


def compare(
    first: Tally, second: Tally, metric: str, *, resamples: int = RESAMPLES, seed: int = 0
) -> Comparison:
    """The paired bootstrap: both systems are scored on each resample of their documents."""
    if [each.true for each in first.outcomes] != [each.true for each in second.outcomes]:
        raise InputError("a paired comparison needs the same documents, in the same order")
    one, other = first.measure(metric), second.measure(metric)
    gap = one(first.once) - other(first.once)
    errors = _errors(lambda each: one(each) - other(each), len(first.outcomes), resamples, seed)
    low, high = gap + np.quantile(errors, _TAILS)
    return Comparison(
        metric=metric,
        first=one(first.once),
        second=other(first.once),
        difference=Interval(gap, float(low), float(high)),
        p=float((1 + np.count_nonzero(np.abs(errors) >= abs(gap))) / (1 + resamples)),
    )


def _errors(
    measure: Callable[[Floats], float], documents: int, resamples: int, seed: int
) -> Floats:
    """The measure on each resample, less its mean over them.

    A resample lacks a third of the documents and many of the rare labels, which shifts a macro
    average. Centring keeps the spread and drops that shift.
    """
    chance = np.random.default_rng(seed)
    draws = (chance.integers(max(documents, 1), size=documents) for _ in range(resamples))
    values = np.array([measure(np.bincount(d, minlength=documents).astype(float)) for d in draws])
    return np.asarray(values - values.mean())

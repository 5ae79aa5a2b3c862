"""A linear ranker whose weights are given. Only the scores' calibration is learned."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

import numpy as np

from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Arrays
from labelkin_ranker.learners import Examples
from labelkin_ranker.learners.weighted_sum import WeightedSum, calibrated


@dataclass(frozen=True, kw_only=True)
class FixedWeights(WeightedSum):
    """`weights` has a number for each feature that the learner sees, by source and then by name."""

    weights: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        dict(_flattened(self.weights))

    def fit(self, examples: Examples, seed: int) -> Arrays:
        weights = dict(_flattened(self.weights))
        if missing := [name for name in examples.names if name not in weights]:
            raise InputError(
                f"learner.weights has no weight for {missing[0]}; give it one, "
                "or leave it out of options.features"
            )
        return calibrated(np.array([weights[name] for name in examples.names]), examples)


def _flattened(table: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, float]]:
    if isinstance(table, Mapping):
        for key, value in table.items():
            yield from _flattened(value, (*path, key))
    elif path and isinstance(table, int | float) and isfinite(table):
        yield ".".join(path), float(table)
    else:
        where, wanted = ".".join(("learner.weights", *path)), "a number" if path else "a table"
        raise InputError(f"{where} must be {wanted}, not {table!r}")

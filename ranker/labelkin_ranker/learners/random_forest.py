"""A random forest of regression trees on whether a candidate is true (Breiman 2001)."""

from dataclasses import dataclass, replace

import numpy as np

from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.learners import Examples
from labelkin_ranker.learners.boosted_trees import grow_trees
from labelkin_ranker.learners.calibration import calibration_line
from labelkin_ranker.learners.trees import Trees

_BAG_SHARE = 0.632  # The distinct part of a bootstrap sample; LightGBM draws without replacement.
_EDGE = 1e-3


@dataclass(frozen=True, kw_only=True)
class RandomForest:
    """Each split chooses among a `feature_share` of the features."""

    trees: int = 100
    leaves: int = 100
    feature_share: float = 0.5

    def __post_init__(self) -> None:
        if self.trees < 1 or not 2 <= self.leaves <= 131_072 or not 0 < self.feature_share <= 1:
            raise InputError(
                "a random forest needs trees >= 1, 2 <= leaves <= 131072 and 0 < feature_share <= 1"
            )

    def fit(self, examples: Examples, seed: int) -> Arrays:
        parameters = {
            "boosting": "rf",
            "objective": "regression",
            "num_leaves": self.leaves,
            "min_data_in_leaf": int(np.clip(examples.is_true.sum() // 40, 2, 50)),
            "feature_fraction_bynode": self.feature_share,
            "bagging_fraction": _BAG_SHARE,
            "bagging_freq": 1,
        }
        # A forest cannot start from an earlier pass's scores, so they enter at the calibration.
        unaided = replace(examples, priors=np.zeros_like(examples.priors))
        trees = grow_trees(parameters, self.trees, unaided, seed)
        line = calibration_line(_votes(trees, examples.values), examples)
        return trees._asdict() | {"line": line}

    def log_odds(self, learned: Arrays, values: Array, starts: Array) -> Array:
        slope, intercept = learned["line"]
        log_odds: Array = slope * _votes(Trees.load(learned), values) + intercept
        return log_odds

    def contributions(self, learned: Arrays, values: Array, starts: Array) -> Array:
        trees = Trees.load(learned)
        contributions: Array = trees.contributions(values) / (len(trees.starts) - 1)
        return contributions


def _votes(trees: Trees, values: Array) -> Array:
    """The mean of the trees' leaves, as log odds."""
    shares = np.clip(trees.sums(values) / (len(trees.starts) - 1), 0, 1)
    log_odds: Array = np.log((shares + _EDGE) / (1 - shares + _EDGE))
    return log_odds

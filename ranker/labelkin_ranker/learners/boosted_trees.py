"""Gradient-boosted trees with the binary objective, so that scores are probabilities."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from labelkin_indexer.errors import LabelkinError
from labelkin_ranker.arrays import Array, Arrays, thread_count
from labelkin_ranker.learners import Examples
from labelkin_ranker.learners.trees import Trees
from labelkin_ranker.limits import require_counts, require_positive, require_shares


@dataclass(frozen=True, kw_only=True)
class BoostedTrees:
    """A corpus that is too small for `leaves` leaves gets fewer."""

    trees: int = 200
    leaves: int = 40
    learning_rate: float = 0.055
    feature_share: float = 0.4

    def __post_init__(self) -> None:
        require_counts(self, "trees", "leaves")
        require_positive(self, "learning_rate", "feature_share")
        require_shares(self, "feature_share")

    def fit(self, examples: Examples, seed: int) -> Arrays:
        positives = int(examples.is_true.sum())
        parameters = {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "num_leaves": int(np.clip(positives // 300, 7, max(self.leaves, 2))),
            "min_data_in_leaf": int(np.clip(positives // 40, 2, 100)),
            "feature_fraction": self.feature_share,
            "lambda_l2": float(np.clip(positives / 200, 1, 30)),
            "max_delta_step": 3,
        }
        return grow_trees(parameters, self.trees, examples, seed)._asdict()

    def log_odds(self, learned: Arrays, values: Array, starts: Array) -> Array:
        return Trees.load(learned).sums(values)

    def contributions(self, learned: Arrays, values: Array, starts: Array) -> Array:
        return Trees.load(learned).contributions(values)


def grow_trees(parameters: dict[str, Any], count: int, examples: Examples, seed: int) -> Trees:
    # OpenMP's threads spin while they wait, which on a busy machine triples the CPU time.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        import lightgbm
    except OSError as error:
        raise LabelkinError(
            f"LightGBM cannot load ({error}); install OpenMP: libgomp1 on Linux, libomp on macOS"
        ) from error

    parameters = parameters | {
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "use_missing": False,
        "max_bin": 63,
        "bin_construct_sample_cnt": 50_000,
        "feature_pre_filter": False,
        "num_threads": thread_count(),
        "verbose": -1,
    }
    priors = examples.priors if examples.priors.any() else None
    data = lightgbm.Dataset(
        examples.values.T,
        examples.is_true,
        weight=examples.weights,
        init_score=priors,
        params=parameters,
    )
    return Trees.parse(lightgbm.train(parameters, data, count).model_to_string())

import lightgbm
import numpy as np
import pytest

from labelkin_ranker.learners.trees import Trees


@pytest.fixture(scope="module")
def values():
    values = np.random.default_rng(0).standard_normal((4, 1300), np.float32)
    values[2] = values[2].round()
    values[3] = 0
    return values


def boosted(values, truth):
    parameters = {"objective": "binary", "verbose": -1, "num_threads": 1, "use_missing": False}
    return lightgbm.train(parameters, lightgbm.Dataset(values.T, truth), 20)


def test_sums_are_lightgbms_own_raw_scores(values):
    booster = boosted(values, values[0] * values[1] + values[2] > 0.3)
    sums = Trees.parse(booster.model_to_string()).sums(values)
    assert np.allclose(sums, booster.predict(values.T, raw_score=True), atol=1e-4)


def test_contributions_add_up_to_the_distance_from_the_average_candidate(values):
    trees = Trees.parse(boosted(values, values[0] + values[2] > 0).model_to_string())
    contributions, sums = trees.contributions(values), trees.sums(values)
    assert np.allclose(contributions.sum(axis=0), sums - sums.mean(), atol=1e-3)
    assert not contributions[3].any()


def test_a_tree_that_cannot_split_gives_everyone_the_same(values):
    booster = boosted(values, np.ones(values.shape[1]))
    assert np.ptp(Trees.parse(booster.model_to_string()).sums(values)) == 0

from dataclasses import replace

import numpy as np
import pytest

from labelkin_ranker.learners.random_forest import RandomForest


@pytest.fixture
def crossed(examples_of):
    """True nine times in ten where exactly one of two features is high, and else once in ten."""
    chance = np.random.default_rng(0)
    values = chance.random((3, 200, 30))
    chances = np.where((values[0] > 0.3) ^ (values[1] > 0.6), 0.9, 0.1)
    return *examples_of(values, chance.random(chances.shape) < chances), chances.ravel()


@pytest.mark.parametrize("prior", [0, -3])
def test_it_learns_probabilities_that_no_weighted_sum_could(crossed, prior):
    examples, starts, chances = crossed
    examples, forest = replace(examples, priors=examples.priors + prior), RandomForest(trees=30)
    log_odds = prior + forest.log_odds(forest.fit(examples, 0), examples.values, starts)
    assert np.abs(1 / (1 + np.exp(-log_odds)) - chances).mean() < 0.06


def test_noise_gets_little_of_the_credit(crossed):
    (examples, starts, _), forest = crossed, RandomForest(trees=30)
    moved = forest.contributions(forest.fit(examples, 0), examples.values, starts)
    first, second, noise = np.abs(moved).mean(axis=1)
    assert noise < min(first, second) / 4

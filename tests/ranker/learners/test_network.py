from dataclasses import replace

import numpy as np
import pytest

from labelkin_ranker.learners.network import Network


@pytest.fixture
def case(examples_of):
    """The first two features give the true log odds; the third is noise."""
    chance = np.random.default_rng(0)
    values = chance.standard_normal((3, 400, 50))
    odds = 2 * values[0] - values[1] - 2
    examples, starts = examples_of(values, chance.random(odds.shape) < 1 / (1 + np.exp(-odds)))
    return examples, starts, 1 / (1 + np.exp(-odds.ravel()))


def error(learned, case):
    examples, starts, truth = case
    odds = Network().log_odds(learned, examples.values, starts)
    return np.abs(1 / (1 + np.exp(-odds)) - truth).mean()


def test_it_recovers_the_true_probabilities(case):
    assert error(Network().fit(case[0], seed=0), case) < 0.02


def test_false_candidates_that_stand_for_several_leave_the_probabilities_as_they_were(case):
    examples = case[0]
    kept = examples.is_true | (np.arange(len(examples.is_true)) % 4 == 0)
    is_true = examples.is_true[kept]
    fewer = replace(
        examples,
        values=examples.values[:, kept],
        is_true=is_true,
        priors=examples.priors[kept],
        weights=np.where(is_true, 1, 4).astype(np.float32),
    )
    assert error(Network().fit(fewer, seed=0), case) < 0.03


def test_contributions_follow_each_features_effect(case):
    examples, starts, _ = case
    learned = Network().fit(examples, seed=0)
    first, second, noise = Network().contributions(learned, examples.values, starts)
    assert np.corrcoef(first, examples.values[0])[0, 1] > 0.9
    assert np.corrcoef(second, examples.values[1])[0, 1] < -0.9
    assert np.abs(noise).mean() < np.abs(second).mean() / 4

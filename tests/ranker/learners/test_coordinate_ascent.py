import numpy as np
import pytest

from labelkin_ranker.arrays import starts_of
from labelkin_ranker.learners.coordinate_ascent import CoordinateAscent, lists_of, maps_along
from labelkin_ranker.learners.weighted_sum import over_maxima


def sorted_map(scores, is_true, true_counts, depth):
    """By sorting, one document to a row."""
    total = 0
    for own, truth, count in zip(scores, is_true, true_counts, strict=True):
        hits = truth[np.argsort(-own, kind="stable")][:depth]
        total += (hits * hits.cumsum() / np.arange(1, len(hits) + 1)).sum() / count
    return total / len(true_counts)


def planted(seed=0):
    """The truth follows 3 × feature 0 less feature 1. Feature 2 is noise, and 3 never fires."""
    chance = np.random.default_rng(seed)
    values = chance.random((4, 60, 30))
    values[3] = 0
    values[:3] /= values[:3].max(axis=2, keepdims=True)
    merit = 3 * values[0] - values[1]
    return values, merit >= np.sort(merit, axis=1)[:, [-5]]


def test_counting_ranks_gives_the_map_that_sorting_does_even_with_ties():
    chance = np.random.default_rng(0)
    starts = starts_of([12, 1, 0, 40, 3, 25])
    scores, feature = chance.integers(0, 4, (2, starts[-1])).astype(np.float32)
    is_true, true_counts = chance.random(starts[-1]) < 0.3, np.array([9, 1, 2, 20, 3, 14])
    steps = np.array([0, 0.5, -1], np.float32)
    found = maps_along(scores, feature, steps, lists_of(starts, is_true, true_counts), 10)
    truths = np.split(is_true, starts[1:-1])
    expected = [
        sorted_map(np.split(scores + step * feature, starts[1:-1]), truths, true_counts, 10)
        for step in steps
    ]
    assert found == pytest.approx(expected)


def test_each_feature_is_divided_by_its_maximum_within_the_document():
    values = np.array([[1, 4, 10, 5, 0], [0, 0, -2, 1, 3]], np.float32)
    expected = [[0.25, 1, 1, 0.5, 0], [0, 0, -1, 0.5, 1]]
    assert over_maxima(values, np.array([0, 2, 2, 4, 5, 5])).tolist() == expected
    assert over_maxima(np.empty((2, 0), np.float32), np.array([0, 0])).shape == (2, 0)


def test_it_recovers_planted_weights_whatever_each_documents_scale(examples_of):
    values, is_true = planted()
    scales = np.random.default_rng(1).uniform(0.1, 50, (4, 60, 1))
    learned = CoordinateAscent().fit(examples_of(values * scales, is_true)[0], 0)
    assert learned["weights"] == pytest.approx([0.75, -0.25, 0, 0], abs=0.03)
    assert learned["weights"][3] == 0


def test_restarts_escape_where_one_climb_sticks(examples_of):
    gains = []
    for seed in range(5):
        chance = np.random.default_rng(seed)
        is_true = np.tile(np.arange(20) >= 17, (15, 1))
        examples, starts = examples_of(chance.random((5, 15, 20)), is_true)
        maps = []
        for learner in CoordinateAscent(restarts=0), CoordinateAscent(restarts=8):
            scores = learner.log_odds(learner.fit(examples, 0), examples.values, starts)
            maps.append(sorted_map(scores.reshape(15, 20), is_true, [3] * 15, 25))
        gains.append(maps[1] - maps[0])
    assert min(gains) >= 0
    assert max(gains) > 0.01


def test_its_scores_are_calibrated_probabilities(examples_of):
    chance = np.random.default_rng(0)
    values = chance.random((1, 300, 40))
    values[:, :, 0] = 1
    chances = 1 / (1 + np.exp(4 - 6 * values[0]))
    examples, starts = examples_of(values, chance.random(chances.shape) < chances)
    learner = CoordinateAscent(max_documents=50)
    log_odds = learner.log_odds(learner.fit(examples, 0), examples.values, starts)
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(chances.ravel(), abs=0.02)


def test_the_same_seed_gives_the_same_weights(examples_of):
    examples, _ = examples_of(*planted())
    first, second = (CoordinateAscent().fit(examples, 7)["weights"] for _ in range(2))
    assert first.tolist() == second.tolist()

import numpy as np
import pytest

from labelkin_ranker.specialists.decisions import best_threshold, fit_weights, verdict


def test_the_weights_recover_what_a_signal_adds_to_the_systems_odds():
    chance = np.random.default_rng(0)
    odds, useful, useless = chance.normal(size=(3, 20_000))
    truth = chance.random(20_000) < 1 / (1 + np.exp(-odds - 1.5 * useful))
    weights = fit_weights(np.column_stack([100 * useful, useless]), odds, truth)
    assert weights * [100, 1] == pytest.approx([1.5, 0], abs=0.07)


def test_a_gain_of_one_document_is_no_win_but_a_steady_one_is():
    truth, rows = np.arange(400) < 100, np.arange(400)
    kept, reason = verdict(rows < 50, rows < 51, truth, 0)
    assert not kept
    assert "could be chance" in reason
    assert verdict(rows < 50, rows < 60, truth, 0)[0]
    assert not verdict(rows < 60, rows < 50, truth, 0)[0]


def test_the_learned_threshold_lies_in_the_gap_below_the_best_f1():
    scores = np.array([0.9, 0.8, 0.7, 0.5, 0.4, 0.3, 0.2, 0.1])
    truth = np.array([1, 0, 1, 0, 0, 0, 0, 1], dtype=bool)
    assert best_threshold(scores, truth) == pytest.approx(0.6)

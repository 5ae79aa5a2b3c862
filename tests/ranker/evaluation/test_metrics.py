import json
import math

import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from labelkin_indexer.errors import InputError
from labelkin_ranker.evaluation.metrics import Outcome, Tally, summarise


def outcome(true, ranked, selected="", scores=()):
    return Outcome(frozenset(true), list(ranked), scores, frozenset(selected))


@pytest.fixture(scope="module")
def sample():
    """Truth and scores for 80 documents and 12 labels, and the same as outcomes."""
    chance = np.random.default_rng(3)
    scores = chance.random((80, 12)) ** 2
    scores[:, 11] *= 0.4  # Never selected.
    truth = chance.random(scores.shape) < scores
    truth[~truth.any(axis=1), 0] = True
    names = np.array(list("abcdefghijkl"))
    outcomes = [
        outcome(names[true], names[np.argsort(-row)], names[row > 0.6], np.sort(row)[::-1])
        for true, row in zip(truth, scores, strict=True)
    ]
    return truth, scores, outcomes


@pytest.mark.parametrize(
    ("ours", "theirs"), [("example", "samples"), ("micro", "micro"), ("macro", "macro")]
)
def test_each_average_equals_scikit_learns(sample, ours, theirs):
    truth, scores, outcomes = sample
    metrics = summarise(outcomes, limit=4)
    best_four = scores >= np.sort(scores, axis=1)[:, [-4]]
    for averages, chosen in [(metrics.at_cutoff, scores > 0.6), (metrics.at_limit, best_four)]:
        options = {"average": theirs, "zero_division": 0}
        precision, recall, f1, _ = reference.precision_recall_fscore_support(
            truth, chosen, **options
        )
        f2 = reference.fbeta_score(truth, chosen, beta=2, **options)
        got = getattr(averages, ours)
        assert (got.precision, got.recall, got.f1, got.f2) == pytest.approx(
            (precision, recall, f1, f2)
        )


def test_a_label_that_was_never_chosen_can_count_as_precise(sample):
    truth, scores, outcomes = sample
    expected = reference.precision_score(truth, scores > 0.6, average="macro", zero_division=1)
    lenient = summarise(outcomes, unpredicted_precision=1).at_cutoff.macro.precision
    assert lenient == pytest.approx(expected)
    assert lenient - summarise(outcomes).at_cutoff.macro.precision == pytest.approx(1 / 12)


def test_map_and_ndcg_equal_scikit_learns(sample):
    truth, scores, outcomes = sample
    assert summarise(outcomes).map == pytest.approx(
        reference.average_precision_score(truth, scores, average="samples")
    )
    assert summarise(outcomes, limit=3).ndcg == pytest.approx(
        reference.ndcg_score(truth, scores, k=3)
    )


def test_calibration_error_is_the_weighted_gap_of_scikit_learns_curve(sample):
    truth, scores, outcomes = sample
    found, expected = calibration_curve(truth.ravel(), scores.ravel(), n_bins=10)
    sizes, _ = np.histogram(scores, bins=10, range=(0, 1))
    gap = np.average(np.abs(found - expected), weights=sizes)
    assert summarise(outcomes).calibration_error == pytest.approx(gap)


def test_scores_that_are_no_probabilities_have_no_calibration_error():
    assert summarise([outcome("a", "ab", scores=[900, 20])]).calibration_error is None
    assert summarise([outcome("a", "ab")]).calibration_error is None


def test_a_worked_ranking():
    metrics = summarise([outcome("abcd", "axbyzc")], limit=5)
    assert metrics.map == pytest.approx((1 / 1 + 2 / 3) / 4)
    assert metrics.ndcg == pytest.approx(1.5 / (1 + 1 / math.log2(3) + 0.5 + 1 / math.log2(5)))
    assert metrics.precision_at == pytest.approx({1: 1, 3: 2 / 3, 5: 2 / 5})
    assert metrics.recall_at == pytest.approx({1: 1 / 4, 3: 2 / 4, 5: 2 / 4})
    assert metrics.candidate_recall == 3 / 4


def test_a_document_with_no_suggestion_counts_as_zero():
    metrics = summarise([outcome("a", "a", "a"), outcome("b", "")])
    assert (metrics.map, metrics.ndcg, metrics.at_cutoff.example.precision) == (0.5, 0.5, 0.5)


def test_a_sibling_earns_its_shared_ancestors_in_the_hierarchical_scores():
    ancestors = {"a": "pr", "b": "pr", "c": "r"}.__getitem__
    averages = summarise([outcome("a", "bc", "bc")], ancestors=ancestors).at_cutoff
    assert averages.micro.f1 == 0
    assert (averages.hierarchical.precision, averages.hierarchical.recall) == (2 / 4, 2 / 3)


def test_no_documents_give_zeros_that_are_valid_json():
    record = json.loads(json.dumps(summarise([]).to_json(), allow_nan=False))
    assert (record["documents"], record["map"], record["at_cutoff"]["macro"]["f1"]) == (0, 0, 0)


@pytest.mark.parametrize(
    "metric",
    [
        "map",
        "ndcg",
        "candidate_recall",
        "calibration_error",
        "recall_at.3",
        "at_cutoff.macro.f1",
        "at_cutoff.example.f2",
        "at_limit.micro.recall",
    ],
)
def test_a_weight_is_the_same_as_repeating_the_document(sample, metric):
    outcomes = sample[2][:6]
    weights = np.array([3.0, 0, 1, 0, 2, 0])
    repeated = Tally([outcomes[i] for i in (0, 0, 0, 2, 4, 4)], limit=5)
    assert Tally(outcomes, limit=5).measure(metric)(weights) == pytest.approx(
        repeated.measure(metric)(np.ones(6))
    )


@pytest.mark.parametrize("metric", ["auc", "recall_at.26", "at_cutoff.hierarchical.f1"])
def test_a_metric_that_cannot_be_had_is_refused(metric):
    with pytest.raises(InputError, match="is no metric"):
        Tally([outcome("a", "a")]).measure(metric)

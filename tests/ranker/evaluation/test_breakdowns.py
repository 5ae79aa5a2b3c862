import pytest

from labelkin import Label, Vocabulary
from labelkin_ranker.evaluation import breakdowns, curves
from labelkin_ranker.evaluation.metrics import Outcome, Tally

HORMONES, THYROID, THYROXINE = "D006728", "D013963", "D013974"
HUMANS, GOITER = "D006801", "D006042"
MESH = Vocabulary(
    [
        Label(HORMONES, "Hormones", tree_numbers=("D06",)),
        Label(THYROID, "Thyroid Hormones", tree_numbers=("D06.9",)),
        Label(THYROXINE, "Thyroxine", tree_numbers=("D06.9.8", "D12")),
        Label(HUMANS, "Humans", tree_numbers=("B01",)),
        Label(GOITER, "Goiter", tree_numbers=("C19", "G07")),
    ]
)
FREQUENCIES = {HORMONES: 4, THYROID: 1, THYROXINE: 2, HUMANS: 5, GOITER: 0}


def tally_of(*pairs, **options):
    outcomes = (Outcome(frozenset(t), chosen, (), frozenset(chosen)) for t, chosen in pairs)
    return Tally(outcomes, **options)


@pytest.fixture
def tally():
    return tally_of(
        ([THYROXINE, HUMANS], [HORMONES, HUMANS]),
        ([HUMANS, GOITER], [HORMONES, HUMANS]),
        ([HORMONES, THYROID], [HORMONES, THYROXINE]),
    )


@pytest.fixture
def labels(tally):
    return breakdowns.by_label(tally, MESH, FREQUENCIES.get)


def test_labels_come_with_their_counts_and_the_most_errors_first(labels):
    rows = [(e.name, e.true_positives, e.false_positives, e.false_negatives) for e in labels]
    assert rows[:2] == [("Hormones", 1, 2, 0), ("Thyroxine", 0, 1, 1)]
    assert rows[-1] == ("Humans", 2, 0, 0)
    assert (labels[0].scores.precision, labels[0].scores.f1) == pytest.approx((1 / 3, 0.5))


def test_a_false_positive_is_too_broad_only_if_a_descendant_is_true(labels):
    assert {each.name: each.too_broad for each in labels if each.too_broad} == {"Hormones": 1}
    assert labels[0].descendants == 2


def test_frequency_bins_round_the_logarithm_as_the_paper_does(labels):
    groups = breakdowns.by_frequency(labels, 0)
    assert [(g.key, g.name, g.labels, g.occurrences) for g in groups] == [
        ("(none)", "0", 1, 1),
        ("0", "1", 1, 1),
        ("1", "2–4", 2, 2),
        ("2", "5–12", 1, 2),
    ]
    assert (groups[2].macro.precision, groups[2].micro.precision) == pytest.approx((1 / 6, 1 / 4))


def test_check_tags_stand_apart_and_a_label_counts_once_in_each_of_its_trees(labels):
    groups = breakdowns.by_tree(labels, MESH, 0)
    assert {group.key: group.labels for group in groups} == {"C": 1, "CT": 1, "D": 3, "G": 1}


def test_other_vocabularies_are_grouped_by_their_topmost_labels():
    codes = Vocabulary(
        [
            Label("I", "Circulatory"),
            Label("I21", "Infarction", parents=("I",)),
            Label("I21.9", "Infarction, unspecified", parents=("I21",)),
            Label("X", "Loose"),
        ]
    )
    labels = breakdowns.by_label(tally_of((["I21.9", "X", "?"], ["I21"])), codes, len)
    groups = breakdowns.by_tree(labels, codes, 0)
    assert [(group.name, group.labels) for group in groups] == [
        ("In no tree", 2),
        ("Circulatory", 2),
    ]


def test_documents_are_grouped_by_each_of_their_values(tally):
    groups = breakdowns.by_value(tally, [["10", "9"], ["10"], []])
    assert [(g.value, g.documents, g.map) for g in groups] == [
        ("9", 1, 0.25),
        ("10", 2, 0.25),
        ("(none)", 1, 0.5),
    ]


def test_the_curve_takes_tied_scores_together_and_counts_labels_that_were_never_ranked():
    outcomes = [
        Outcome(frozenset("ac"), "axc", [0.9, 0.5, 0.2], frozenset()),
        Outcome(frozenset("bz"), "by", [0.5, 0.1], frozenset()),
    ]
    assert curves.precision_recall(outcomes) == [
        (0.9, 1 / 4, 1),
        (0.5, 2 / 4, 2 / 3),
        (0.2, 3 / 4, 3 / 4),
    ]
    assert curves.precision_recall(outcomes, by_rank=True) == [(-1, 2 / 4, 1), (-3, 3 / 4, 3 / 5)]


def test_calibration_leaves_out_empty_bins():
    tally = Tally([Outcome(frozenset("a"), "abc", [1.0, 0.9, 0.25], frozenset())])
    assert curves.calibration(tally) == [(1, 0.25, 0), (2, 0.95, 0.5)]

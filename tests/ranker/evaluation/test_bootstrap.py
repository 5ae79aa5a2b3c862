import math

import pytest

from labelkin_indexer.errors import InputError
from labelkin_ranker.evaluation.bootstrap import compare, interval
from labelkin_ranker.evaluation.metrics import Outcome, Tally


def system(right, *, documents=400, label=lambda number: "a"):
    """Finds the one true label of the documents in `right`, and nothing for the rest."""
    found = [[label(n)] if n in right else [] for n in range(documents)]
    return Tally(Outcome(frozenset([label(n)]), f, (), frozenset(f)) for n, f in enumerate(found))


def test_the_interval_of_a_share_is_the_binomial_one():
    got = interval(system(range(120)), "map")
    half_width = 1.96 * math.sqrt(0.3 * 0.7 / 400)
    assert got.value == pytest.approx(0.3)
    assert (got.low, got.high) == pytest.approx((0.3 - half_width, 0.3 + half_width), abs=0.005)


def test_a_macro_interval_holds_its_value_though_resamples_lose_rare_labels():
    tally = system(range(200), label=lambda n: f"common{n % 20}" if n < 200 else f"rare{n}")
    got = interval(tally, "at_cutoff.macro.f1")
    assert got.low < got.value == pytest.approx(20 / 220)
    assert got.value < got.high


def test_pairing_shows_a_steady_gain_that_overlapping_intervals_hide():
    better, worse = system(range(212)), system(range(200))
    assert interval(better, "map").low < interval(worse, "map").high
    comparison = compare(better, worse, "map")
    assert comparison.difference.value == pytest.approx(0.03)
    assert comparison.difference.low > 0
    assert comparison.p < 0.01


def test_a_gain_within_the_noise_is_not_significant():
    comparison = compare(system(range(210)), system(range(200, 400)), "map")
    z = 10 / math.sqrt(390)  # They disagree on 390 documents, 200 to 190.
    assert comparison.p == pytest.approx(math.erfc(z / math.sqrt(2)), abs=0.06)
    assert comparison.difference.low < 0 < comparison.difference.high


def test_a_system_does_not_differ_from_itself():
    assert compare(system(range(9)), system(range(9)), "at_cutoff.micro.f1").p == 1


def test_systems_on_different_documents_are_not_compared():
    with pytest.raises(InputError, match="same documents"):
        compare(system([0], documents=3), system([0], documents=4), "map")

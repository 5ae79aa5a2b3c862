import numpy as np
import pytest

from labelkin_indexer.analysis import analyzer_for
from labelkin_ranker.specialists.algorithms import ALGORITHMS
from labelkin_ranker.specialists.filter_choice import FilterCases, Method
from labelkin_ranker.specialists.rules import Rule
from labelkin_ranker.specialists.specialist import Specialist, from_arrays, to_arrays
from labelkin_ranker.specialists.terms import TermTable
from tests.support import corpus

DOCUMENTS = corpus.documents(80)
TABLE = TermTable.of(DOCUMENTS, analyzer_for("en"))


def specialist(trained, weights):
    rules = [Rule(("murin",), (), '"murine"')]
    return Specialist(
        label="a/b*",
        rules=rules,
        rules_filter=trained,
        system_filter=trained,
        weights=np.array(weights, dtype=float),
        threshold=0.4,
    )


def test_every_kind_of_filter_survives_storage_without_pickle(tmp_path):
    truth = np.array(["D051379" in each.labels for each in DOCUMENTS])
    cases = FilterCases(TABLE.presence, truth, TABLE.terms, 0)
    originals = [
        specialist(cases.fit(Method(name, False, False)), [1] * 5) for name in ALGORITHMS
    ] * 2
    stored = {}
    for name, array in to_arrays(originals).items():
        np.save(tmp_path / name, array, allow_pickle=False)
        stored[name] = np.load(tmp_path / f"{name}.npy", mmap_mode="r", allow_pickle=False)
    scores = np.full(80, 0.3)
    for original, restored in zip(originals, from_arrays(stored), strict=True):
        expected = original.revised(TABLE, scores, truth)
        assert restored.revised(TABLE, scores, truth).tolist() == expected.tolist()
        assert restored.remarks(TABLE) == original.remarks(TABLE)


def test_a_rule_moves_the_odds_by_its_weight_and_nothing_else_moves():
    revised = specialist(None, [0, 0, np.log(4), 0, 0]).revised(
        TABLE, np.full(80, 0.2), np.zeros(80, bool)
    )
    assert revised == pytest.approx([0.5 if "murine" in d.text.lower() else 0.2 for d in DOCUMENTS])

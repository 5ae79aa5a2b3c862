import pytest

from labelkin import Label, NotFoundError, Vocabulary
from labelkin.labels import Completer, described, look_up
from tests.support import corpus

CODES = Vocabulary(
    [
        Label("E11", "Type 2 diabetes mellitus", assignable=False),
        Label("E11.9", "Type 2 diabetes mellitus without complications", parents=("E11",)),
        Label("E11.65", "Type 2 diabetes mellitus with hyperglycemia", parents=("E11",)),
        Label("M35.0", "Sjögren syndrome"),
    ],
    system="icd10cm",
)


def completed(vocabulary, typed, frequencies=None, limit=10):
    completer = Completer(vocabulary)
    completer.rank_by(lambda label_id: (frequencies or {}).get(label_id, 0))
    return [(each.label.id, each.synonym) for each in completer.complete(typed, limit)]


@pytest.mark.parametrize("typed", ["myoc", "MYOCARDIAL INF", "infarction myo", " d009203 "])
def test_a_name_is_completed_in_any_case_and_word_order(typed):
    assert completed(Vocabulary(corpus.LABELS), typed) == [("D009203", None)]


def test_a_synonym_is_named_only_when_the_name_does_not_match():
    vocabulary = Vocabulary(corpus.LABELS)
    assert completed(vocabulary, "heart att") == [("D009203", "Heart Attack")]
    assert completed(vocabulary, "diab") == [("D003920", None)]


@pytest.mark.parametrize("typed", ["sjogren", "Sjögren", "Sjo\u0308g"])
def test_accents_do_not_count(typed):
    assert completed(CODES, typed) == [("M35.0", None)]


@pytest.mark.parametrize("typed", ["E11.6", "e116"])
def test_a_code_is_completed_with_or_without_its_dot(typed):
    assert completed(CODES, typed) == [("E11.65", None)]


def test_an_exact_match_comes_first_and_then_the_most_used():
    frequencies = {"E11.9": 5, "E11.65": 50}
    for typed in ("type 2 diabetes mellitus", "e11"):
        assert [id_ for id_, _ in completed(CODES, typed, frequencies)] == [
            "E11",
            "E11.65",
            "E11.9",
        ]
    assert completed(CODES, "diab", frequencies, limit=1) == [("E11.65", None)]


@pytest.mark.parametrize("typed", ["", "  ", "*", "zebra", "diabetes zebra"])
def test_nothing_fits(typed):
    assert completed(CODES, typed) == []
    assert completed(Vocabulary(), typed) == []


def test_an_unknown_label_is_not_found():
    assert look_up(CODES, "e119").id == "E11.9"
    with pytest.raises(NotFoundError, match="'Z99'"):
        look_up(CODES, "Z99")


def test_the_path_from_the_top_ends_at_a_cycle():
    vocabulary = Vocabulary(
        [
            Label("a", "Ethics", parents=("b",)),
            Label("b", "Morals", parents=("a",)),
            Label("c", "Bioethics", parents=("a",)),
        ]
    )
    assert [step["id"] for step in described(vocabulary, vocabulary["c"])["path"]] == ["b", "a"]

import json
from dataclasses import replace

import pytest

from labelkin import Collection, Document, InputError, NotFoundError, Vocabulary
from tests.support.corpus import LABELS, documents

TEXT = "Aspirin after a heart attack: coronary stent outcome in hospital patients."
INFARCTION, ASPIRIN, HUMANS, MALARIA = "D009203", "D001241", "D006801", "D008288"


def ids(suggestions):
    return [suggestion.id for suggestion in suggestions]


def test_the_cutoff_selects_and_a_limit_gives_the_best_selected_or_not(toy):
    assert set(ids(toy.suggest(TEXT))) == {INFARCTION, ASPIRIN, HUMANS}
    best = toy.suggest(TEXT, limit=5)
    assert [each.selected for each in best] == [True, True, True, False, False]
    assert [each.score for each in best] == sorted((each.score for each in best), reverse=True)
    assert len(toy.suggest(TEXT, threshold=0)) > 5


def test_unseen_documents_get_their_labels(toy):
    unseen = documents(40, seed=5, prefix="new")
    answers = list(toy.suggest_many(unseen))
    assert [answer.id for answer in answers] == [document.id for document in unseen]
    assert sum({*ids(a.labels)} == {*d.labels} for a, d in zip(answers, unseen, strict=True)) >= 38


def test_a_documents_answer_depends_neither_on_its_batch_nor_on_its_labels(toy):
    unseen = documents(10, seed=5, prefix="new")
    together = list(toy.suggest_many([Document(id="empty"), *unseen], limit=6))
    assert together[0].labels == ()
    for document, answer in zip(unseen, together[1:], strict=True):
        [alone] = toy.suggest_many([replace(document, labels=())], limit=6)
        assert ids(alone.labels) == ids(answer.labels)
        assert [s.score for s in alone.labels] == pytest.approx(
            [s.score for s in answer.labels], abs=1e-4
        )


@pytest.mark.parametrize("text", ["the of and", "?!", "qqqq zzzz", "\x00\ud800", "7" * 5000])
def test_a_text_with_nothing_known_in_it_selects_nothing(toy, text):
    assert toy.suggest(text, explain=True) == []


def test_evidence_points_into_the_original_text(toy):
    title, text = "İİ Ünïcode: HEART  ATTACKS", "Stent. No acetylsalicylic acid for the patients."
    found = {s.id: s.evidence for s in toy.suggest(text, title=title, limit=9, explain=True)}
    [attack], [acid] = found[INFARCTION].mentions, found[ASPIRIN].mentions
    assert (attack.field, title[attack.start : attack.end]) == ("title", "HEART  ATTACKS")
    assert (attack.phrase, attack.marks) == ("Heart Attack", ())
    assert (text[acid.start : acid.end], acid.marks) == ("acetylsalicylic acid", ("negated",))

    stored = {document.id: document for document in toy.export()}
    assert len(found[INFARCTION].neighbours) == 3
    for neighbour in found[INFARCTION].neighbours:
        assert INFARCTION in stored[neighbour.id].labels
        assert neighbour.title == stored[neighbour.id].title
    assert "stent" in found[INFARCTION].words
    assert sum(map(abs, found[INFARCTION].shares.values())) == pytest.approx(1, abs=0.01)
    assert found[INFARCTION].shares.keys() <= {*toy.info().model.sources}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "aspirin"}, {ASPIRIN}),
        ({"include": ["Cardiovascular Diseases"]}, set()),
        ({"include": ["Cardiovascular Diseases+"]}, {INFARCTION}),
        ({"include": ["C14", "B"]}, {INFARCTION, HUMANS}),
        ({"exclude": ["D002318+", HUMANS]}, {ASPIRIN}),
    ],
)
def test_labels_are_included_and_excluded_singly_or_by_subtree(toy, options, expected):
    assert set(ids(toy.suggest(TEXT, **options))) == expected


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"include": ["C1"]}, NotFoundError),
        ({"limit": 0}, InputError),
        ({"threshold": 2}, InputError),
        ({"limt": 3}, TypeError),
    ],
)
def test_a_bad_option_is_refused(toy, options, error):
    with pytest.raises(error):
        toy.suggest(TEXT, **options)


def test_prefer_specific_unselects_a_label_whose_descendant_is_selected(toy):
    options = {"threshold": 0, "include": "C14"}
    text = f"Cardiovascular diseases. {TEXT}"
    assert {"D002318", INFARCTION} <= set(ids(toy.suggest(text, **options)))
    assert "D002318" not in ids(toy.suggest(text, prefer_specific=True, **options))


def test_related_labels_are_those_that_keep_the_same_company(toy):
    assert toy.related("heart attack", limit=1)[0].name == "Aspirin"
    assert toy.related(MALARIA) == []
    with pytest.raises(NotFoundError, match="'Gout' is no label"):
        toy.related("Gout")


def test_a_newer_vocabulary_renames_removes_and_adds_without_training(toy):
    model = toy.info().model.id
    newer = [replace(LABELS[0], id="D006073", name="Gout", tree_numbers=("C05",))] + [
        replace(label, name="Cardiac Infarct") if label.id == INFARCTION else label
        for label in LABELS
        if label.id != ASPIRIN
    ]
    with Collection.open("toy") as other:
        other.index(vocabulary=Vocabulary(newer))
    found = {each.id: each for each in toy.suggest(f"{TEXT} Gout.", limit=20, explain=True)}
    assert (found[INFARCTION].name, found[INFARCTION].selected) == ("Cardiac Infarct", True)
    assert ASPIRIN not in found
    assert found["D006073"].evidence.mentions[0].text == "Gout"
    assert ASPIRIN not in ids(toy.related(INFARCTION))
    assert toy.info().model.id == model


def test_the_command_prints_a_table_or_json_lines(toy, run):
    assert "D009203  Myocardial Infarction" in run("suggest", "toy", TEXT).stdout
    explained = run("suggest", "toy", "--explain", stdin=TEXT).stdout
    assert '"heart attack" (text 16-28)' in explained
    line = json.loads(run("suggest", "toy", TEXT, "--limit", 1, "--format", "jsonl").stdout)
    assert line["labels"][0].keys() == {"id", "name", "score", "selected"}


def test_a_terminal_never_gets_a_documents_control_codes(toy, run):
    record = json.dumps(
        {"id": "\x1b]0;x\x07", "title": "[bold]heart\x9b\x1b[2J attack", "text": TEXT}
    )
    for output in ("table", "jsonl"):
        shown = run("suggest", "toy", "--input", "-", "--explain", "--format", output, stdin=record)
        assert not {*"\x1b\x07\x9b"} & {*shown.stdout}

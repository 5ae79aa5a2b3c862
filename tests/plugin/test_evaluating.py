import json
from dataclasses import replace

import pytest

from labelkin import Collection, Document, InputError, LabelkinWarning, NotTrainedError
from tests.support import corpus

pytestmark = pytest.mark.filterwarnings("error::labelkin_indexer.errors.LabelkinWarning")

UNSEEN = corpus.documents(40, seed=1, prefix="new")


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def gold(tmp_path):
    return write_lines(tmp_path / "gold.jsonl", (each.to_json() for each in UNSEEN))


def test_the_figures_are_those_of_what_suggest_selects(toy):
    noisy = [replace(each, labels=(*each.labels[1:], "D008288")) for each in UNSEEN]
    chosen = [{label.id for label in answer.labels} for answer in toy.suggest_many(noisy)]
    right = sum(len(own & set(each.labels)) for own, each in zip(chosen, noisy, strict=True))
    micro = toy.evaluate(noisy).metrics.at_cutoff.micro
    assert micro.precision == pytest.approx(right / sum(map(len, chosen)))
    assert micro.recall == pytest.approx(right / sum(len(each.labels) for each in noisy))
    assert 0.4 < micro.f1 < 0.8


def test_the_json_has_map_on_top_and_labels_only_on_request(toy, run, gold):
    record = json.loads(run("evaluate", "toy", gold, "--format", "json").stdout)
    assert record["map"] > 0.9
    assert (record["documents"], record["limit"], record["caveats"]) == (40, 25, [])
    assert "by_label" not in record
    record = json.loads(run("evaluate", "toy", gold, "--format", "json", "--by", "label").stdout)
    humans = next(label for label in record["by_label"] if label["name"] == "Humans")
    true = sum("D006801" in each.labels for each in UNSEEN)
    assert humans["true_positives"] + humans["false_negatives"] == true


def test_the_table_shows_the_break_downs_that_are_asked_for(toy, run, gold):
    asked = ["--by", "tree", "--by", "frequency", "--by", "children", "--by", "Year"]
    shown = run("evaluate", "toy", gold, "--limit", 10, *asked).stdout
    for part in ("40 documents", "MAP@10", "hierarchical", "Check tags", "By frequency", "By Year"):
        assert part in shown
    assert "too broad" in shown
    assert "By label" not in shown


def test_indexed_documents_are_noticed_by_id_and_by_text(toy):
    first, second = corpus.documents(2)
    leaked = [
        replace(first, text="Rewritten."),
        replace(second, id="copy", title=second.title.upper()),
    ]
    with pytest.warns(LabelkinWarning, match="in the index, by id or by text: 2"):
        assert toy.evaluate([*leaked, *UNSEEN]).counts.in_index == 2


def test_documents_that_the_learner_was_ranked_on_are_noticed(toy, gold):
    toy.train(rank_on=gold)
    with pytest.warns(LabelkinWarning, match="learner was trained on, by id: 5"):
        toy.evaluate(UNSEEN[:5])


def test_documents_without_labels_are_left_out_and_those_without_text_miss_everything(toy):
    odd = [Document(id="a", text="Asthma."), Document(id="b", labels=("Asthma", "Unheard Of"))]
    with pytest.warns(LabelkinWarning) as caught:
        evaluation = toy.evaluate([*odd, *UNSEEN])
    counts = evaluation.counts
    assert (counts.read, counts.without_labels, counts.without_text) == (42, 1, 1)
    assert evaluation.metrics.map == pytest.approx(toy.evaluate(UNSEEN).metrics.map * 40 / 41)
    assert [str(each.message) for each in caught] == list(evaluation.caveats)
    assert "true labels that the vocabulary lacks: 1 (Unheard Of)" in evaluation.caveats


def test_machine_indexed_documents_can_be_left_out(toy):
    mixed = [replace(each, indexing_method="Automated") for each in UNSEEN[:15]] + UNSEEN[15:]
    evaluation = toy.evaluate(mixed, skip_machine_indexed=True)
    assert evaluation.counts.machine_indexed == 15
    assert evaluation.metrics == toy.evaluate(UNSEEN[15:]).metrics
    assert toy.evaluate(mixed).metrics.documents == 40


def test_title_only_scores_what_the_bare_titles_would(toy):
    titles = [Document(id=each.id, title=each.title, labels=each.labels) for each in UNSEEN]
    metrics = toy.evaluate(UNSEEN, title_only=True).metrics
    assert metrics == toy.evaluate(titles).metrics
    assert metrics.map < toy.evaluate(UNSEEN).metrics.map


def test_a_cutoff_takes_the_best_n_or_the_true_count(toy):
    top = toy.evaluate(UNSEEN, cutoff=1).metrics
    assert top.at_cutoff.micro.precision == pytest.approx(top.precision_at[1])
    assert top.at_cutoff.micro.recall < 0.5
    wrong = [replace(each, labels=(*each.labels, "D008288")) for each in UNSEEN]
    micro = toy.evaluate(wrong, cutoff="true-count").metrics.at_cutoff.micro
    assert micro.precision == micro.recall < 0.8


def test_a_label_that_is_never_chosen_can_count_as_precise(toy):
    wrong = [replace(each, labels=(*each.labels, "D008288")) for each in UNSEEN]
    strict, lenient = (toy.evaluate(wrong, unpredicted_precision=value) for value in (0, 1))
    gain = lenient.metrics.at_cutoff.macro.precision - strict.metrics.at_cutoff.macro.precision
    assert gain == pytest.approx(1 / len(strict.by_label))
    assert (lenient.by_label[0].name, lenient.by_label[0].scores.precision) == ("Malaria", 1)


def test_a_break_down_reaches_nested_and_listed_metadata(toy):
    tagged = [
        replace(each, metadata={"site": {"ward": ["a", "b"][: n % 3]}, "tree": "oak"})
        for n, each in enumerate(UNSEEN[:9])
    ]
    fields = toy.evaluate(tagged, by=["site.ward", "metadata.tree"]).by_field
    assert {g.value: g.documents for g in fields["site.ward"]} == {"a": 6, "b": 3, "(none)": 3}
    assert [g.value for g in fields["metadata.tree"]] == ["oak"]


def test_our_own_output_as_a_run_does_not_differ_from_us(toy, run, gold, tmp_path):
    own = tmp_path / "own.jsonl"
    own.write_text(
        run("suggest", "toy", "--input", gold, "--limit", 25, "--format", "jsonl").stdout
    )
    evaluation = toy.evaluate(gold, run=own)
    assert evaluation.run.metrics == evaluation.metrics
    assert {(each.difference.value, each.p) for each in evaluation.comparisons} == {(0, 1)}


def test_a_run_is_scored_on_every_document_and_compared(toy, run, gold, tmp_path):
    half = ({"id": each.id, "labels": each.labels} for each in UNSEEN[:20])
    other = write_lines(tmp_path / "other.jsonl", half)
    result = run("evaluate", "toy", gold, "--run", other, "--format", "json")
    record = json.loads(result.stdout)
    assert (record["run"]["map"], record["run"]["calibration_error"]) == (0.5, None)
    assert record["comparisons"]["map"]["difference"]["value"] == pytest.approx(record["map"] - 0.5)
    assert record["comparisons"]["map"]["p"] < 0.01
    assert "documents that the run lacks, whose labels count as missed by it: 20" in result.stderr
    assert "Averages: other" in run("evaluate", "toy", gold, "--run", other).stdout


def test_a_run_of_other_documents_is_refused(toy, gold, tmp_path):
    other = write_lines(tmp_path / "other.jsonl", [{"id": "77", "labels": []}])
    with pytest.raises(InputError, match="its ids are like '77', theirs like 'new0000'"):
        toy.evaluate(gold, run=other)


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([Document(text="Asthma.")], {}, "no document has labels"),
        ([Document(text="Asthma.", labels=("Asthma",))], {"title_only": True}, "has a title"),
        (UNSEEN, {"by": "yaer"}, "no document has the field 'yaer'.*year"),
        (UNSEEN, {"cutoff": 0}, "1 or more"),
        (UNSEEN, {"limit": 0}, "1 or more"),
        (UNSEEN, {"cutoff": 3, "threshold": 0.5}, "only one"),
        (UNSEEN, {"report": "no/such/folder/report.html"}, "there is no folder"),
    ],
)
def test_what_cannot_be_scored_is_refused(toy, documents, options, message):
    with pytest.raises(InputError, match=message):
        toy.evaluate(documents, **options)


def test_a_report_never_overwrites_an_input(toy, run, gold):
    before = gold.read_bytes()
    assert "overwritten" in run("evaluate", "toy", gold, "--report", gold, status=1).stderr
    assert gold.read_bytes() == before


def test_an_unknown_option_is_a_type_error(toy):
    with pytest.raises(TypeError, match="limt"):
        toy.evaluate(UNSEEN, limt=5)


def test_an_untrained_collection_says_so():
    with Collection.create("new") as collection, pytest.raises(NotTrainedError):
        collection.evaluate(UNSEEN)

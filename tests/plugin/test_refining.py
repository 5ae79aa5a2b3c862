import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from labelkin import BusyError, Collection, InputError, NotFoundError, Vocabulary
from labelkin.folder import CollectionFolder
from tests.support import corpus

HARD, BROAD, HUMANS = "D008288", "D002318", "D006801"


def documents(count, seed=0, prefix="doc"):
    """HARD goes with a fever in half of 120 regions, which takes many documents to learn."""
    chance, made = random.Random(seed), []
    for each in corpus.documents(count, seed=seed, prefix=prefix):
        fever, region = chance.random() < 0.5, chance.randrange(120)
        words = each.text.split()
        for word in ["fever"] * fever + [f"region{region}"]:
            words.insert(chance.randrange(len(words)), word)
        labels = each.labels + (HARD,) * (fever and region < 60)
        if "D006973" in labels and chance.random() < 0.3:
            labels = tuple(BROAD if label == "D006973" else label for label in labels)
        made.append(replace(each, text=" ".join(words), labels=labels))
    return made


UNSEEN = documents(300, seed=1, prefix="new")


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """The collection `hard` before and after refining, and what `refine` answered.

    Most documents come after training, so a specialist has something that the model has not.
    """
    plain, refined = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("refined")
    with Collection.create("hard", home=plain) as collection:
        collection.index(documents(300), vocabulary=Vocabulary(corpus.LABELS))
        collection.train()
        collection.index(documents(1500, seed=2, prefix="late"))
    shutil.copytree(plain / "hard", refined / "hard")
    with Collection.open("hard", home=refined) as collection:
        return plain, refined, collection.refine("malaria", HUMANS)


@pytest.fixture
def plain(homes, home):
    shutil.copytree(homes[0] / "hard", home / "hard")
    with Collection.open("hard") as collection:
        yield collection


@pytest.fixture
def refined(homes, tmp_path):
    shutil.copytree(homes[1], tmp_path / "refined")
    with Collection.open("hard", home=tmp_path / "refined") as collection:
        yield collection


def f1_of(assessment, label):
    return next(each.scores.f1 for each in assessment.by_label if each.id == label)


def test_a_specialist_is_kept_only_where_it_wins(homes):
    hard, easy = homes[2].trials
    assert (hard.name, hard.kept) == ("Malaria", True)
    assert hard.stages["rules"].scores.recall > 0.95
    assert hard.stages["rules_filtered"].scores.precision > hard.stages["rules"].scores.precision
    assert len(hard.stages["rules_filtered"].cross_validation) == 24
    assert (easy.kept, easy.reason) == (False, "its F1 is no higher")
    assert homes[2].choosing_documents == homes[2].judging_documents == 150


def test_suggest_uses_the_specialist_and_it_wins_on_new_documents_too(plain, refined):
    before, after = f1_of(plain.evaluate(UNSEEN), HARD), f1_of(refined.evaluate(UNSEEN), HARD)
    assert after > before + 0.1


def test_other_labels_stay_as_they_were_and_the_order_follows_the_scores(plain, refined):
    for old, new in zip(*(c.suggest_many(UNSEEN, limit=99) for c in (plain, refined)), strict=True):
        assert {e for e in old.labels if e.id != HARD} == {e for e in new.labels if e.id != HARD}
        scores = [each.score for each in new.labels]
        assert 1 >= scores[0] >= scores[-1] >= 0
        assert scores == sorted(scores, reverse=True)


def test_an_explanation_names_the_specialist_and_its_rule(refined):
    found = refined.suggest("Patients with fever, back from region7.", explain=True, limit=99)
    remarks = {each.id: " ".join(each.evidence.remarks) for each in found}
    assert "specialist" in remarks[HARD]
    assert '"fever"' in remarks[HARD]
    assert "specialist" not in remarks[HUMANS]


def test_applying_stored_specialists_needs_no_scikit_learn():
    code = "import sys, labelkin_ranker.specialists; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_refining_another_label_keeps_the_earlier_specialist(refined):
    before = list(refined.suggest_many(UNSEEN[:20]))
    assert refined.refine(HUMANS).model is None
    assert list(refined.suggest_many(UNSEEN[:20])) == before


def test_a_dry_run_prints_table_4_for_the_worst_labels_and_changes_nothing(plain, run):
    before = next(plain.suggest_many(UNSEEN[:1])).model
    shown = run("refine", "hard", "--worst", 3, "--dry-run").stdout
    for part in ("Malaria (D008288)", "hard + filter", "Recall rules + filter", '"fever"', "F2"):
        assert part in shown
    assert "Recall rules, no children" in shown
    assert "Humans" not in shown
    assert next(plain.suggest_many(UNSEEN[:1])).model == before


def test_the_children_analysis_discounts_false_positives_with_a_narrower_label(plain):
    [trial] = plain.refine(BROAD, dry_run=True).trials
    rules, discounted = trial.stages["rules"].scores, trial.stages["no_children"].scores
    assert trial.descendants == 2
    assert trial.too_broad > 0.9 * trial.false_positives
    assert discounted.recall == rules.recall
    assert discounted.precision > 0.8 > 0.5 > rules.precision


def test_another_systems_output_is_filtered_and_the_model_left_alone(plain, run, tmp_path):
    def lines(name, records):
        (tmp_path / name).write_text("".join(json.dumps(each) + "\n" for each in records))
        return tmp_path / name

    # It calls every fever malaria. The last hundred documents come without their labels.
    eager = [{"id": d.id, "labels": [HUMANS] + [HARD] * ("fever" in d.text)} for d in UNSEEN]
    given = [*UNSEEN[:200], *(replace(each, labels=()) for each in UNSEEN[200:])]
    files = {
        "--run": lines("eager.jsonl", eager),
        "--documents": lines("texts.jsonl", (each.to_json() for each in given)),
        "--output": tmp_path / "filtered.jsonl",
    }
    flags = [part for pair in files.items() for part in pair]
    record = json.loads(run("refine", "hard", HARD, *flags, "--format", "json").stdout)
    assert (record["system"], record["model"], record["judging_documents"]) == ("eager", None, 100)
    with pytest.warns(match="not scored"):
        before, after = (
            plain.evaluate(UNSEEN[200:], run=files[k]).run for k in ("--run", "--output")
        )
    assert f1_of(before, HARD) < 0.8
    assert f1_of(after, HARD) > 0.9
    assert f1_of(after, HUMANS) == f1_of(before, HUMANS)


def test_more_documents_can_judge_unless_they_are_indexed(toy):
    given = [
        *corpus.documents(50, seed=3, prefix="new"),
        replace(corpus.documents(1)[0], id="copy"),
    ]
    with pytest.warns(match="in the index already, and so cannot judge: 1"):
        refinement = toy.refine("Asthma", documents=given)
    assert refinement.choosing_documents + refinement.judging_documents == 150 + 50


def test_a_label_with_no_examples_gets_no_specialist(toy):
    [trial] = toy.refine("Malaria").trials
    assert (trial.kept, trial.reason) == (False, "no judging document has the label")


def test_check_tags_are_those_that_training_saw(toy):
    assert [trial.name for trial in toy.refine(check_tags=True).trials] == ["Humans", "Mice"]


def test_mistakes_are_refused(toy, tmp_path):
    with pytest.raises(NotFoundError, match="'Malarkey' is no label"):
        toy.refine("Malarkey")
    with pytest.raises(InputError, match="give --run"):
        toy.refine(HUMANS, output=tmp_path / "out.jsonl")
    (tmp_path / "run.jsonl").write_text('{"id": "elsewhere", "labels": []}')
    with pytest.raises(InputError, match="give them with --documents"):
        toy.refine(HUMANS, run=tmp_path / "run.jsonl")
    (tmp_path / "run.jsonl").write_text('{"id": "doc0001", "labels": []}')
    with pytest.raises(InputError, match="too few labelled documents"):
        toy.refine(HUMANS, run=tmp_path / "run.jsonl")
    with CollectionFolder("toy").lock("train"), pytest.raises(BusyError):
        toy.refine(HUMANS)

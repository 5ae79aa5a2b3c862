import errno
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from labelkin import Collection, Document, InputError, LabelkinWarning, StorageError, Vocabulary
from labelkin.folder import CollectionFolder
from tests.support.corpus import LABELS, documents

TEXT = "Salbutamol inhaler for wheeze in patients with asthma."


def indexed(given, name="new"):
    collection = Collection.create(name)
    collection.index(given, vocabulary=Vocabulary(LABELS))
    return collection


def model_files(home, name):
    models = home / name / "models"
    current = models / (models / "current").read_text().strip()
    return {path.name: path.read_bytes() for path in current.glob("*.npy")}


def test_fifty_documents_train_with_no_option_and_report_held_out_quality(run):
    indexed(documents(50)).close()
    assert "MAP@25" in run("train", "new").stdout
    quality = json.loads(run("info", "new", "--format", "json").stdout)["model"]["held_out"]
    assert quality["documents"] == 50
    assert quality["map"] > 0.9
    assert "Asthma" in run("suggest", "new", TEXT).stdout


def test_held_out_quality_is_poor_when_labels_have_nothing_to_do_with_texts():
    """Sources that had seen these documents would recall them, and score about 1. Chance is near
    0.5, and with only six labels a fold's counts tell the learner a little."""
    texts, labels = documents(80), documents(80, seed=9)
    shuffled = [replace(t, labels=other.labels[:1]) for t, other in zip(texts, labels, strict=True)]
    assert indexed(shuffled).train().held_out.map < 0.7


def test_the_same_seed_gives_the_same_model_in_any_order_of_indexing(home):
    given = documents(40)
    indexed(given, "one").train(seed=3)
    other = indexed(given[::-1], "other")
    other.train(seed=3)
    assert model_files(home, "one") == model_files(home, "other")
    other.train(seed=4)
    assert model_files(home, "one") != model_files(home, "other")


def test_five_documents_with_one_label_are_enough():
    collection = indexed([replace(each, labels=("D006801",)) for each in documents(5)])
    collection.train()
    assert [each.name for each in collection.suggest(documents(1)[0].text)] == ["Humans"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (documents(4), "needs 5 documents"),
        ([replace(each, group="one") for each in documents(9)], "one text or one group"),
    ],
)
def test_too_little_to_learn_from_is_named(given, message):
    with pytest.raises(InputError, match=message):
        indexed(given).train()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (documents(150), "are most of the stored ones"),
        ([replace(d, group="one") for d in documents(9, seed=3, prefix="r")], "two groups"),
    ],
)
def test_documents_that_cannot_teach_the_learner_are_refused(toy, given, message):
    with pytest.raises(InputError, match=message):
        toy.train(rank_on=given)


def test_machine_indexed_documents_alone_train_with_a_warning():
    collection = indexed([replace(each, indexing_method="Automated") for each in documents(10)])
    with pytest.warns(LabelkinWarning, match="machine-indexed"):
        collection.train()


def test_label_sets_without_text_relate_labels(toy):
    toy.index(Document(id=f"visit{n}", labels=("D008288", "D010406")) for n in range(60))
    assert toy.train().history == 60
    assert toy.related("Malaria", limit=1)[0].name == "Penicillins"


def stopped_training(step, then):
    """Trains `toy` in another process, which runs `then` at the start of that step."""
    code = f"""
import os, resource, signal, labelkin
def progress(step, done, total):
    if step == {step!r}:
        {then}
labelkin.Collection.open("toy").train(preset="mti", progress=progress)"""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_a_training_killed_while_it_saves_leaves_the_last_model_answering(toy, home):
    before = toy.suggest(TEXT)
    kill_on_sync = "os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)"
    assert stopped_training("Saving the model", kill_on_sync).returncode == -9
    assert len([*(home / "toy" / "models").glob("2*")]) == 2
    with Collection.open("toy") as reopened:
        assert reopened.suggest(TEXT) == before
        previous, new = reopened.info().model.id, reopened.train(preset="mti").id
    assert {path.name for path in (home / "toy" / "models").glob("2*")} == {previous, new}


def test_a_write_that_the_system_refuses_leaves_the_last_model_answering(toy, home):
    before = toy.suggest(TEXT)
    stopped = stopped_training(
        "Saving the model", "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    )
    assert "StorageError: cannot write to" in stopped.stderr.splitlines()[-1]
    assert len([*(home / "toy" / "models").glob("2*")]) == 1
    with Collection.open("toy") as reopened:
        assert reopened.suggest(TEXT) == before


def test_a_disk_that_fills_at_the_switch_leaves_the_last_model_answering(toy, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = toy.info().model.id
    monkeypatch.setattr("labelkin.models.write_atomically", full)
    with pytest.raises(StorageError, match="No space left"):
        toy.train(preset="mti")
    assert toy.info().model.id == before


def test_a_second_trainer_is_refused_while_suggestions_go_on(toy, run):
    with CollectionFolder("toy").lock("train"):
        assert "another process is running `train`" in run("train", "toy", status=1).stderr
        assert "Asthma" in run("suggest", "toy", TEXT).stdout


def test_an_open_collection_picks_up_a_new_model(toy, run):
    [old] = toy.suggest_many([TEXT])
    new = json.loads(run("train", "toy", "--preset", "mti", "--format", "json").stdout)["id"]
    assert next(toy.suggest_many([TEXT])).model == new != old.model


def test_a_load_that_the_system_refuses_part_way_loses_nothing(toy):
    before, stored = toy.suggest(TEXT), list(toy.export())
    code = """
import resource, labelkin
from tests.support.corpus import documents
def progress(step, done, total):
    if step.startswith("Storing"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))
labelkin.Collection.open("toy").index(documents(900, seed=1), progress=progress)"""
    root = Path(__file__).parents[2]
    stopped = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=root)
    assert "StorageError: cannot use the store" in stopped.stderr.splitlines()[-1]
    assert list(toy.export()) == stored
    assert toy.suggest(TEXT) == before

"""The ordinary commands, with the collection on a cluster."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from labelkin import Collection, Vocabulary
from labelkin.folder import CollectionFolder
from tests.support import corpus
from tests.support import proxy as faults

UNSEEN = corpus.documents(30, seed=2, prefix="unseen")


def scores(collection):
    return {
        (answer.id, label.id): label.score
        for answer in collection.suggest_many(UNSEEN)
        for label in answer.labels
    }


@pytest.mark.parametrize("trained_on", ["embedded", "cluster"])
def test_a_model_trained_on_one_store_serves_on_the_other(
    trained_on, toy, served, cluster_url, unique_name
):
    source, url = (toy, cluster_url) if trained_on == "embedded" else (served, None)
    with Collection.create(unique_name, url=url) as target:
        target.index(source.export(), vocabulary=source.vocabulary)
        with (
            closing(CollectionFolder(source.name)) as old,
            closing(CollectionFolder(target.name)) as new,
        ):
            model_id = old.models.current_id()
            shutil.copytree(old.path / "models", new.path / "models")
            new.store.put_label_vectors(model_id, old.store.label_vectors(model_id))
        assert len(scores(source)) >= 2 * len(UNSEEN)
        assert scores(target) == pytest.approx(scores(source), abs=0.01)
        assert [each.id for each in target.related("Asthma", limit=3)] == [
            each.id for each in source.related("Asthma", limit=3)
        ]


def test_each_model_keeps_to_its_own_label_index_through_kills_and_retraining(
    proxy, cluster, unique_name, theirs
):
    def label_indices():
        prefix = f"labelkin-{unique_name}-labels-"
        return {index.removeprefix(prefix) for index in cluster.get(f"/{prefix}*/_alias").json()}

    collection = Collection.create(unique_name, url=proxy.url)
    collection.index(corpus.documents(60), vocabulary=Vocabulary(corpus.LABELS))
    first = collection.train().id
    before = scores(collection)
    theirs.put({"a": {"text": "Asthma"}})
    collection.annotate(index=theirs.name)

    reached = threading.Event()
    proxy.inject("_bulk", lambda *_: reached.set())
    with subprocess.Popen([sys.executable, "-m", "labelkin", "train", unique_name]) as process:
        assert reached.wait(180)
        process.kill()
    proxy.heal()
    assert len(label_indices()) == 2
    with Collection.open(unique_name) as reopened:
        assert scores(reopened) == before

    second = collection.train(seed=1).id
    assert label_indices() == {first, second}
    assert collection.annotate(index=theirs.name).annotated == 1
    assert theirs.sources()["a"]["suggested_labels"]["model"] == second
    collection.delete()
    assert cluster.get(f"/*{unique_name}*/_alias").json().keys() == {theirs.name}


@pytest.fixture
def big_file(tmp_path):
    records = ({"id": f"{n:04}", "text": f"w{n}", "labels": ["L"]} for n in range(2500))
    (tmp_path / "big.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "big.jsonl"


def test_index_outlasts_a_restart_that_meets_one_of_its_reads(run, proxy, unique_name, big_file):
    proxy.inject("_mget", faults.restart(3), skip=6)
    run("index", unique_name, big_file, "--url", proxy.url)
    assert len(run("export", unique_name).stdout.splitlines()) == 2500


@pytest.mark.parametrize("dies_at", ["_mget", "_bulk"])
def test_index_names_every_id_that_a_dead_server_did_not_get(
    run, proxy, unique_name, big_file, monkeypatch, tmp_path, dies_at
):
    monkeypatch.setenv("LABELKIN_RETRY_SECONDS", "0.1")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def store_one_chunk(request, forward):
        proxy.inject(dies_at, lambda *_: proxy.inject("/", faults.drop_request), times=1)
        return forward(request)

    proxy.inject("_bulk", store_one_chunk, times=1)
    message = run("index", unique_name, big_file, "--url", proxy.url, status=1).stderr
    proxy.heal()
    named = Path(re.search(r"listed in (\S+)\)", message)[1]).read_text().split()
    with closing(CollectionFolder(unique_name)) as folder:
        stored = list(folder.store.get([f"{n:04}" for n in range(2500)]))
    assert stored
    assert sorted(stored + named) == [f"{n:04}" for n in range(2500)]
    assert "2,500 documents" in run("index", unique_name, big_file).stdout


def test_partial_neighbours_give_an_error_and_no_suggestion(served, proxy, run, monkeypatch):
    monkeypatch.setenv("LABELKIN_RETRY_SECONDS", "0.1")
    proxy.inject("_msearch", faults.failed_shard)
    result = run("suggest", served.name, "Asthma in mice", status=1)
    assert (result.stdout, "only in part" in result.stderr) == ("", True)

"""Annif's API, as its own client and its own `http` backend use it. Both stay on loopback."""

import os
import subprocess
from datetime import UTC, datetime

import pytest
from annif_client import AnnifClient

from labelkin import Collection
from tests.support import corpus
from tests.support.service_fixtures import HEART_ATTACK

MESH = "http://id.nlm.nih.gov/mesh/"
SUGGEST = "/v1/projects/toy/suggest"
EXPECTED = {f"{MESH}D009203", f"{MESH}D001241", f"{MESH}D006801"}


@pytest.fixture
def annif(toy, listen, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return AnnifClient(api_base=f"{listen()}/v1/")


def test_the_client_lists_projects(annif):
    assert annif.api_info.keys() == {"title", "version"}
    [project] = annif.projects
    assert project == annif.get_project("toy")
    assert datetime.fromisoformat(project.pop("modification_time")) < datetime.now(UTC)
    assert project == {
        "project_id": "toy",
        "name": "toy",
        "language": "en",
        "backend": {"backend_id": "labelkin"},
        "vocab": {"vocab_id": "toy", "languages": ["en"], "size": 15, "loaded": True},
        "vocab_language": "en",
        "is_trained": True,
    }
    with pytest.raises(ValueError, match="no collection named 'other'"):
        annif.get_project("other")
    with pytest.raises(ValueError, match="no such endpoint"):
        annif.detect_language("text", ["en"])


def test_the_client_gets_suggestions(annif):
    results = annif.suggest("toy", HEART_ATTACK, limit=4)
    assert len(results) == 4
    assert {result["uri"] for result in results[:3]} == EXPECTED
    assert all(corpus.NAMES[result["notation"]] == result["label"] for result in results)
    assert annif.suggest("toy", HEART_ATTACK, threshold=0.5) == results[:3]
    assert annif.suggest("toy", HEART_ATTACK, limit=0) == annif.suggest("toy", "") == []


def test_the_client_gets_a_batch(annif):
    documents = [{"document_id": "x", "text": HEART_ATTACK}, {"text": "asthma inhaler"}]
    first, second = annif.suggest_batch("toy", documents, limit=3)
    assert (first["document_id"], second["document_id"]) == ("x", None)
    assert {result["uri"] for result in first["results"]} == EXPECTED


def test_the_client_teaches(annif, toy):
    lesson = {"text": "Quartan fever", "subjects": [{"uri": f"{MESH}D008288", "label": "Malaria"}]}
    assert annif.learn("toy", [lesson]).status_code == 204
    assert [each.labels for each in toy.export() if each.text == "Quartan fever"] == [("D008288",)]


def test_the_client_can_carry_the_token_in_its_url(toy, listen, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    url = listen(token="sesame").replace("//", "//annif:sesame@")
    assert AnnifClient(api_base=f"{url}/v1/").suggest("toy", HEART_ATTACK)


def test_one_unknown_subject_stores_nothing(service, toy):
    lessons = [{"text": "Fever", "subjects": [{"uri": uri}]} for uri in (f"{MESH}D008288", "x:y")]
    answer = service.post("/v1/projects/toy/learn", json=lessons)
    assert (answer.status_code, "document 2" in answer.json()["detail"]) == (400, True)
    assert len(list(toy.export())) == 150


def test_a_title_counts_and_unknown_fields_do_not(shared_service):
    form = {"text": "A study.", "metadata_title": HEART_ATTACK, "project": "x", "limit": 3}
    assert {
        each["uri"] for each in shared_service.post(SUGGEST, data=form).json()["results"]
    } == EXPECTED


def test_a_form_may_hold_a_long_text(shared_service):
    assert shared_service.post(SUGGEST, data={"text": "asthma " + "é" * 400_000}).status_code == 200


@pytest.mark.parametrize(
    ("path", "form", "status"),
    [
        (SUGGEST, {"limit": 1}, 400),
        (SUGGEST, {"text": "a", "limit": -1}, 400),
        (SUGGEST, {"text": "a", "threshold": "nan"}, 400),
        (SUGGEST, {"text": "a", "language": "fi"}, 400),
        ("/v1/projects/other/suggest", {"text": "a"}, 404),
        ("/v1/projects/untrained/suggest", {"text": "a"}, 503),
    ],
)
def test_errors_are_problems(service, path, form, status):
    Collection.create("untrained").close()
    answer = service.post(path, data=form)
    assert (answer.status_code, answer.json()["status"]) == (status, status)
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json().keys() == {"type", "title", "status", "detail"}


@pytest.mark.skipif(
    not os.environ.get("LABELKIN_TEST_ANNIF"), reason="set LABELKIN_TEST_ANNIF to an `annif`"
)
def test_annif_itself_uses_us_as_its_http_backend(annif, tmp_path):
    (tmp_path / "projects.cfg").write_text(
        "[remote]\nname=Remote\nlanguage=en\nbackend=http\nvocab=mesh\n"
        f"endpoint={annif.api_base}projects/toy/suggest\n"
    )
    subjects = "".join(f"<{MESH}{label.id}>\t{label.name}\n" for label in corpus.LABELS)
    (tmp_path / "mesh.tsv").write_text(subjects)

    def run(*arguments, text=None):
        command = [os.environ["LABELKIN_TEST_ANNIF"], *arguments]
        done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("load-vocab", "mesh", "mesh.tsv", "--language", "en")
    lines = run("suggest", "remote", "--limit", "3", text=HEART_ATTACK).splitlines()
    assert {line.split("\t")[0].strip("<>") for line in lines} == EXPECTED
    assert "True" in run("show-project", "remote").partition("Trained:")[2].splitlines()[0]

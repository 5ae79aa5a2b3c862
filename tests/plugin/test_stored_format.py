"""`stored/format-1.zip` is a collection as the first release wrote it, with what it suggested.

Every later release must pass these tests with that file as it is. Never make it again.
"""

import json
import shutil
from pathlib import Path

import pytest

from labelkin import Collection, StorageError

ARCHIVE = Path(__file__).parents[1] / "stored" / "format-1.zip"


@pytest.fixture
def folder(home):
    shutil.unpack_archive(ARCHIVE, home)
    return home / "old"


def model_file(folder, name):
    return folder / "models" / (folder / "models" / "current").read_text().strip() / name


def test_it_opens_whole_and_suggests_as_it_did(folder, home):
    expected = json.loads((home / "expected.json").read_text())
    with Collection.open("old") as old:
        assert [document.to_json() for document in old.export()] == expected["documents"]
        assert old.vocabulary["D009203"].synonyms == ("Heart Attack",)
        assert [each.id for each in old.related("Asthma", limit=3)] == expected["related"]
        for text, labels in expected["suggestions"].items():
            found = {each.id: each for each in old.suggest(text, limit=20)}
            assert {each.id for each in found.values() if each.selected} == {
                label for label, selected, _ in labels if selected
            }
            for label, _, score in labels:
                assert found[label].score == pytest.approx(score, abs=2e-3)


def test_it_can_be_trained_again(folder):
    with Collection.open("old") as old:
        assert old.train(preset="mti").documents == 41


@pytest.mark.parametrize("name", ["learner.means.npy", "manifest.json"])
@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"4", b"5", 1)),
    ],
)
def test_a_damaged_model_file_is_named(folder, name, damage):
    damage(model_file(folder, name))
    with (
        Collection.open("old") as old,
        pytest.raises(StorageError, match=f"{name} is missing or damaged"),
    ):
        old.suggest("asthma")


def test_training_again_mends_a_damaged_model(folder):
    model_file(folder, "manifest.json").write_text("{")
    with Collection.open("old") as old:
        old.train(preset="mti")
        assert old.suggest("asthma wheeze", limit=1)[0].name == "Asthma"


@pytest.mark.parametrize("part", ["collection", "model"])
def test_a_newer_format_is_refused(folder, run, part):
    path = (
        folder / "collection.json" if part == "collection" else model_file(folder, "manifest.json")
    )
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2, "novelty": True}))
    assert (
        "written by a newer labelkin, in format 2"
        in run("suggest", "old", "asthma", status=1).stderr
    )

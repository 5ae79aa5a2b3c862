import json
import subprocess
import sys
from importlib.metadata import version

import pytest

import labelkin
from labelkin import Collection
from labelkin.cli import main


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "labelkin", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "rich", "tantivy", "lxml", "fastapi"}


def test_suggesting_imports_no_training_library(toy):
    code = (
        "import sys, labelkin; labelkin.Collection.open('toy').suggest('ill'); print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tantivy" in imported
    assert not {*imported} & {"sklearn", "lightgbm", "lxml"}


def test_the_version_is_the_distributions(run):
    assert run("--version").stdout == f"labelkin {version('labelkin')}\n"


@pytest.mark.parametrize("name", main.list_commands(None))
def test_each_command_has_help_and_a_twin_in_python(run, name):
    assert f" {name} [OPTIONS]" in run(name, "--help").stdout
    assert name in ("convert", "serve") or callable(getattr(Collection, name))


@pytest.mark.parametrize("name", labelkin.__all__)
def test_each_public_name_can_be_imported(name):
    assert getattr(labelkin, name).__name__ == name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["suggest", "tyo", "asthma"], "no collection is named 'tyo'; there is blank, toy"),
        (["suggest", "blank", "asthma"], "run `labelkin train blank`"),
        (["suggest", "toy", " "], "the text is empty"),
        (["suggest", "toy", "--input", "missing.jsonl"], "missing.jsonl"),
        (["suggest", "toy", "heart \udcff attack"], "the text is not UTF-8"),
        (["train", "blank"], "there are 0; index more"),
        (["train", "toy", "--preset", "best"], "no preset or file is named 'best'"),
        (["train", "toy", "--code-depth", "3"], "are not codes"),
        (["delete", "../toy"], "cannot name a collection"),
    ],
)
def test_a_mistake_gets_one_line(toy, run, arguments, message):
    Collection.create("blank").close()
    result = run(*arguments, status=1)
    [line] = result.stderr.splitlines()
    assert message in line
    assert result.stdout == ""


def test_collections_are_listed_described_and_deleted(toy, run, home):
    assert "embedded" in run("list").stdout
    assert "Documents   150" in run("info", "toy").stdout
    assert "Albuterol" in run("related", "toy", "asthma", "--limit", 1).stdout
    run("delete", "toy")
    assert json.loads(run("list", "--format", "json").stdout) == []
    assert list(home.iterdir()) == []

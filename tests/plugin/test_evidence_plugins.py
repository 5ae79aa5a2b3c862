import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from labelkin import Collection, Vocabulary
from tests.support.corpus import LABELS, documents

PAGE = Path(__file__).parents[2] / "docs" / "plugins.md"


def test_the_source_in_the_docs_installs_trains_and_explains(tmp_path, run):
    package, site = tmp_path / "package", tmp_path / "site"
    package.mkdir()
    blocks = re.findall(r"```\w+\n(.*?)```", PAGE.read_text(), re.DOTALL)
    for name, block in zip(
        ("labelkin_department.py", "pyproject.toml", "mine.toml"), blocks, strict=True
    ):
        (package / name).write_text(block)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
    ]
    subprocess.run([*pip, "--target", site, package], check=True, capture_output=True)

    # Only the clinic tells which documents have Malaria.
    given = documents(60)
    given[::2] = [
        replace(each, labels=(*each.labels, "D008288"), metadata={"clinic": "tropical"})
        for each in given[::2]
    ]
    with Collection.create("clinic") as collection:
        collection.index(given, vocabulary=Vocabulary(LABELS))

    def with_plugin(*arguments, stdin=None):
        command, environment = (
            [sys.executable, "-m", "labelkin", *arguments],
            os.environ | {"PYTHONPATH": str(site)},
        )
        return subprocess.check_output(command, input=stdin, env=environment, text=True)

    with_plugin("train", "clinic", "--preset", package / "mine.toml")
    [unseen] = documents(1, seed=8)
    records = "\n".join(
        json.dumps({"text": unseen.text, "clinic": c}) for c in ("tropical", "other")
    )
    answers = with_plugin(
        "suggest", "clinic", "--input", "-", "--explain", "--format", "jsonl", stdin=records
    )
    tropical, other = (
        {label["name"]: label["evidence"] for label in json.loads(line)["labels"]}
        for line in answers.splitlines()
    )
    assert "Malaria" not in other
    assert tropical["Malaria"]["remarks"] == ["This department used it 30 times."]
    assert next(iter(tropical["Malaria"]["shares"])) == "department"
    assert "named 'department'; install it" in run("suggest", "clinic", "asthma", status=1).stderr

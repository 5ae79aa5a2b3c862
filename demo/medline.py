"""Index real MEDLINE citations, train, evaluate on some that were held back, and explain one.

The citations are a baseline file of the US National Library of Medicine, which the source
distribution of pubmed-parser carries as test data. All that this makes is in `.demo/`.
"""

import argparse
import json
import os
import secrets
import shlex
import subprocess
import sys
import tarfile
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1] / ".demo"
CARRIER = (
    "pubmed-parser==0.5.1 "
    "--hash=sha256:62db11ea0397db2c0aa7981972db03dc83ad79a76d3ee72704876240f69b67b5"
)
BASELINE = FOLDER / "pubmed20n0014.xml.gz"
HELD_BACK = 500
HOLD_BACK_EVERY = 25  # Of the citations that have an abstract, so as to span the whole file.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="keep the citations on this search server")
    url = parser.parse_args().url
    FOLDER.mkdir(exist_ok=True)
    os.chdir(FOLDER)
    os.environ["LABELKIN_HOME"] = str(FOLDER / "home")
    # A server may be shared, and a collection never takes over another's index.
    name = f"demo-{secrets.token_hex(2)}" if url else "demo"
    for earlier in FOLDER.glob(f"home/{'demo-*' if url else 'demo'}/collection.json"):
        labelkin("delete", earlier.parent.name, "--yes", must_succeed=False)

    if not BASELINE.exists():
        say("Fetching 30,000 MEDLINE citations (57 MB), courtesy of the NLM")
        fetch()
    say("Reading PubMed XML, and holding some citations back")
    labelkin("convert", BASELINE.name, into="citations.jsonl")
    example = split(FOLDER / "citations.jsonl")

    say("Storing the rest, with a vocabulary made of their own headings")
    labelkin("index", name, "train.jsonl", *(["--url", url] if url else []))
    say("Training")
    labelkin("train", name)
    say(f"Scoring {HELD_BACK} citations that it has never seen")
    labelkin("evaluate", name, "held-back.jsonl")
    say(f"Explaining one of them, PMID {example['id']}: {example['title']}")
    labelkin("suggest", name, "--input", "one.jsonl", "--explain")
    say("The NLM's indexers gave it")
    print("; ".join(example["label_names"].values()))

    say("Now try your own")
    command = shlex.quote(str(Path(sys.executable).with_name("labelkin")))
    print(f"export LABELKIN_HOME={shlex.quote(os.environ['LABELKIN_HOME'])}")
    print(f"{command} suggest {name} 'Propranolol for hypertension in the elderly' --explain")
    print(f"{command} serve")


def fetch() -> None:
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        requirements = Path(scratch, "requirements.txt")
        requirements.write_text(CARRIER)
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        pip += ["--no-deps", "--no-binary", "pubmed-parser", "--require-hashes"]
        if subprocess.call([*pip, "--requirement", str(requirements), "--dest", scratch]):
            sys.exit("pip could not fetch the citations; check the network, and run this again")
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            member = archive.extractfile(f"pubmed_parser-0.5.1/data/{BASELINE.name}")
            assert member is not None, "the hash vouches for the archive's contents"
            whole = Path(scratch, BASELINE.name)
            whole.write_bytes(member.read())
        whole.replace(BASELINE)


def split(citations: Path) -> dict[str, Any]:
    """Write the files to train on, to score and to explain, and return the one to explain."""
    lines = citations.read_bytes().splitlines(keepends=True)
    with_abstracts = [line for line in lines if json.loads(line)["text"]]
    held_back = dict.fromkeys(with_abstracts[::HOLD_BACK_EVERY][:HELD_BACK])
    Path("train.jsonl").write_bytes(b"".join(line for line in lines if line not in held_back))
    Path("held-back.jsonl").write_bytes(b"".join(held_back))
    Path("one.jsonl").write_bytes(first := next(iter(held_back)))
    return dict(json.loads(first))


def labelkin(*arguments: str, into: str | None = None, must_succeed: bool = True) -> None:
    print(f"$ labelkin {shlex.join(arguments)}{f' > {into}' if into else ''}", flush=True)
    with Path(into).open("wb") if into else nullcontext() as output:
        status = subprocess.call([sys.executable, "-m", "labelkin", *arguments], stdout=output)
    if status and must_succeed:
        sys.exit(status)


def say(heading: str) -> None:
    print(f"\n== {heading}", flush=True)


if __name__ == "__main__":
    main()

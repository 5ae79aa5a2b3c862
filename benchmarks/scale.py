"""The cost of indexing and training on ten times the corpus, against the corpus itself.

    python benchmarks/scale.py --data DIR [--url URL] [--times 10]

The larger corpus is generated: each new citation mixes the sentences and labels of two real ones.
It is for cost alone, and says nothing of quality. With `--url`, CPU time and memory are the
client's, and wall time is the fair measure.
"""

import json
import os
import random
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from measuring import LABELKIN, Cost, compile_kernels, measured, megabytes, parser_for, print_table

from labelkin import Document, read_documents


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--url")
    parser.add_argument("--times", type=int, default=10)
    options = parser.parse_args()
    mesh = options.data / "mesh"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LABELKIN_HOME"] = folder
        compile_kernels(mesh, Path(folder))
        columns = "Citations", "Index, CPU s", "Train, CPU s", "Wall s", "Peak MB", "Folder MB"
        ratios = "CPU ratio", "Wall ratio", "Suggest `dev`, wall s"
        print_table([*columns, *ratios], rows(mesh, Path(folder), options.times, options.url))


def rows(mesh: Path, folder: Path, most: int, url: str | None) -> Iterator[Sequence[object]]:
    first: Cost | None = None
    for times in (1, most):
        name, file = f"scale-{secrets.token_hex(3)}", folder / "corpus.jsonl"
        count = write_corpus(mesh / "train.jsonl.gz", times, file)
        where = ["--vocabulary", mesh / "vocabulary.tsv.gz", *(["--url", url] if url else [])]
        index = measured(*LABELKIN, "index", name, file, *where)
        try:
            train = measured(*LABELKIN, "train", name)
            dev = mesh / "dev.jsonl.gz"
            suggest = measured(*LABELKIN, "suggest", name, "--input", dev, "--format", "jsonl")
            size = megabytes(folder / name)
        finally:
            measured(*LABELKIN, "delete", name)
        both = index + train
        first = first or both
        costs = count, index.cpu, train.cpu, both.wall, both.peak, size
        ratios = both.cpu / first.cpu, both.wall / first.wall, suggest.wall
        yield *map("{:,.0f}".format, costs), *map("{:.1f}".format, ratios)


def write_corpus(source: Path, times: int, path: Path) -> int:
    real, chance = list(read_documents(source)), random.Random(0)
    with path.open("w") as file:
        for copy in range(times):
            for document in real:
                made = mixed(document, chance.choice(real), copy, chance) if copy else document
                print(json.dumps(made.to_json()), file=file)
    return times * len(real)


def mixed(base: Document, other: Document, copy: int, chance: random.Random) -> Document:
    """About a third of its sentences and labels come from the other."""

    def blend(own: Sequence[str], others: Sequence[str]) -> list[str]:
        return [chance.choice(others) if chance.random() < 1 / 3 else each for each in own]

    sentences = blend(base.text.split(". "), (other.text or other.title).split(". "))
    return replace(
        base,
        id=f"{base.id}-{copy}",
        title=" ".join(blend(base.title.split(), other.title.split() or [""])),
        text=". ".join(sentences) if base.text else "",
        labels=tuple(dict.fromkeys(blend(base.labels, other.labels))),
        major=(),
        qualifiers={},
    )


if __name__ == "__main__":
    main()

"""MeSH headings: quality on each set and on titles, off-topic texts, and memory in bulk.

    python benchmarks/mesh.py --data DIR [--home DIR] [--off-topic FILE]... [--curve FILE.svg]

`--home` holds a collection `mesh` that is already trained on `train`; without it one is made.
An `--off-topic` file holds one text a line. `--curve` also trains on samples of `train`.
"""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from measuring import LABELKIN, measured, parser_for, print_table

from labelkin import Collection, Document, read_documents
from labelkin_ranker.evaluation.metrics import Metrics

SETS = ("dev", "small200", "test", "nlm2007")
COLUMNS = ("MAP@25", "Micro recall@25", "Micro-F1", "Candidate recall", "Calibration error")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--off-topic", type=Path, action="append", default=[])
    parser.add_argument("--curve", type=Path)
    options = parser.parse_args()
    mesh = options.data / "mesh"
    sets = {name: list(read_documents(mesh / f"{name}.jsonl.gz")) for name in SETS}
    with tempfile.TemporaryDirectory() as home:
        whole = (
            Collection.open("mesh", home=options.home) if options.home else trained(mesh, 1, home)
        )
        print_table(["Set", *COLUMNS], quality(whole, sets))
        print_table(
            ["Texts", "Count", "With no label selected"], unlabelled(whole, sets, options.off_topic)
        )
        print_table(
            ["Citations", "CPU s, with start-up", "Peak MB"], bulk(whole, sets["test"], Path(home))
        )
        if options.curve:
            samples = [*(trained(mesh, every, home) for every in (64, 16, 4)), whole]
            curve(samples, sets, options.curve)


def trained(mesh: Path, every: int, home: str) -> Collection:
    collection = Collection.create(f"every-{every}", home=home)
    sample = islice(read_documents(mesh / "train.jsonl.gz"), 0, None, every)
    collection.index(sample, vocabulary=mesh / "vocabulary.tsv.gz")
    collection.train()
    return collection


def figures(metrics: Metrics) -> tuple[float, ...]:
    recall, f1 = metrics.at_limit.micro.recall, metrics.at_cutoff.micro.f1
    return metrics.map, recall, f1, metrics.candidate_recall, metrics.calibration_error


def quality(collection: Collection, sets: dict[str, list[Document]]) -> Iterator[Sequence[object]]:
    variants = {f"`{name}`": documents for name, documents in sets.items()}
    variants["`test`, no journal or year"] = [
        replace(d, journal=None, year=None) for d in sets["test"]
    ]
    for name in ("test", "nlm2007"):
        variants[f"`{name}`, titles alone"] = [title_of(each) for each in sets[name]]
    for name, documents in variants.items():
        yield name, *figures(collection.evaluate(documents).metrics)


def title_of(document: Document) -> Document:
    """As a query arrives: in the text, with nothing else."""
    return Document(id=document.id, text=document.title, labels=document.labels)


def unlabelled(
    collection: Collection, sets: dict[str, list[Document]], files: Sequence[Path]
) -> Iterator[Sequence[object]]:
    texts = {
        path.stem: [Document(text=t) for t in path.read_text("utf-8").splitlines()]
        for path in files
    }
    for name in ("test", "nlm2007"):
        texts |= {f"`{name}`": sets[name], f"`{name}`, titles alone": [*map(title_of, sets[name])]}
    for name, documents in texts.items():
        answers = collection.suggest_many(documents)
        empty = sum(not answer.labels for answer in answers)
        yield name, f"{len(documents):,}", f"{empty / len(documents):.1%}"


def bulk(
    collection: Collection, documents: list[Document], scratch: Path
) -> Iterator[Sequence[object]]:
    os.environ["LABELKIN_HOME"] = str(Path(collection.info().folder).parent)
    lines, file = (
        "".join(json.dumps(each.to_json()) + "\n" for each in documents),
        scratch / "bulk.jsonl",
    )
    for times in (1, 10):
        file.write_text(lines * times)
        cost = measured(*LABELKIN, "suggest", collection.name, "--input", file, "--format", "jsonl")
        yield f"{times * len(documents):,}", f"{cost.cpu:.0f}", f"{cost.peak:.0f}"


def curve(collections: Sequence[Collection], sets: dict[str, list[Document]], path: Path) -> None:
    from matplotlib import pyplot

    sizes = [collection.info().documents for collection in collections]
    maps = {n: [c.evaluate(sets[n]).metrics.map for c in collections] for n in ("test", "nlm2007")}
    print_table(["Citations", *maps], zip(map("{:,}".format, sizes), *maps.values(), strict=True))
    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(5.5, 3.2), layout="constrained")
    for name, values in maps.items():
        axes.semilogx(sizes, values, marker="o", label=name)
    axes.set(xlabel="Training citations", ylabel="MAP@25")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main()

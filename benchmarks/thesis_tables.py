"""Tables 4.1, 4.2, 4.3 and 5.1 and Figure 2.3 of Lu 2015, beside the published values, as Markdown.

    python benchmarks/thesis_tables.py --data DIR --figure FILE.svg [--sample N] [--only mesh|icd]

Each row is a variant as `labelkin ablate` makes it. All of them share one reading of the corpus.
"""

import argparse
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from labelkin import Collection
from labelkin.folder import CollectionFolder
from labelkin.reading import documents_of, read_documents
from labelkin.runs import read_run
from labelkin.training import corpus_of
from labelkin_indexer.document import Document
from labelkin_ranker.ablation import Trials, outcomes_of, removal, setting
from labelkin_ranker.batch import batched
from labelkin_ranker.evaluation.bootstrap import compare, interval
from labelkin_ranker.evaluation.metrics import Outcome, Tally
from labelkin_ranker.model import Model
from labelkin_ranker.presets import load_preset

AT_25 = ("at_limit.micro.recall", "at_limit.micro.precision", "at_limit.micro.f1", "map")
DIMENSIONS = (50, 100, 200, 300, 400, 500, 750, 1000)

# The published values. Recall, precision, F and MAP on NLM2007, and then on L1000.
TABLE_4_1 = {(10,): 0.616, (10, 20): 0.625, (10, 30): 0.626, (10, 40): 0.626, (10, 50): 0.630}
TABLE_4_1 |= {(50,): 0.617, (20, 50): 0.625, (30, 50): 0.620, (40, 50): 0.620}
HUANG = ("0.712 0.390 0.504 0.626", "0.714 0.347 0.467 0.615")
NEIGHBOURS_ONLY = ("0.696 0.382 0.493 0.620", "0.698 0.339 0.456 0.603")
ALL_FEATURES = ("0.727 0.398 0.514 0.644", "0.730 0.355 0.478 0.630")
TABLE_4_3 = {
    "N": ("0.574 0.314 0.406 0.382", "0.578 0.281 0.378 0.376"),
    "F": ("0.719 0.393 0.508 0.637", "0.719 0.349 0.470 0.621"),
    "R": ("0.720 0.394 0.509 0.642", "0.726 0.353 0.475 0.625"),
    "F+R": ("0.697 0.382 0.493 0.621", "0.697 0.339 0.456 0.603"),
    "A": ("0.720 0.394 0.509 0.644", "0.727 0.353 0.476 0.625"),
    "P": ("0.720 0.394 0.509 0.644", "0.730 0.354 0.477 0.627"),
}
# Precision, recall and F: example-based, micro, and macro.
TABLE_5_1 = {
    ("best 8", "LR"): "0.434 0.489 0.399 0.434 0.387 0.410 0.824 0.181 0.176",
    ("best 8", "LR+L2R"): "0.443 0.501 0.408 0.443 0.395 0.417 0.799 0.190 0.189",
    ("regression", "LR"): "0.482 0.461 0.442 0.513 0.421 0.463 0.859 0.176 0.180",
    ("regression", "LR+L2R"): "0.491 0.469 0.450 0.524 0.430 0.472 0.844 0.184 0.188",
    ("true count", "LR"): "0.484 0.481 0.481 0.482 0.482 0.482 0.835 0.197 0.198",
    ("true count", "LR+L2R"): "0.486 0.486 0.486 0.495 0.495 0.495 0.821 0.211 0.212",
}


class MeshStudy:
    """Choices are scored on `dev`. The first 1,000 citations of `test` stand in for L1000."""

    def __init__(self, folder: CollectionFolder, data: Path, limit: int) -> None:
        def read(name: str) -> list[Document]:
            found = documents_of([data / f"{name}.jsonl.gz"], folder.vocabulary)
            return list(islice(found, limit))

        self.data, self.preset, self.small200 = data, load_preset("thesis-mesh"), read("small200")
        self.dev, self.tests = read("dev"), {name: read(name) for name in ("nlm2007", "test")}
        self.trials = Trials(corpus_of(folder, self.preset), self.preset, self.small200)
        self.model = self.trials.model(self.preset)
        self.whole = self.tested(self.model)
        self.whole_on_dev = Tally(outcomes_of(self.model, self.dev))

    def variant(self, change: Mapping[str, Any]) -> Model:
        return self.trials.model(self.preset.overridden(change))

    def tested(self, model: Model) -> dict[str, Tally]:
        return {name: Tally(outcomes_of(model, each)) for name, each in self.tests.items()}

    def on_dev(self, change: Mapping[str, Any]) -> Tally:
        if self.preset.overridden(change) == self.preset:
            return self.whole_on_dev
        return Tally(outcomes_of(self.variant(change), self.dev))

    def table_4_1(self) -> None:
        rows = []
        for depths, published in TABLE_4_1.items():
            change: dict[str, Any] = {"sources": {"neighbours": {"near": depths[0]}}}
            if len(depths) == 2:
                change["sources"]["neighbours"]["far"] = depths[1]
            else:
                change["options"] = {"without": ["neighbours.far"]}
            tally = self.on_dev(change)
            cells = spread(tally, "map"), gap(tally, self.whole_on_dev, "map"), f"{published:.3f}"
            rows.append((", ".join(map(str, depths)), *cells))
        show("Table 4.1, on dev", ("k", "MAP", "Change from 10, 50", "Published"), rows)

    def table_4_2(self) -> None:
        run = read_run(self.data / "nlm2007.mti.txt.gz", self.model.true_labels)
        theirs = (run.outcome(d.id, self.model.true_labels(d)) for d in self.tests["nlm2007"])
        systems = {
            "Huang et al.": ({}, HUANG),
            "`thesis-mesh`": (self.whole, ALL_FEATURES),
            "neighbours only": (
                self.tested(self.variant(removal(self.preset, "F+R+A+P"))),
                NEIGHBOURS_ONLY,
            ),
            "`mti`": (self.tested(self.trials.model(load_preset("mti"))), ("", "")),
            "NLM's MTI": ({"nlm2007": Tally(theirs)}, ("", "")),
        }
        for place, name in enumerate(self.tests):
            rows = [
                (system, *(spread(own.get(name), m) for m in AT_25), listed(published[place]))
                for system, (own, published) in systems.items()
                if name in own or published[place]
            ]
            show(f"Table 4.2, on {name}", ("", "R", "P", "F", "MAP", "Published"), rows)

    def table_4_3(self) -> None:
        tallies = {p: self.tested(self.variant(removal(self.preset, p))) for p in TABLE_4_3}
        for place, (name, whole) in enumerate(self.whole.items()):
            rows = [("nothing", *values(whole, AT_25), "", "", listed(ALL_FEATURES[place]))]
            for parts, published in TABLE_4_3.items():
                own = tallies[parts][name]
                cells = *values(own, AT_25), *gaps(own, whole)
                rows.append((parts, *cells, listed(published[place])))
            heads = ("Without", "R", "P", "F", "MAP", "Change in R", "Change in MAP", "Published")
            show(f"Table 4.3, on {name}", heads, rows)
        self.reseeded(tallies["R"])

    def reseeded(self, without: Mapping[str, Tally]) -> None:
        """The bootstrap resamples documents, and so does not see the luck of the ascent."""
        runs, less = [(self.whole, without)], self.preset.overridden(removal(self.preset, "R"))
        for seed in (1, 2):
            trials = Trials(replace(self.trials.corpus, seed=seed), self.preset, self.small200)
            runs.append((self.tested(trials.model(self.preset)), self.tested(trials.model(less))))
        rows = [
            (name, str(seed), *values(whole[name], ["map"]), *gaps(whole[name], rest[name]))
            for name in self.tests
            for seed, (whole, rest) in enumerate(runs)
        ]
        show("What random indexing adds", ("Set", "Seed", "MAP", "Gain in R", "Gain in MAP"), rows)

    def variants_of_random_indexing(self) -> None:
        rows = []
        for name, value in [
            ("variant", "plain"),
            ("variant", "document_based"),
            ("cycles", 2),
            ("weighting", "idf"),
            ("weighting", "log_entropy"),
        ]:
            tally = self.on_dev(setting(self.preset, f"random_indexing.{name}", value))
            cells = spread(tally, "map"), gap(tally, self.whole_on_dev, "map")
            rows.append((f"`{name} = {value}`", *cells))
        show("Variants of random indexing, on dev", ("Setting", "MAP", "Change"), rows)

    def figure_2_3(self, path: Path) -> None:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        changes = [setting(self.preset, "random_indexing.dimension", each) for each in DIMENSIONS]
        maps = [interval(self.on_dev(change), "map") for change in changes]
        without = interval(self.on_dev(removal(self.preset, "R")), "map").value
        figure = Figure(figsize=(6, 3), layout="constrained")
        axes = figure.subplots()
        lows, highs = [each.low for each in maps], [each.high for each in maps]
        axes.fill_between(DIMENSIONS, lows, highs, alpha=0.15, label="95% interval")
        axes.plot(DIMENSIONS, [each.value for each in maps], "o-", label="with random indexing")
        axes.axhline(without, color="grey", linestyle="--", label="without")
        axes.set(xlabel="Dimension", ylabel="MAP@25 on dev", xticks=DIMENSIONS)
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "labelkin"}):
            figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
        row = ("MAP", *(f"{each.value:.3f}" for each in maps), f"{without:.3f}")
        show("Figure 2.3, on dev", ("Dimension", *map(str, DIMENSIONS), "without"), [row])

    def firing(self) -> None:
        rows = []
        for name, documents in self.tests.items():
            for feature in ("predications.argument", "context_terms.named"):
                fired, right = np.array(list(firings(self.model, documents, feature))).T
                shares = (fired > 0).mean(), right.sum() / max(fired.sum(), 1)
                cells = f"{shares[0]:.0%}", f"{fired.mean():.1f}", f"{shares[1]:.0%}"
                rows.append((name, f"`{feature}`", *cells))
        heads = ("Set", "Feature", "Documents where it fires", "Candidates a document", "Right")
        show("How often the Boolean features fire", heads, rows)


def firings(model: Model, documents: Sequence[Document], feature: str) -> Iterable[tuple[int, int]]:
    """For each document, the candidates that have the feature, and how many of them are true."""
    for run in batched(documents):
        table = model.rank(run).gathered.table
        fired = table.candidates.take(table.values[table.names.index(feature)] > 0)
        for row, document in enumerate(run):
            own = fired.labels[fired.documents == row]
            yield len(own), int(np.isin(own, model.context.labels.find(document.labels)).sum())


def table_5_1(folder: CollectionFolder, data: Path) -> None:
    """As in the thesis, only codes of four characters that are common enough count: those that
    make up about 76% of the diagnoses, which here takes three documents."""
    preset = load_preset("thesis-icd")
    corpus = corpus_of(folder, preset, code_depth=4, min_frequency=3)
    trials, codes = Trials(corpus, preset), frozenset(corpus.labels.ids)
    dev = list(documents_of([data / "dev.en.jsonl.gz"], folder.vocabulary))
    alone = removal(preset, "F+R+A") | {
        "learner": {"name": "fixed_weights", "weights": {"logistic_regression.probability": 1}}
    }
    changes = {"LR": alone, "LR+L2R": {}} | {p: removal(preset, p) for p in ("F", "R", "F+R", "A")}
    outcomes = {
        name: [
            replace(each, true=each.true & codes)
            for each in outcomes_of(trials.model(preset.overridden(change)), dev)
            if each.true & codes
        ]
        for name, change in changes.items()
    }

    def cut(each: Outcome, cutoff: str) -> Outcome:
        count = {"best 8": 8, "regression": len(each.selected), "true count": len(each.true)}
        return replace(each, selected=frozenset(each.ranked[: count[cutoff]]))

    kinds, scores = ("example", "micro", "macro"), ("precision", "recall", "f1")
    metrics, rows = [f"at_cutoff.{kind}.{score}" for kind in kinds for score in scores], []
    for (cutoff, learner), published in TABLE_5_1.items():
        own = [cut(each, cutoff) for each in outcomes[learner]]
        tally, lenient = Tally(own), Tally(own, unpredicted_precision=1)
        cells = values(tally, metrics)
        cells[5] = spread(tally, metrics[5])
        cells[6] += f" [{values(lenient, metrics[6:7])[0]}]"
        rows += [(cutoff, learner, *cells), ("", "published", *published.split())]
    heads = ("Cutoff", "Learner", *(f"{kind} {score}" for kind in kinds for score in "PRF"))
    show(f"Table 5.1, on {len(outcomes['LR'])} CodiEsp cases and {len(codes)} codes", heads, rows)
    whole = Tally(outcomes["LR+L2R"])
    rows = [
        (parts, *(gap(Tally(outcomes[parts]), whole, metric) for metric in (metrics[5], "map")))
        for parts in list(changes)[2:]
    ]
    show("The features of `thesis-icd`", ("Without", "Change in micro F", "Change in MAP"), rows)


def values(tally: Tally, metrics: Sequence[str]) -> list[str]:
    return [f"{tally.measure(metric)(tally.once):.3f}" for metric in metrics]


def spread(tally: Tally | None, metric: str) -> str:
    found = tally and interval(tally, metric)
    return f"{found.value:.3f} ± {(found.high - found.low) / 2:.3f}" if found else ""


def gap(first: Tally, second: Tally, metric: str) -> str:
    found = compare(first, second, metric).difference
    return "" if first is second else f"{found.value:+.3f} ± {(found.high - found.low) / 2:.3f}"


def gaps(first: Tally, second: Tally) -> list[str]:
    return [gap(first, second, metric) for metric in (AT_25[0], "map")]


def listed(published: str) -> str:
    return published.replace(" ", ", ")


def show(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows)]
    print(f"### {title}", "", *lines, "", sep="\n", flush=True)


def indexed(home: str, name: str, train: Path, vocabulary: Path, n: int | None) -> CollectionFolder:
    with Collection.create(name, home=home) as collection:
        collection.index(islice(read_documents(train), n), vocabulary=vocabulary)
    return CollectionFolder(name, home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--figure", type=Path, required=True, help="where to draw Figure 2.3")
    parser.add_argument("--sample", type=int, help="a quick trial, on this many training documents")
    parser.add_argument("--only", choices=("mesh", "icd"))
    given = parser.parse_args()
    mesh, cases, sample = given.data / "mesh", given.data / "codiesp", given.sample
    print(
        "± is half of a 95% bootstrap interval. The published values are not like for like: the\n"
        "thesis searched all of MEDLINE, ran MetaMap and SemRep, and had 71,461 private records.\n"
    )
    with tempfile.TemporaryDirectory() as home:
        if given.only != "icd":
            files = mesh / "train.jsonl.gz", mesh / "vocabulary.tsv.gz"
            with closing(indexed(home, "mesh", *files, sample)) as folder:
                study = MeshStudy(folder, mesh, 30 if sample else 1000)
                study.table_4_1()
                study.table_4_2()
                study.table_4_3()
                study.firing()
                study.variants_of_random_indexing()
                study.figure_2_3(given.figure)
        if given.only != "mesh":
            files = cases / "train.en.jsonl.gz", given.data / "icd" / "icd10cm-tabular-2026.xml.gz"
            with closing(indexed(home, "icd", *files, sample)) as folder:
                table_5_1(folder, cases)
    print(f"{time.process_time():.0f} CPU seconds.")


if __name__ == "__main__":
    main()

"""labelkin, Annif and napkinXC on the same citations in one run: quality, time, memory and size.

    python -m venv peers && peers/bin/pip install 'annif[omikuji]==1.4.3' napkinxc
    python benchmarks/peers.py --data DIR --peers peers

Annif is an ensemble of Omikuji Bonsai (0.8) and MLLM (0.2); it needs NLTK's `punkt_tab`. The peers'
thresholds are chosen on `dev`, and labelkin keeps its own. Every system must answer for every
citation. labelkin's kernels are compiled first, by a small training that is not counted.
"""

import json
import os
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import rdflib
from measuring import LABELKIN, Cost, compile_kernels, measured, megabytes, parser_for, print_table
from peer_systems import text_of

from labelkin import Collection, Document, Vocabulary, read_documents, read_vocabulary
from labelkin_indexer.mesh import uri
from labelkin_ranker.cutoffs.threshold import best_threshold
from labelkin_ranker.evaluation.metrics import Metrics, Outcome, summarise

SETS = ("dev", "test", "nlm2007")
DRIVER = Path(__file__).absolute().with_name("peer_systems.py")
MLLM_DOCUMENTS = 1_500
ANNIF_PROJECTS = """
[DEFAULT]
language = en
vocab = mesh
analyzer = snowball(english)
[bonsai]
backend = omikuji
cluster_balanced = False
cluster_k = 100
max_depth = 3
min_df = 2
[mllm]
backend = mllm
[both]
backend = ensemble
sources = bonsai:0.8,mllm:0.2
"""


@dataclass(frozen=True)
class Result:
    training: Cost
    size: float
    answering: Cost
    rate: float
    warm: float
    cold: float
    metrics: dict[str, Metrics]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the peers' virtual environment")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth citation")
    options = parser.parse_args()
    mesh, peers = options.data.absolute() / "mesh", options.peers.absolute() / "bin"
    sets = {
        name: list(read_documents(mesh / f"{name}.jsonl.gz"))[:: options.every] for name in SETS
    }

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["LABELKIN_HOME"] = str(folder / "labelkin")
        train = list(read_documents(mesh / "train.jsonl.gz"))[:: options.every]
        write_inputs(folder, train, sets, read_vocabulary(mesh / "vocabulary.tsv.gz"))

        def result(
            system: str, python: object, cost: Cost, size: float, own: float | None = None
        ) -> Result:
            answering = measured(python, DRIVER, "answer", system, folder)
            found = json.loads((folder / "answers.json").read_text())
            cold = measured(python, DRIVER, "once", system, folder, stdin=sets["test"][0].text)
            metrics = scored(system, found["answers"], sets, own)
            print(f"{system} is done: {cost.cpu:.0f} CPU s to train", file=sys.stderr, flush=True)
            return Result(cost, size, answering, found["rate"], found["warm"], cold.wall, metrics)

        cost = measured(peers / "annif", "load-vocab", "mesh", "mesh.ttl", folder=folder)
        for project, corpus in (("bonsai", "train.tsv"), ("mllm", "mllm.tsv")):
            cost += measured(peers / "annif", "train", project, corpus, folder=folder)
        for leftover in folder.glob("data/projects/*/*train*"):  # Not needed to answer.
            leftover.unlink()
        results = {"Annif": result("annif", peers / "python", cost, megabytes(folder / "data"))}

        cost = measured(peers / "python", DRIVER, "train-napkinxc", folder)
        results["napkinXC"] = result(
            "napkinxc", peers / "python", cost, megabytes(folder / "napkinxc")
        )

        compile_kernels(mesh, folder)
        vocabulary = mesh / "vocabulary.tsv.gz"
        cost = measured(
            *LABELKIN, "index", "mesh", folder / "train.jsonl", "--vocabulary", vocabulary
        )
        cost += measured(*LABELKIN, "train", "mesh")
        with Collection.open("mesh") as collection:
            info = collection.info()
        assert info.model
        size = megabytes(Path(info.folder))
        results["labelkin"] = result("labelkin", sys.executable, cost, size, info.model.threshold)
    print_table(["", *results, "labelkin / Annif"], rows(results))


def write_inputs(
    folder: Path, train: list[Document], sets: dict[str, list[Document]], vocabulary: Vocabulary
) -> None:
    (folder / "projects.cfg").write_text(ANNIF_PROJECTS)
    (folder / "train.jsonl").write_text("\n".join(json.dumps(each.to_json()) for each in train))
    blind = {
        name: [
            Document(title=d.title, text=d.text, journal=d.journal, year=d.year).to_json()
            for d in own
        ]
        for name, own in sets.items()
    }
    (folder / "sets.json").write_text(json.dumps(blind))
    with_abstracts = [document for document in train if document.text]
    few = random.Random(0).sample(with_abstracts, min(MLLM_DOCUMENTS, len(with_abstracts)))
    for name, documents in (("train.tsv", train), ("mllm.tsv", few)):
        lines = (
            text_of(d.to_json()) + "\t" + " ".join(f"<{uri(label)}>" for label in d.labels)
            for d in documents
        )
        (folder / name).write_text("\n".join(lines), "utf-8")
    graph, skos = rdflib.Graph(), rdflib.SKOS
    for label in vocabulary.values():
        concept = rdflib.URIRef(uri(label.id))
        graph.add((concept, rdflib.RDF.type, skos.Concept))
        graph.add((concept, skos.prefLabel, rdflib.Literal(label.name, "en")))
        for synonym in label.synonyms:
            graph.add((concept, skos.altLabel, rdflib.Literal(synonym, "en")))
        for parent in label.parents:
            graph.add((concept, skos.broader, rdflib.URIRef(uri(parent))))
            graph.add((rdflib.URIRef(uri(parent)), skos.narrower, concept))
    graph.serialize(folder / "mesh.ttl")


def scored(
    system: str,
    answers: dict[str, list[list[tuple[str, float]]]],
    sets: dict[str, list[Document]],
    threshold: float | None,
) -> dict[str, Metrics]:
    outcomes = {}
    for name, documents in sets.items():
        if len(answers[name]) != len(documents) or not all(answers[name]):
            sys.exit(f"{system} did not answer for every citation of {name}")
        outcomes[name] = [
            Outcome(frozenset(d.labels), [i for i, _ in own], [s for _, s in own], frozenset())
            for d, own in zip(documents, answers[name], strict=True)
        ]
    if threshold is None:
        dev = outcomes["dev"]
        is_true = np.array([label in each.true for each in dev for label in each.ranked])
        scores = np.concatenate([each.scores for each in dev])
        threshold = best_threshold(scores, is_true, sum(len(each.true) for each in dev))

    def cut(outcome: Outcome) -> Outcome:
        count = sum(score >= threshold for score in outcome.scores)
        return replace(outcome, selected=frozenset(outcome.ranked[:count]))

    return {name: summarise([*map(cut, own)]) for name, own in outcomes.items()}


def rows(results: dict[str, Result]) -> Iterator[Sequence[object]]:
    measures = {
        "`test` MAP@25": (3, lambda r: r.metrics["test"].map),
        "`test` micro-F1": (3, lambda r: r.metrics["test"].at_cutoff.micro.f1),
        "`nlm2007` MAP@25": (3, lambda r: r.metrics["nlm2007"].map),
        "`nlm2007` micro recall@25": (3, lambda r: r.metrics["nlm2007"].at_limit.micro.recall),
        "Index and train, CPU s": (0, lambda r: r.training.cpu),
        "Index and train, wall s": (0, lambda r: r.training.wall),
        "Index and train, peak MB": (0, lambda r: r.training.peak),
        "On disk, MB": (0, lambda r: r.size),
        "Citations a CPU second": (0, lambda r: r.rate),
        "Suggesting, peak MB": (0, lambda r: r.answering.peak),
        "Warm request, ms": (1, lambda r: 1000 * r.warm),
        "First answer, s": (1, lambda r: r.cold),
    }
    for name, (digits, measure) in measures.items():
        ratio = measure(results["labelkin"]) / measure(results["Annif"])
        yield name, *(f"{measure(each):,.{digits}f}" for each in results.values()), f"{ratio:.2f}"


if __name__ == "__main__":
    main()

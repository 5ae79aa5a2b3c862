"""What specialists add: to the default model on `mesh/test`, and to MTI on `mesh/nlm2007`.

    python benchmarks/specialists.py --data DIR [--home DIR] [--worst N] [LABEL...]

The labels are the six of Jimeno-Yepes et al. 2012 unless others are named, and those with most
errors. The model's specialists are judged on its held-out documents and `dev`, and MTI's on
`small200`. `--home` holds a collection `mesh` that is trained on `mesh/train`, to save training
one; a copy of it is used.
"""

import argparse
import shutil
import tempfile
import time
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import orjson

from labelkin import Collection
from labelkin.cli.terminal import print_table
from labelkin.evaluating import Evaluation
from labelkin.reading import read_documents
from labelkin.refining import Refinement
from labelkin.report import tables
from labelkin_indexer.errors import LabelkinWarning
from labelkin_ranker.evaluation.assessment import Assessment

_PAPERS_LABELS = ("D000208", "D015870", "D006296", "D006728", "D007239", "D020133")
_STAGES = ("system", "system_filtered", "rules", "rules_filtered", "specialist")


def refine_model(
    mesh: Collection, data: Path, labels: Sequence[str], worst: int, work: Path
) -> None:
    test, plain = data / "test.jsonl.gz", work / "without-specialists.jsonl"
    started = time.process_time()
    answers = list(mesh.suggest_many(test, limit=1000))
    without = time.process_time() - started
    plain.write_bytes(b"\n".join(orjson.dumps(answer.to_json()) for answer in answers))

    started = time.process_time()
    refinement = mesh.refine(*labels, worst=worst, documents=data / "dev.jsonl.gz")
    seconds = time.process_time() - started
    evaluation = mesh.evaluate(test, run=plain)
    assert evaluation.run
    print_trials(refinement, evaluation.run, evaluation)
    print_comparison(evaluation)

    started = time.process_time()
    list(mesh.suggest_many(test, limit=1000))
    print(f"Suggesting takes {(time.process_time() - started) / without:.2f} times as long.")
    print(f"Refining took {seconds / len(refinement.trials):.0f} CPU seconds a label.\n")


def refine_mti(mesh: Collection, data: Path, worst: int, work: Path) -> None:
    run, refined, test = work / "mti.txt.gz", work / "refined.jsonl", data / "nlm2007.jsonl.gz"
    run.write_bytes(
        b"".join((data / f"{n}.mti.txt.gz").read_bytes() for n in ("small200", "nlm2007"))
    )
    documents = [
        *read_documents(data / "small200.jsonl.gz"),
        *(replace(each, labels=()) for each in read_documents(test)),
    ]
    refinement = mesh.refine(worst=worst, run=run, documents=documents, output=refined)
    before, after = (mesh.evaluate(test, run=each).run for each in (run, refined))
    assert before
    assert after
    print_trials(refinement, before, after)
    f1 = [each.metrics.at_cutoff.micro.f1 for each in (before, after)]
    print(f"MTI's micro-F1 goes from {f1[0]:.3f} to {f1[1]:.3f}.")


def print_trials(refinement: Refinement, before: Assessment, after: Assessment) -> None:
    tested = [{label.id: label.scores.f1 for label in each.by_label} for each in (before, after)]
    rows = [
        [
            trial.name,
            str(trial.positives),
            *(tables.figure(s.scores.f1 if (s := trial.stages.get(k)) else None) for k in _STAGES),
            "yes" if trial.kept else "no",
            *(tables.figure(f1.get(trial.id)) for f1 in tested),
        ]
        for trial in refinement.trials
    ]
    stages = ["System", "+ filter", "Rules", "+ filter", "Specialist"]
    title = f"{refinement.system}: F1 on {refinement.judging_documents:,} judging, and on test"
    print_table(["Label", "True", *stages, "Kept", "Test before", "after"], rows, title=title)


def print_comparison(evaluation: Evaluation) -> None:
    table = tables.headline(evaluation)
    print_table(table.columns, table.rows, title="All labels, with specialists and without")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labels", nargs="*", default=_PAPERS_LABELS, metavar="LABEL")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--home", type=Path, metavar="DIR")
    parser.add_argument("--worst", type=int, default=5, metavar="N")
    arguments = parser.parse_args()
    data = arguments.data / "mesh"
    warnings.filterwarnings("ignore", ".* of the run ", LabelkinWarning)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if arguments.home:
            shutil.copytree(arguments.home / "mesh", work / "mesh")
        else:
            with Collection.create("mesh", home=work) as mesh:
                mesh.index(data / "train.jsonl.gz", vocabulary=data / "vocabulary.tsv.gz")
                mesh.train()
        with Collection.open("mesh", home=work) as mesh:
            refine_model(mesh, data, arguments.labels, arguments.worst, work)
            refine_mti(mesh, data, arguments.worst, work)


if __name__ == "__main__":
    main()

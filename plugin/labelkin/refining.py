"""`refine`: specialists for the labels that a model, or another system, gets wrong."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from labelkin.answered import Answered, model_answers, run_answers
from labelkin.evaluating import FilePath, check_output
from labelkin.folder import CollectionFolder, storage_errors
from labelkin.reading import ReadOptions, Source, documents_of
from labelkin.runs import Run, read_run, write_run
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, NotFoundError
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker.evaluation.metrics import Outcome
from labelkin_ranker.model import Model
from labelkin_ranker.specialists.material import Material
from labelkin_ranker.specialists.specialist import Specialist, from_arrays, to_arrays
from labelkin_ranker.specialists.terms import TermTable
from labelkin_ranker.specialists.training import Verdicts, train_specialist
from labelkin_ranker.specialists.trial import Trial

_USUAL_WORST = 5


class RefineOptions(ReadOptions, total=False):
    worst: int | None
    check_tags: bool
    run: FilePath | None
    documents: Source | None
    output: FilePath | None
    dry_run: bool
    seed: int
    progress: Progress


@dataclass(frozen=True, kw_only=True)
class Refinement:
    """`system` names the collection or the run. `model` is the new model, if there is one."""

    system: str
    choosing_documents: int
    judging_documents: int
    trials: Sequence[Trial]
    model: str | None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"trials": [trial.to_json() for trial in self.trials]}


def refine(
    folder: CollectionFolder,
    labels: Sequence[str],
    *,
    worst: int | None = None,
    check_tags: bool = False,
    run: FilePath | None = None,
    documents: Source | None = None,
    output: FilePath | None = None,
    dry_run: bool = False,
    seed: int = 0,
    progress: Progress = silent,
    **read_options: Unpack[ReadOptions],
) -> Refinement:
    if run is None and output is not None:
        raise InputError("--output is for another system's output; give --run")
    if (worst is not None and worst < 1) or not 0 <= seed < 2**32:
        raise InputError("--worst must be 1 or more, and the seed from 0 to 4294967295")
    if output is not None:
        check_output(Path(output), [run, documents])
    changes_model = run is None and not dry_run
    with folder.lock("train") if changes_model else nullcontext():
        model = folder.models.current()
        wanted = _named(model, labels, check_tags)
        sources = [] if documents is None else [documents]
        given = list(documents_of(sources, folder.vocabulary, **read_options))
        if run is None:
            theirs, answers = None, model_answers(folder, model, given, progress)
        else:
            theirs = read_run(Path(run), model.true_labels, read_options.get("encoding"))
            answers = run_answers(folder, model, theirs, given)
        answered, outcomes = zip(*(each for each in answers if each.document.labels), strict=True)

        material = Material.gather(
            answered, folder.store, model.true_labels, folder.analyzer, seed, progress
        )
        if worst or not wanted:
            choosing = (
                o for o, judges in zip(outcomes, material.judging, strict=True) if not judges
            )
            wanted += _most_errors(choosing, model, worst or _USUAL_WORST)
        wanted = list(dict.fromkeys(wanted))
        threshold = model.cutoff.get("threshold") if theirs is None else None
        trials, kept = [], []
        for done, label in enumerate(wanted):
            progress("Training specialists", done, len(wanted))
            system = _verdicts(label, outcomes, None if threshold is None else float(threshold[0]))
            specialist, trial = train_specialist(label, material, system, model.vocabulary, seed)
            trials.append(trial)
            kept += [specialist] * trial.kept

        if theirs is not None and output is not None and not dry_run:
            revised = _revised(theirs, kept, answers, model)
            with storage_errors(Path(output)):
                write_run(Path(output), revised, model.vocabulary)
        return Refinement(
            system=theirs.name if theirs else folder.name,
            choosing_documents=int((~material.judging).sum()),
            judging_documents=int(material.judging.sum()),
            trials=trials,
            model=_publish(folder, model, wanted, kept) if changes_model else None,
        )


def _named(model: Model, labels: Sequence[str], check_tags: bool) -> list[str]:
    vocabulary = model.vocabulary
    ids: list[str] = []
    for written in labels:
        ids += model.true_labels(Document(labels=(written,)))
        if ids[-1] not in vocabulary:
            raise NotFoundError(f"{written!r} is no label of this model; give an id or a name")
    tags = [each for each in filter(vocabulary.is_check_tag, vocabulary) if model.frequency(each)]
    if check_tags and not tags:
        raise InputError("no training document has a MeSH check tag; name the labels instead")
    return ids + tags * check_tags


def _most_errors(outcomes: Iterable[Outcome], model: Model, count: int) -> list[str]:
    errors = Counter(label for each in outcomes for label in each.true ^ each.selected)
    known = (label for label in errors if label in model.vocabulary)
    return sorted(known, key=lambda label: (-errors[label], label))[:count]


def _verdicts(label: str, outcomes: Sequence[Outcome], threshold: float | None) -> Verdicts:
    scores = [o.scores[o.ranked.index(label)] if label in o.ranked else 0.0 for o in outcomes]
    return Verdicts(np.array(scores), np.array([label in o.selected for o in outcomes]), threshold)


def _revised(
    run: Run, specialists: Sequence[Specialist], answers: Sequence[Answered], model: Model
) -> dict[str, list[str]]:
    """Each document's selected labels, in the run's order, and then those that were added."""
    chosen = {key: [e.id for e in labels if e.selected] for key, labels in run.answers.items()}
    texts, outcomes = zip(*answers, strict=True)
    table = TermTable.of(texts, model.context.analyzer)
    for specialist in specialists:
        system = _verdicts(specialist.label, outcomes, None)
        decisions = (
            specialist.revised(table, system.scores, system.selected) >= specialist.threshold
        )
        for row in np.flatnonzero(decisions != system.selected).tolist():
            own = chosen[texts[row].id]
            (own.append if decisions[row] else own.remove)(specialist.label)
    return chosen


def _publish(
    folder: CollectionFolder, model: Model, tried: Sequence[str], kept: Sequence[Specialist]
) -> str | None:
    """A label that was tried loses its earlier specialist; the other labels keep theirs."""
    earlier = from_arrays(model.specialists)
    others = [each for each in earlier if each.label not in tried]
    if not kept and len(others) == len(earlier):
        return None
    refined = model.with_specialists(to_arrays([*others, *kept]))
    folder.models.publish(refined)
    return refined.id

"""`refine`: specialists for the labels that a model, or another system, gets wrong."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from labelkin.evaluating import FilePath, check_output
from labelkin.folder import CollectionFolder, storage_errors
from labelkin.reading import ReadOptions, Source, documents_of
from labelkin.runs import Run, read_run, write_run
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, LabelkinWarning, NotFoundError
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
    if run is None and (documents is not None or output is not None):
        raise InputError("--documents and --output are for another system's output; give --run")
    if (worst is not None and worst < 1) or not 0 <= seed < 2**32:
        raise InputError("--worst must be 1 or more, and the seed from 0 to 4294967295")
    if output is not None:
        check_output(Path(output), [run, documents])
    changes_model = run is None and not dry_run
    with folder.lock("train") if changes_model else nullcontext():
        model = folder.models.current()
        wanted = _named(model, labels, check_tags)
        theirs, texts = None, []
        if run is None:
            answered, outcomes = _held_out(folder, model)
        else:
            theirs = read_run(Path(run), model.true_labels, read_options.get("encoding"))
            source = (
                folder.store.get(list(theirs.answers)).values() if documents is None else documents
            )
            texts = _texts_of(theirs, documents_of([source], folder.vocabulary, **read_options))
            answered = [each for each in texts if each.labels]
            outcomes = [_run_outcome(theirs, each, model) for each in answered]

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
            revised = _revised(theirs, kept, texts, model)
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


def _held_out(folder: CollectionFolder, model: Model) -> tuple[list[Document], list[Outcome]]:
    """Less those that have since been deleted, or have lost their labels or their text."""
    outcomes = dict(model.held_out)
    stored = folder.store.get(list(outcomes))
    usable = [d for key in outcomes if (d := stored.get(key)) and d.labels and d.has_text]
    if not usable:
        raise InputError("none of the model's held-out documents is still stored; train again")
    return usable, [outcomes[each.id] for each in usable]


def _texts_of(run: Run, documents: Iterable[Document]) -> list[Document]:
    texts = {each.id: each for each in documents if each.id in run.answers and each.has_text}
    if not any(each.labels for each in texts.values()):
        raise InputError(
            "found none of the run's documents with its text and labels; give them with --documents"
        )
    if lacking := len(run.answers) - len(texts):
        message = (
            f"documents of the run whose text was not found, and stay as they are: {lacking:,}"
        )
        warnings.warn(message, LabelkinWarning, stacklevel=4)
    return list(texts.values())


def _most_errors(outcomes: Iterable[Outcome], model: Model, count: int) -> list[str]:
    errors = Counter(label for each in outcomes for label in each.true ^ each.selected)
    known = (label for label in errors if label in model.vocabulary)
    return sorted(known, key=lambda label: (-errors[label], label))[:count]


def _verdicts(label: str, outcomes: Sequence[Outcome], threshold: float | None) -> Verdicts:
    scores = [o.scores[o.ranked.index(label)] if label in o.ranked else 0.0 for o in outcomes]
    return Verdicts(np.array(scores), np.array([label in o.selected for o in outcomes]), threshold)


def _run_outcome(run: Run, document: Document, model: Model) -> Outcome:
    """Another system's scores may be anything, or absent. Those here follow from the rank."""
    outcome = run.outcome(document.id, model.true_labels(document))
    scores = [
        (0.8 if label in outcome.selected else 0.2) / (1 + rank / 10)
        for rank, label in enumerate(outcome.ranked)
    ]
    return replace(outcome, scores=scores)


def _revised(
    run: Run, specialists: Sequence[Specialist], texts: Sequence[Document], model: Model
) -> dict[str, list[str]]:
    """Each document's selected labels, in the run's order, and then those that were added."""
    chosen = {key: [e.id for e in labels if e.selected] for key, labels in run.answers.items()}
    outcomes = [_run_outcome(run, each, model) for each in texts]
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

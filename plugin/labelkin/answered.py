"""Documents with the answers of a system that had not learned them: what `refine` works from."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from labelkin.folder import CollectionFolder
from labelkin.gold_set import are_indexed, without_answers
from labelkin.runs import Run
from labelkin.suggesting import suggest_many
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.progress import Progress
from labelkin_ranker.evaluation.metrics import Outcome
from labelkin_ranker.model import Model


class Answered(NamedTuple):
    document: Document
    outcome: Outcome


def model_answers(
    folder: CollectionFolder, model: Model, given: Sequence[Document], progress: Progress
) -> list[Answered]:
    """The held-out documents that can still be had, and those given that are not indexed."""
    outcomes = dict(model.held_out)
    usable = {each.id: each for each in given if each.labels and each.has_text}
    # A model that was ranked on a file has that file's documents as its held-out ones.
    found = usable | folder.store.get(list(outcomes))
    held_out = (found[key] for key in outcomes if key in found)
    answers = [Answered(d, outcomes[d.id]) for d in held_out if d.labels and d.has_text]

    rest = [each for each in usable.values() if each.id not in outcomes]
    new = [d for d, seen in zip(rest, are_indexed(rest, folder.store), strict=True) if not seen]
    _warn("documents that are in the index already, and so cannot judge", len(rest) - len(new))
    _warn("documents with no labels, no text or a repeated id, left out", len(given) - len(usable))
    suggestions = suggest_many(
        folder,
        map(without_answers, new),
        model=replace(model, specialists={}),
        limit=max(len(model.vocabulary), 1),
        progress=progress,
    )
    for document, own in zip(new, suggestions, strict=True):
        answers.append(Answered(document, Outcome.of(model.true_labels(document), own.labels)))
    if not answers:
        raise InputError(
            "none of the model's held-out documents is stored; "
            "give labelled documents that are not indexed with --documents"
        )
    return answers


def run_answers(
    folder: CollectionFolder, model: Model, run: Run, given: Sequence[Document]
) -> list[Answered]:
    """The run's documents that have a text, with or without labels: those given, or else stored.

    Another system's scores may be anything, or absent, so those here follow from the rank.
    """
    found = folder.store.get(list(run.answers)) | {each.id: each for each in given}
    answers = []
    for document in (found[key] for key in run.answers if key in found and found[key].has_text):
        outcome = run.outcome(document.id, model.true_labels(document))
        scores = [
            (0.8 if label in outcome.selected else 0.2) / (1 + rank / 10)
            for rank, label in enumerate(outcome.ranked)
        ]
        answers.append(Answered(document, replace(outcome, scores=scores)))
    if not any(each.document.labels for each in answers):
        raise InputError(
            "found none of the run's documents with its text and labels; give them with --documents"
        )
    _warn(
        "documents of the run with no text, which stay as they are", len(run.answers) - len(answers)
    )
    return answers


def _warn(finding: str, count: int) -> None:
    if count:
        warnings.warn(f"{finding}: {count:,}", LabelkinWarning, stacklevel=5)

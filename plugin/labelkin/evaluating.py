"""`evaluate`: a model's suggestions, and another system's, against known labels."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Unpack

from labelkin.folder import CollectionFolder, storage_errors
from labelkin.gold_set import Counts, GoldSet
from labelkin.reading import ReadOptions, Source, documents_of
from labelkin.report.page import page
from labelkin.report.tables import BREAKDOWNS
from labelkin.runs import read_run
from labelkin.suggesting import suggest_many
from labelkin_indexer.durable import write_atomically
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker.evaluation.assessment import HEADLINE_METRICS, Assessment, assess
from labelkin_ranker.evaluation.bootstrap import Comparison, compare
from labelkin_ranker.evaluation.metrics import Outcome, Tally

TRUE_COUNT = "true-count"
Cutoff = int | Literal["true-count"] | None
FilePath = str | os.PathLike[str]


class EvaluateOptions(ReadOptions, total=False):
    limit: int
    cutoff: Cutoff
    threshold: float | None
    prefer_specific: bool
    title_only: bool
    skip_machine_indexed: bool
    unpredicted_precision: Literal[0, 1]
    by: str | Sequence[str]
    run: FilePath | None
    report: FilePath | None
    progress: Progress


@dataclass(frozen=True, kw_only=True)
class Evaluation(Assessment):
    """The model's assessment. With a run, also the run's, and the model's lead over it."""

    model: str
    cutoff: Cutoff
    title_only: bool
    counts: Counts
    caveats: Sequence[str]
    run: Assessment | None
    comparisons: Sequence[Comparison] = field(repr=False)

    @property
    def systems(self) -> list[Assessment]:
        return [self, self.run] if self.run else [self]

    def to_json(self, *, with_labels: bool = True) -> dict[str, Any]:
        record = {
            "model": self.model,
            "cutoff": self.cutoff,
            "title_only": self.title_only,
            "counts": asdict(self.counts),
            "caveats": list(self.caveats),
            **super().to_json(with_labels=with_labels),
        }
        if self.run:
            record["run"] = self.run.to_json(with_labels=with_labels)
            record["comparisons"] = {each.metric: each.to_json() for each in self.comparisons}
        return record


def evaluate(
    folder: CollectionFolder,
    sources: Iterable[Source],
    *,
    limit: int = 25,
    cutoff: Cutoff = None,
    threshold: float | None = None,
    prefer_specific: bool = False,
    title_only: bool = False,
    skip_machine_indexed: bool = False,
    unpredicted_precision: Literal[0, 1] = 0,
    by: str | Sequence[str] = (),
    run: FilePath | None = None,
    report: FilePath | None = None,
    progress: Progress = silent,
    **read_options: Unpack[ReadOptions],
) -> Evaluation:
    sources = list(sources)
    _check(limit, cutoff, threshold, unpredicted_precision)
    if report is not None:
        check_output(Path(report), [*sources, run])
    model = folder.models.current()
    encoding = read_options.get("encoding")
    theirs = None if run is None else read_run(Path(run), model.true_labels, encoding)
    fields = [name for name in ([by] if isinstance(by, str) else by) if name not in BREAKDOWNS]
    gold = GoldSet(folder.store, model.true_labels, fields, title_only, skip_machine_indexed)

    documents = gold.unlabelled(documents_of(sources, folder.vocabulary, **read_options))
    answers = suggest_many(
        folder,
        documents,
        model=model,
        limit=max(len(model.vocabulary), 1),
        threshold=threshold,
        prefer_specific=prefer_specific,
        progress=progress,
    )
    outcomes = [Outcome.of(gold.true[row], answer.labels) for row, answer in enumerate(answers)]
    gold.check()

    caveats, counts = gold.caveats(model.vocabulary), gold.counts(model.vocabulary)
    # Those of `train --rank-on` taught the learner, though they are not in the index.
    if not counts.in_index and (taught := {key for key, _ in model.held_out} & set(gold.ids)):
        caveats.append(f"documents that the model's learner was trained on, by id: {len(taught):,}")
    systems = {folder.name: outcomes}
    if theirs is not None:
        theirs.check_covers(gold.ids)
        name = theirs.name if theirs.name != folder.name else "run"
        systems[name] = list(map(theirs.outcome, gold.ids, gold.true))
        caveats += theirs.caveats(gold.ids, model.vocabulary)
    for caveat in caveats:
        warnings.warn(caveat, LabelkinWarning, stacklevel=3)

    progress("Resampling", 0, None)
    tally = partial(
        Tally,
        limit=limit,
        ancestors=model.vocabulary.ancestors,
        unpredicted_precision=unpredicted_precision,
    )
    tallies = [tally(_cut(each, cutoff) for each in system) for system in systems.values()]
    ours, *other = (
        assess(name, each, model.vocabulary, model.frequency, gold.fields)
        for name, each in zip(systems, tallies, strict=True)
    )
    evaluation = Evaluation(
        **vars(ours),
        model=model.id,
        cutoff=cutoff,
        title_only=title_only,
        counts=counts,
        caveats=tuple(caveats),
        run=other[0] if other else None,
        comparisons=[compare(tallies[0], t, m) for t in tallies[1:] for m in HEADLINE_METRICS],
    )
    if report is not None:
        captions = list(zip(gold.ids, gold.captions, strict=True))
        with storage_errors(Path(report)):
            write_atomically(Path(report), page(evaluation, tallies, captions, model.vocabulary))
    return evaluation


def check_output(path: Path, inputs: Iterable[object]) -> None:
    """Refuse, before the long work, a file that cannot be written or that is being read."""
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"cannot write {path}: {cause}; give another path")
    if any(Path(i).resolve() == path.resolve() for i in inputs if isinstance(i, str | os.PathLike)):
        raise InputError(f"{path} is an input, and would be overwritten; give another path")


def _check(limit: int, cutoff: Cutoff, threshold: float | None, unpredicted: int) -> None:
    if limit < 1:
        raise InputError(f"the limit must be 1 or more, not {limit}")
    if cutoff not in (None, TRUE_COUNT) and not (isinstance(cutoff, int) and cutoff >= 1):
        raise InputError(f"the cutoff must be 1 or more labels, or {TRUE_COUNT}; not {cutoff!r}")
    if cutoff is not None and threshold is not None:
        raise InputError("a cutoff and a threshold both select the labels; give only one")
    if unpredicted not in (0, 1):
        raise InputError(f"an unpredicted label's precision is 0 or 1, not {unpredicted!r}")


def _cut(outcome: Outcome, cutoff: Cutoff) -> Outcome:
    if cutoff is None:
        return outcome
    count = cutoff if isinstance(cutoff, int) else len(outcome.true)
    return replace(outcome, selected=frozenset(outcome.ranked[:count]))

"""`ablate`: what each part of a preset adds, and what a setting changes."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack, get_args

from labelkin.folder import CollectionFolder, storage_errors
from labelkin.gold_set import GoldSet
from labelkin.reading import ReadOptions, Source, documents_of
from labelkin.training import TrainOptions, corpus_of, ranking_documents
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker.ablation import (
    Part,
    Trials,
    VariantScores,
    outcomes_of,
    parts_of,
    removal,
    scored,
    setting,
)
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evaluation.metrics import Outcome, Tally
from labelkin_ranker.model import Model
from labelkin_ranker.presets import Preset, load_preset

METRICS = ("map", "at_limit.micro.recall", "at_cutoff.micro.f1")
Sweep = Mapping[str, Sequence[object]]


class AblateOptions(TrainOptions, ReadOptions, total=False):
    """`without` names sources, features or groups, joined by `+` to go together. `each` stands
    for every part of one kind, and is `source` if nothing else is asked. `sweep` gives settings,
    named as in a preset's file, each with its values. A `metric` is a path in `Metrics`."""

    each: Part | None
    without: str | Sequence[str]
    sweep: Sweep | None
    metric: str | Sequence[str]
    limit: int


@dataclass(frozen=True, kw_only=True)
class Ablation:
    """The `whole` preset and its `variants`, on `documents` that are `held_out` or were given."""

    preset: str
    documents: int
    held_out: bool
    limit: int
    whole: VariantScores
    variants: tuple[VariantScores, ...]

    def to_json(self) -> dict[str, Any]:
        variants = [each.to_json() for each in self.variants]
        return vars(self) | {"whole": self.whole.to_json(), "variants": variants}


def ablate(
    folder: CollectionFolder,
    sources: Sequence[Source],
    *,
    each: Part | None = None,
    without: str | Sequence[str] = (),
    sweep: Sweep | None = None,
    metric: str | Sequence[str] = (),
    limit: int = 25,
    preset: str | os.PathLike[str] = "default",
    rank_on: Source | None = None,
    seed: int = 0,
    code_depth: int | None = None,
    min_frequency: int = 1,
    progress: Progress = silent,
    **read_options: Unpack[ReadOptions],
) -> Ablation:
    # A run is long, so all that can be refused is refused first.
    whole, removed, metrics = load_preset(preset), _listed(without), _listed(metric) or METRICS
    each = each or (None if removed or sweep else "source")
    _check(whole, each, removed, metrics, limit)
    swept = _swept(whole, sweep or {}, has_files=bool(sources))
    teachers = ranking_documents(folder, rank_on)
    given = documents_of(sources, folder.vocabulary, **read_options)
    documents = _scored_documents(folder, given, teachers) if sources else None

    read = partial(
        corpus_of,
        folder,
        seed=seed,
        code_depth=code_depth,
        min_frequency=min_frequency,
        progress=progress,
    )
    with storage_errors(folder.path):
        bench = _Bench(read, whole, teachers, documents, progress)
        model = bench.model(whole.name, whole)
        features, baseline = model.features, bench.tally(model, limit)
        del model
        removed = [*(parts_of(whole, features, each) if each else ()), *removed]
        changes = {f"without {parts}": removal(whole, parts, features) for parts in removed} | swept
        variants = []
        for number, (name, change) in enumerate(changes.items(), 1):
            step = f"{name} ({number} of {len(changes)})"
            try:
                tally = bench.tally(bench.model(step, whole.overridden(change)), limit)
                variants.append(scored(name, tally, baseline, metrics))
            except InputError as error:
                variants.append(VariantScores(name=name, scores={}, changes={}, failure=str(error)))
    return Ablation(
        preset=whole.name,
        documents=len(baseline.outcomes),
        held_out=documents is None,
        limit=limit,
        whole=scored(whole.name, baseline, None, metrics),
        variants=tuple(variants),
    )


class _Bench:
    def __init__(
        self,
        read: Callable[[Preset], Corpus],
        whole: Preset,
        teachers: Sequence[Document] | None,
        documents: Sequence[Document] | None,
        progress: Progress,
    ) -> None:
        self._read, self._whole, self._progress = read, whole, progress
        self._teachers, self._documents = teachers, documents
        self._trials = Trials(read(whole), whole, teachers)

    def model(self, name: str, preset: Preset) -> Model:
        trials = self._trials
        if preset.sampling != self._whole.sampling:
            trials = Trials(self._read(preset), preset, self._teachers)
        return trials.model(
            preset, lambda step, done, total: self._progress(f"{name}: {step}", done, total)
        )

    def tally(self, model: Model, limit: int) -> Tally:
        self._progress("Scoring", 0, None)
        if self._documents is None:
            outcomes: Iterable[Outcome] = (outcome for _, outcome in model.held_out)
        else:
            outcomes = outcomes_of(model, self._documents)
        return Tally(outcomes, limit=limit, ancestors=model.vocabulary.ancestors)


def _listed(values: str | Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _check(
    whole: Preset, each: str | None, removed: Sequence[str], metrics: Sequence[str], limit: int
) -> None:
    if each is not None and each not in get_args(Part):
        raise InputError(f"each must be one of {', '.join(get_args(Part))}, not {each!r}")
    if each == "group" and not whole.groups:
        raise InputError(f"{whole.name} has no groups; name some under [groups] in a preset file")
    for parts in removed:
        removal(whole, parts)
    example = Outcome(frozenset("a"), ["a"], [1.0], frozenset("a"))
    for metric in metrics:
        Tally([example], limit=limit, ancestors=lambda _: ()).measure(metric)


def _swept(whole: Preset, sweep: Sweep, *, has_files: bool) -> dict[str, dict[str, Any]]:
    changes = {}
    for path, values in sweep.items():
        if isinstance(values, str) or not isinstance(values, Iterable) or not len(values):
            raise InputError(f"the sweep of {path} needs a list of values, not {values!r}")
        for value in values:
            change = changes[f"{path} = {value}"] = setting(whole, path, value)
            if whole.overridden(change).sampling != whole.sampling and not has_files:
                raise InputError(f"{path} changes what is held out; give a file to score on")
    return changes


def _scored_documents(
    folder: CollectionFolder, given: Iterable[Document], teachers: Sequence[Document] | None
) -> list[Document]:
    """The labelled documents, with a warning for whatever would skew their scores."""
    gold = GoldSet(folder.store, lambda each: each.labels, (), False, False)
    shown = list(gold.unlabelled(given))
    gold.check()
    caveats = gold.caveats(folder.vocabulary)
    taught = {document.text_hash for document in teachers or ()}
    if count := sum(document.text_hash in taught for document in shown):
        caveats.append(f"documents that --rank-on has too, which flatters the figures: {count:,}")
    for caveat in caveats:
        warnings.warn(caveat, LabelkinWarning, stacklevel=4)
    return [replace(each, labels=tuple(true)) for each, true in zip(shown, gold.true, strict=True)]

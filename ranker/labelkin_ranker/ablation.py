"""Variants of a preset, each trained on one corpus and scored on the same documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any, Literal

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker.batch import batched
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evaluation.bootstrap import Interval, compare, interval
from labelkin_ranker.evaluation.metrics import Outcome, Tally
from labelkin_ranker.gathering import FIRST_PASS
from labelkin_ranker.held_out import HeldOut
from labelkin_ranker.model import Model
from labelkin_ranker.presets import Preset
from labelkin_ranker.training import Fits, train

Part = Literal["source", "feature", "group"]


@dataclass(frozen=True, kw_only=True)
class VariantScores:
    """Each metric with its 95% interval, and its change from the whole preset's, by the paired
    bootstrap. A variant that cannot be trained has no scores, and `failure` says why."""

    name: str
    scores: Mapping[str, Interval]
    changes: Mapping[str, Interval]
    failure: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "scores": {metric: each.to_json() for metric, each in self.scores.items()},
            "changes": {metric: each.to_json() for metric, each in self.changes.items()},
            "failure": self.failure,
        }


class Trials:
    """Trains one preset after another. A source of the `whole` preset is fitted only once."""

    def __init__(
        self, corpus: Corpus, whole: Preset, rank_on: Sequence[Document] | None = None
    ) -> None:
        self.corpus, self._rank_on = corpus, rank_on
        self._lasting = set(whole.sources.values())
        self._fits: Fits = {}

    def model(self, preset: Preset, progress: Progress = silent) -> Model:
        fits = dict(self._fits)
        model = train(self.corpus, preset, rank_on=self._rank_on, fits=fits, progress=progress)
        # A swept source's fits are not needed again, and would add up.
        self._fits = {key: fit for key, fit in fits.items() if self._lasts(key)}
        return model

    def _lasts(self, key: Any) -> bool:
        return key[0] in self._lasting


def outcomes_of(model: Model, documents: Iterable[Document]) -> Iterator[Outcome]:
    """The model's answer for each labelled document. One with no text gets no labels."""
    for run in batched(documents):
        texts = [document for document in run if document.has_text]
        shown = [replace(document, labels=(), spans=()) for document in texts]
        answers = iter(
            HeldOut.of(texts, model.rank(shown).ranking, model.context.labels) if texts else ()
        )
        for document in run:
            missed = Outcome(frozenset(model.true_labels(document)), [], [], frozenset())
            yield next(answers)[1] if document.has_text else missed


def scored(name: str, tally: Tally, whole: Tally | None, metrics: Sequence[str]) -> VariantScores:
    return VariantScores(
        name=name,
        scores={metric: interval(tally, metric) for metric in metrics},
        changes={each: compare(tally, whole, each).difference for each in metrics} if whole else {},
    )


def parts_of(preset: Preset, features: Sequence[str], kind: Part) -> list[str]:
    """The names of a trained preset's sources, features or groups."""
    own_features = [name for name in features if not name.startswith(f"{FIRST_PASS}.")]
    return list({"source": preset.sources, "feature": own_features, "group": preset.groups}[kind])


def removal(preset: Preset, parts: str, features: Sequence[str] | None = None) -> dict[str, Any]:
    """The change of settings that takes these parts out, such as `F+R`.

    A source goes with its candidates. A group, a feature or a pattern of features takes only
    columns from the learner, and is checked against `features` once those are known.
    """
    sources: dict[str, bool] = {}
    patterns: list[str] = []
    for part in map(str.strip, parts.split("+")):
        if part in preset.groups:
            group = preset.groups[part]
            patterns += [group] if isinstance(group, str) else group
        elif part in preset.sources:
            sources[part] = False
        elif any(fnmatchcase(source, part.partition(".")[0]) for source in preset.sources):
            patterns.append(part)
        else:
            known = ", ".join([*preset.sources, *preset.groups])
            raise InputError(
                f"{preset.name} has no part {part!r}; give one of {known}, or SOURCE.FEATURE"
            )
    for pattern in patterns if features is not None else ():
        own = parts_of(preset, features or (), "feature")
        if not any(fnmatchcase(name, pattern) for name in own):
            alike = [name for name in own if name.startswith(pattern.partition(".")[0])]
            raise InputError(f"no feature matches {pattern!r}; there are {', '.join(alike or own)}")
    return {"sources": sources, "options": {"without": [*preset.options.without, *patterns]}}


def setting(preset: Preset, path: str, value: object) -> dict[str, Any]:
    """The change that gives a setting this value. A source's needs no `sources.` before it."""
    keys = path.split(".")
    change: Any = value
    for key in reversed(["sources", *keys] if keys[0] in preset.sources else keys):
        change = {key: change}
    return dict(change)

"""From evidence sources to a candidate table. Training and serving both come through here."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from labelkin_indexer.errors import LabelkinError
from labelkin_ranker.arrays import Array, Arrays, ranks_within
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, CandidateTable, distinct, labels_in
from labelkin_ranker.evidence import Findings
from labelkin_ranker.presets import Preset

FIRST_PASS = "first_pass"

# A candidate that the first pass puts under this keeps that score, unless it is among the best.
_LEAST_BELIEF = 0.012
_ALWAYS_SURVIVE = 32


@dataclass(frozen=True)
class Gathered:
    """What the sources found in a batch, and the table that the first pass reads."""

    findings: Mapping[str, Findings]
    table: CandidateTable


@dataclass(frozen=True)
class Shortlist:
    """The table that the learner reads: the candidates at `places` of the gathered table."""

    places: Array
    table: CandidateTable


def gather(preset: Preset, learned: Mapping[str, Arrays], batch: Batch) -> Gathered:
    findings = {name: each.examine(batch, learned[name]) for name, each in preset.sources.items()}
    pairs = distinct(
        np.concatenate([each.proposals() for each in findings.values()], dtype=np.int64)
    )
    candidates = Candidates(
        pairs=pairs[batch.labels.is_current[labels_in(pairs)]],
        document_count=len(batch),
        trained_labels=batch.labels.trained,
        mentioned=distinct(np.concatenate([each.mentioned() for each in findings.values()])),
    )
    first = {name: each for name, each in findings.items() if not preset.sources[name].second_pass}
    return Gathered(findings, _table(candidates, _features(preset, first, candidates)))


def shortlist(preset: Preset, gathered: Gathered, log_odds: Array | None) -> Shortlist:
    """Prune by the first pass's log odds, if any, and put the rest to the second-pass sources."""
    table, candidates = gathered.table, gathered.table.candidates
    places, features = np.arange(len(candidates)), {}
    if log_odds is not None:
        beliefs, ranks = probabilities(log_odds), ranks_within(candidates.documents, log_odds)
        is_likely = (beliefs >= _LEAST_BELIEF) | (ranks < _ALWAYS_SURVIVE)
        places = np.flatnonzero(is_likely & (ranks < preset.options.survivors))
        candidates = candidates.take(places, beliefs[places])
        features = {
            f"{FIRST_PASS}.belief": beliefs[places],
            f"{FIRST_PASS}.rank": ranks[places],
            f"{FIRST_PASS}.label_count": candidates.total(beliefs[places]),
        }
    second = {name: f for name, f in gathered.findings.items() if preset.sources[name].second_pass}
    added = _table(candidates, features | _features(preset, second, candidates))
    values = np.concatenate((table.values.take(places, axis=1), added.values))
    return Shortlist(places, CandidateTable(candidates, (*table.names, *added.names), values))


def probabilities(log_odds: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return result


def _features(
    preset: Preset, findings: Mapping[str, Findings], candidates: Candidates
) -> dict[str, Array]:
    return {
        f"{source}.{name}": column
        for source, found in findings.items()
        for name, column in found.features(candidates).items()
        if preset.options.uses(f"{source}.{name}")
    }


def _table(candidates: Candidates, features: Mapping[str, Array]) -> CandidateTable:
    values = np.empty((len(features), len(candidates)), np.float32)
    for row, column in zip(values, features.values(), strict=True):
        row[:] = column
    if not np.isfinite(values).all():
        name = next(name for name, column in features.items() if not np.isfinite(column).all())
        raise LabelkinError(f"the feature {name} is not a finite number; mend its source")
    return CandidateTable(candidates, tuple(features), values)

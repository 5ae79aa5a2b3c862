"""Fits the first pass and the learner, and checks them on documents that they did not see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays, in_threads, starts_of
from labelkin_ranker.candidates import CandidateTable, among, pairs_of
from labelkin_ranker.folds import draw
from labelkin_ranker.gathering import probabilities, shortlist
from labelkin_ranker.lessons import Lesson, check_folds, examples_from
from labelkin_ranker.presets import Preset
from labelkin_ranker.ranking import Ranking

_ENOUGH_TO_CHECK = 1_000


@dataclass(frozen=True)
class Learned:
    """Both passes, and the rankings of the `documents` that they were checked on."""

    first_pass: Arrays
    learner: Arrays
    features: Sequence[str]
    documents: Sequence[Document]
    ranking: Ranking
    is_true: Array


@dataclass(frozen=True)
class _Fit:
    first_pass: Arrays
    learner: Arrays
    features: Sequence[str]
    log_odds: Array


def learn(preset: Preset, lessons: Sequence[Lesson], seed: int) -> Learned:
    """With many documents, one fit leaves an eighth of them out for the check. With few, a
    fifth is left out in turn until enough are checked, and a last fit uses them all."""
    documents = [document for lesson in lessons for document in lesson.documents]
    if len({draw(each, seed) for each in documents}) < 2:
        raise InputError("learning needs two groups of texts; add some, or lower --min-frequency")
    as_stored = np.repeat([each.as_stored for each in lessons], [len(e.documents) for e in lessons])
    has_many = as_stored.sum() >= 4 * _ENOUGH_TO_CHECK
    folds = check_folds(lessons, 8 if has_many else 5, seed)
    firsts = starts_of([len(lesson.documents) for lesson in lessons])[:-1] << 32
    pairs = np.concatenate(
        [
            e.gathered.table.candidates.pairs + first
            for e, first in zip(lessons, firsts, strict=True)
        ]
    )
    is_true = np.concatenate(
        [among(each.gathered.table.candidates.pairs, each.true_pairs) for each in lessons]
    )
    if not len(pairs):
        raise InputError("the sources propose no label for any document; check their texts")

    owners = pairs >> 32
    log_odds = np.zeros(len(pairs), np.float32)
    checked = np.zeros(len(documents), bool)
    for fold in [0] if has_many else np.unique(folds):
        fit = _fit(preset, lessons, folds != fold, seed)
        log_odds[folds[owners] == fold] = fit.log_odds[folds[owners] == fold]
        checked |= as_stored & (folds == fold)
        if checked.sum() >= _ENOUGH_TO_CHECK:
            break
    if not has_many:
        fit = _fit(preset, lessons, np.ones(len(documents), bool), seed)

    kept = checked[owners]
    renumbered = pairs_of((np.cumsum(checked) - 1)[owners[kept]], pairs[kept] & 0xFFFFFFFF)
    ranking = Ranking.of(int(checked.sum()), renumbered, probabilities(log_odds[kept]))
    return Learned(
        fit.first_pass,
        fit.learner,
        fit.features,
        [documents[row] for row in np.flatnonzero(checked)],
        ranking,
        among(ranking.pairs, renumbered[is_true[kept]]),
    )


def _fit(preset: Preset, lessons: Sequence[Lesson], taught: Array, seed: int) -> _Fit:
    """Fit on the documents that are `taught`, and score them all."""
    tables: Sequence[CandidateTable] = [lesson.gathered.table for lesson in lessons]
    first_pass: Arrays = {}
    log_odds = [np.zeros(len(table.candidates), np.float32) for table in tables]
    if pruner := preset.first_pass:
        share = preset.options.negative_share
        first_pass = pruner.fit(examples_from(lessons, tables, log_odds, taught, share, seed), seed)
        log_odds = list(
            in_threads(lambda t: pruner.log_odds(first_pass, t.values, t.candidates.starts), tables)
        )

    def prune(number: int) -> tuple[Array, CandidateTable]:
        kept = shortlist(preset, lessons[number].gathered, log_odds[number] if pruner else None)
        return kept.places, kept.table

    places, tables = zip(*in_threads(prune, range(len(lessons))), strict=True)
    if not tables[0].names:
        raise InputError("the preset leaves the learner no feature; check `features` and `without`")
    priors = [odds[kept] for odds, kept in zip(log_odds, places, strict=True)]
    learner = preset.learner.fit(examples_from(lessons, tables, priors, taught, 1.0, seed), seed)
    for odds, kept, table in zip(log_odds, places, tables, strict=True):
        odds[kept] += preset.learner.log_odds(learner, table.values, table.candidates.starts)
    return _Fit(first_pass, learner, tables[0].names, np.concatenate(log_odds))

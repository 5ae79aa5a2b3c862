"""Specialists for hard labels: recall rules and false-positive filters (Jimeno-Yepes et al. 2012).

This module applies stored ones. Only `training`, and what it imports, needs scikit-learn.
"""

from collections.abc import Iterator

import numpy as np

from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import documents_in, labels_in, pairs_of
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.ranking import Ranking
from labelkin_ranker.specialists.specialist import Specialist, from_arrays
from labelkin_ranker.specialists.terms import TermTable

_WORTH_RANKING = 0.01


def revise(specialists: Arrays, batch: Batch, ranking: Ranking, labels: LabelSpace) -> Ranking:
    """Each specialist scores and selects its own label, also where that was no candidate."""
    table = TermTable.of(batch.documents, batch.context.analyzer)
    others, parts = np.ones(len(ranking.pairs), bool), []
    for number, specialist in _current(specialists, labels):
        own = ranking.labels == number
        others &= ~own
        rows = ranking.documents[own]
        scores, selected = np.zeros(len(batch)), np.zeros(len(batch), bool)
        scores[rows], selected[rows] = ranking.scores[own], ranking.selected[own]
        scores = specialist.revised(table, scores, selected)
        selected = scores >= specialist.threshold
        rows = np.union1d(rows, np.flatnonzero(selected | (scores >= _WORTH_RANKING)))
        pairs = pairs_of(rows, np.full(len(rows), number))
        parts.append((pairs, scores[rows].astype(ranking.scores.dtype), selected[rows]))
    rest = ranking.pairs[others], ranking.scores[others], ranking.selected[others]
    return Ranking.of(len(batch), *map(np.concatenate, zip(rest, *parts, strict=True)))


def remarks(specialists: Arrays, batch: Batch, pairs: Array) -> list[tuple[str, ...]]:
    """For each pair of a document and a label: what its specialist found, if it has one."""
    table = TermTable.of(batch.documents, batch.context.analyzer)
    found = {n: specialist.remarks(table) for n, specialist in _current(specialists, batch.labels)}
    return [
        (found[label][row],) if label in found else ()
        for row, label in zip(documents_in(pairs).tolist(), labels_in(pairs).tolist(), strict=True)
    ]


def labels_of(specialists: Arrays) -> list[str]:
    return [specialist.label for specialist in from_arrays(specialists)]


def _current(specialists: Arrays, labels: LabelSpace) -> Iterator[tuple[int, Specialist]]:
    """Each with its label's number. One whose label has left the vocabulary stays silent."""
    for specialist in from_arrays(specialists):
        if specialist.label in labels.numbers and specialist.label in labels.vocabulary:
            yield labels.numbers[specialist.label], specialist

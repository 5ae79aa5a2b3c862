"""A linear ranker whose weights are tuned one at a time, on MAP itself (Metzler and Croft 2007)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays, Ragged, in_threads, kernel, places_of
from labelkin_ranker.learners import Examples
from labelkin_ranker.learners.weighted_sum import (
    WeightedSum,
    calibrated,
    document_starts,
    over_maxima,
)

# The weights' sizes sum to 1, so these go from a nudge to a step that outweighs all the rest.
_STEPS = np.outer(0.005 * 2.0 ** np.arange(10), [1, -1]).ravel()
_LEAST_GAIN = 2e-4


class Lists(NamedTuple):
    """Each document's candidates, the places among them of the true ones, and how many true
    labels it has, candidates or not."""

    starts: Array
    hits: Ragged
    true_counts: Array


@dataclass(frozen=True, kw_only=True)
class CoordinateAscent(WeightedSum):
    """Climbs MAP over the best `depth`, for at most `rounds` rounds of the features: once from
    equal weights, and `restarts` times from random ones. It looks at up to `max_documents`."""

    restarts: int = 15  # On Small200, four often stopped short of what fewer features reached.
    rounds: int = 25
    depth: int = 25
    max_documents: int = 2_000

    def __post_init__(self) -> None:
        if min(self.rounds, self.depth, self.max_documents) < 1:
            raise InputError("coordinate ascent's rounds, depth and max_documents start from 1")

    def fit(self, examples: Examples, seed: int) -> Arrays:
        starts = document_starts(examples)
        documents = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(starts)))
        documents = np.sort(documents[: self.max_documents])
        starts, places = places_of(starts, documents)
        values = over_maxima(examples.values.take(places, axis=1), starts)
        lists = lists_of(starts, examples.is_true[places], examples.true_counts[documents])
        climbs = in_threads(
            lambda number: self._climb(values, lists, number, seed), range(1 + self.restarts)
        )
        return calibrated(max(climbs, key=lambda climb: climb[0])[1], examples)

    def _climb(self, values: Array, lists: Lists, number: int, seed: int) -> tuple[float, Array]:
        chance = np.random.default_rng([seed, number])
        # Nothing can be learned of a feature that never fired, so it must not count later.
        fired = np.flatnonzero(values.any(axis=1))
        weights = np.zeros(len(values))
        weights[fired] = chance.random(len(fired)) if number else 1
        best = -1.0
        for _ in range(self.rounds):
            before = best
            weights /= max(np.abs(weights).sum(), 1e-12)
            scores = np.einsum("i,ij->j", weights.astype(np.float32), values)
            for feature in chance.permutation(fired):
                # Of equally good steps the first wins: none, and then dropping the feature.
                steps = np.array([0, -weights[feature], *_STEPS], np.float32)
                maps = maps_along(scores, values[feature], steps, lists, self.depth)
                best, step = float(maps.max()), steps[maps.argmax()]
                weights[feature] += step
                scores += step * values[feature]
            if best - before < _LEAST_GAIN:
                break
        return best, weights


def lists_of(starts: Array, is_true: Array, true_counts: Array) -> Lists:
    places = np.flatnonzero(is_true)
    hits = Ragged(np.searchsorted(places, starts), places)
    return Lists(starts, Ragged(hits.starts, places - starts[hits.owners()]), true_counts)


@kernel
def maps_along(scores: Array, feature: Array, steps: Array, lists: Lists, depth: int) -> Array:
    """The MAP of `scores + step * feature` for each step. Of two ties, the earlier ranks first.

    A hit's rank is counted, which for the few hits is far cheaper than a sort.
    """
    maps = np.zeros(len(steps))
    for document in range(len(lists.true_counts)):
        low, high = lists.starts[document], lists.starts[document + 1]
        own_scores, own_feature = scores[low:high], feature[low:high]
        hits = lists.hits.values[lists.hits.starts[document] : lists.hits.starts[document + 1]]
        moved, is_hit = np.empty(high - low, np.float32), np.zeros(depth, np.bool_)
        for step in range(len(steps)):
            for each in range(len(moved)):
                moved[each] = own_scores[each] + steps[step] * own_feature[each]
            for hit in hits:
                rank, score = 0, moved[hit]
                for each in range(hit):
                    rank += moved[each] >= score
                later = moved[hit:]
                for each in range(len(later)):
                    rank += later[each] > score
                if rank < depth:
                    is_hit[rank] = True
            found = 0
            for rank in range(min(depth, len(moved))):
                if is_hit[rank]:
                    found += 1
                    maps[step] += found / (rank + 1) / lists.true_counts[document]
                    is_hit[rank] = False
    return maps / max(len(lists.true_counts), 1)

"""Which documents are held out, so that the learner sees evidence from sources that never saw
its documents."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Array
from labelkin_ranker.keys import key_of

_CROSS_FITTED = 5_000  # Up to here every document is held out in turn, a tenth at a time.


def draw(document: Document, seed: int) -> float:
    """A number in [0, 1) that a group's documents share, and that duplicates share."""
    identity = document.group or (document.text_hash if document.has_text else document.id)
    return (key_of(f"{seed} {identity}") % 2**53) / 2**53


@dataclass(frozen=True)
class Fold:
    """The documents whose draw is at least `low` and less than `high`."""

    low: float = 0.0
    high: float = 0.0

    def holds(self, draws: Any) -> Any:
        return (draws >= self.low) & (draws < self.high)


def plan_folds(lowest_draws: Array, document_count: int, wanted: int) -> list[Fold]:
    """Folds that together hold about `wanted` documents, or all if there are fewer.

    `lowest_draws` are the sorted draws of the first `2 * wanted` of `document_count` documents.
    Each fold costs one fit of every source, so a large corpus gets a single one.
    """
    share = 10 if document_count <= _CROSS_FITTED else 5
    size = min(max(document_count / share, 1), wanted)
    count = max(1, round(min(wanted, document_count) / size))
    edges = np.append(lowest_draws, 1.0)
    cuts = np.unique(
        edges[np.minimum(np.round(np.arange(count + 1) * size), len(edges) - 1).astype(int)]
    )
    return [Fold(float(low), float(high)) for low, high in pairwise(cuts)]

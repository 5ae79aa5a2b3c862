"""Each document's candidates, best first."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labelkin_ranker.arrays import Array, order_within
from labelkin_ranker.candidates import documents_in, labels_in


@dataclass(frozen=True)
class Ranking:
    """Document `i` has entries `starts[i]` to `starts[i + 1]` of the other arrays."""

    starts: Array
    pairs: Array
    scores: Array
    selected: Array

    @classmethod
    def of(
        cls, document_count: int, pairs: Array, scores: Array, selected: Array | None = None
    ) -> Self:
        order = order_within(documents_in(pairs), scores)
        starts = np.searchsorted(documents_in(pairs[order]), np.arange(document_count + 1))
        selected = np.zeros(len(pairs), bool) if selected is None else selected[order]
        return cls(starts, pairs[order], scores[order], selected)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def documents(self) -> Array:
        return documents_in(self.pairs)

    @property
    def labels(self) -> Array:
        return labels_in(self.pairs)

    @property
    def ranks(self) -> Array:
        """Each entry's place in its document, from 0."""
        ranks: Array = np.arange(len(self.pairs)) - self.starts[self.documents]
        return ranks

    def selecting(self, selected: Array) -> Self:
        return replace(self, selected=selected)

    def only(self, kept: Array) -> Self:
        """The entries for which `kept` is true."""
        places = np.flatnonzero(kept)
        starts = np.searchsorted(places, self.starts)
        return type(self)(starts, self.pairs[places], self.scores[places], self.selected[places])

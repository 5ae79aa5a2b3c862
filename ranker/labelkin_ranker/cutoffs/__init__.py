"""Cutoffs, which pick the labels to assign. Each is the class in the module of its name."""

from collections.abc import Sequence
from typing import Protocol

from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.ranking import Ranking


class Cutoff(Protocol):
    """A frozen dataclass of settings."""

    def fit(
        self, corpus: Corpus, documents: Sequence[Document], ranking: Ranking, is_true: Array
    ) -> Arrays:
        """Learn from held-out documents, ranked by a learner that did not see them."""

    def select(self, learned: Arrays, batch: Batch, ranking: Ranking) -> Array:
        """For each entry of the ranking, whether it is assigned."""

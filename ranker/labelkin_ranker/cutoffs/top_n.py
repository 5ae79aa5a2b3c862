"""The same number of labels for every document."""

from collections.abc import Sequence
from dataclasses import dataclass

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.ranking import Ranking


@dataclass(frozen=True, kw_only=True)
class TopN:
    count: int = 25

    def __post_init__(self) -> None:
        if self.count < 1:
            raise InputError(f"cutoff.count must be at least 1, not {self.count}")

    def fit(
        self, corpus: Corpus, documents: Sequence[Document], ranking: Ranking, is_true: Array
    ) -> Arrays:
        return {}

    def select(self, learned: Arrays, batch: Batch, ranking: Ranking) -> Array:
        return ranking.ranks < self.count

"""One probability above which every label is assigned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.ranking import Ranking

_TRIED = np.arange(0.02, 0.905, 0.01)
_NEARLY_BEST = 0.002


@dataclass(frozen=True, kw_only=True)
class Threshold:
    """Learns the threshold of best micro-F1, unless `value` gives one."""

    value: float | None = None

    def fit(
        self, corpus: Corpus, documents: Sequence[Document], ranking: Ranking, is_true: Array
    ) -> Arrays:
        if self.value is not None:
            return {"threshold": np.array([self.value])}
        true_count = sum(len(corpus.labels.names.ids(each.labels)) for each in documents)
        return {"threshold": np.array([best_threshold(ranking.scores, is_true, true_count)])}

    def select(self, learned: Arrays, batch: Batch, ranking: Ranking) -> Array:
        selected: Array = ranking.scores >= learned["threshold"][0]
        return selected


def best_threshold(scores: Array, is_true: Array, true_count: int) -> float:
    """The middle of the thresholds that are about as good as the best, which is steadier."""

    def at_least(values: Array) -> Array:
        return len(values) - np.searchsorted(np.sort(values), _TRIED)

    f1 = 2 * at_least(scores[is_true]) / (at_least(scores) + true_count)
    return round(float(np.median(_TRIED[f1 >= f1.max() - _NEARLY_BEST])), 3)

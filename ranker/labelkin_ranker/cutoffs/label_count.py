"""As many labels as a linear regression on the text's tf-idf expects (Lu 2015, §5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays, places_of
from labelkin_ranker.batch import Batch
from labelkin_ranker.corpus import Corpus, text_key
from labelkin_ranker.keys import key_table, positions_in
from labelkin_ranker.ranking import Ranking

_PARTS = 5


@dataclass(frozen=True, kw_only=True)
class LabelCount:
    """Ridge regression with this `penalty`, on up to `max_documents`. It selects at least one.

    With more terms than documents a regression knows its own documents' counts by heart, which
    would flatter the held-out figures. So five are fitted, each without a fifth of them: a text
    from training is put to the one that never saw it, and a new text to their mean.
    """

    penalty: float = 1.0
    max_documents: int = 10_000

    def __post_init__(self) -> None:
        if self.penalty <= 0 or self.max_documents < _PARTS:
            raise InputError(f"label_count needs penalty > 0 and max_documents >= {_PARTS}")

    def fit(
        self, corpus: Corpus, documents: Sequence[Document], ranking: Ranking, is_true: Array
    ) -> Arrays:
        from scipy.sparse import csr_array
        from sklearn.linear_model import Ridge

        sample, term_count = corpus.sample, len(corpus.context.lexicon)
        rows = corpus.rows[np.unique(sample.text_keys[corpus.rows], return_index=True)[1]]
        rows = rows[: self.max_documents]  # In the order of their hashes, which is at random.
        starts, places = places_of(sample.vectors.starts, rows)
        entries = sample.vectors.weights[places].astype(float), sample.vectors.columns[places]
        # The last column is empty: it keeps a place for the intercept.
        vectors = csr_array((*entries, starts), shape=(len(rows), term_count + 1))
        counts = sample.labels.lengths()[rows]
        parts = np.unique(sample.draws[rows], return_inverse=True)[1] % _PARTS
        weights = np.zeros((_PARTS + 1, term_count + 1), np.float32)
        for part in range(_PARTS):
            rest = np.flatnonzero(parts != part) if parts.any() else np.arange(len(rows))
            ridge = Ridge(self.penalty, solver="lsqr").fit(vectors[rest], counts[rest])
            weights[part], weights[part, -1] = ridge.coef_, ridge.intercept_
        weights[-1] = weights[:-1].mean(axis=0)
        texts = key_table(sample.text_keys[rows])
        return {"weights": weights, "texts": texts, "parts": np.append(parts, _PARTS)}

    def select(self, learned: Arrays, batch: Batch, ranking: Ranking) -> Array:
        keys = np.array([text_key(document) for document in batch.documents], np.int64)
        parts = learned["parts"][positions_in(learned["texts"], keys)]
        vectors, weights = batch.vectors, learned["weights"]
        rows = np.repeat(np.arange(len(batch)), np.diff(vectors.starts))
        products = weights[parts[rows], vectors.columns] * vectors.weights
        counts = np.bincount(rows, products, len(batch)) + weights[parts, -1]
        selected: Array = ranking.ranks < np.maximum(np.rint(counts), 1)[ranking.documents]
        return selected

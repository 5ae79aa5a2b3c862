"""For each label, the documents that could be mistaken for its own.

A classifier learns nearly as much from these as from the whole corpus, at a small part of the cost.
"""

import numpy as np

from labelkin_ranker.arrays import Array, Ragged, Sparse, in_threads
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence.embeddings import Embeddings
from labelkin_ranker.linear import add_rows, best_columns, drain, label_scores
from labelkin_ranker.per_label import for_each_label, strongest

_CENTROID_TERMS = 30
_CENTROID_DOCUMENTS = 200
_CHUNK_ROWS = 32


def confusable_rows(corpus: Corpus, by_embedding: int, by_centroid: int) -> Ragged:
    """The embedding finds what fools a common label, and centroids what fools a rare one."""
    from threadpoolctl import threadpool_limits

    vectors, label_count = corpus.sample.vectors, corpus.labels.row_count
    embedding, centroids = Embeddings().embedding(corpus), _centroids(corpus)
    zeros = np.zeros(label_count, np.float32)

    def nearest(rows: Array) -> Array:
        scores = embedding.texts(vectors, rows) @ embedding.labels.T + embedding.biases
        likely = embedding.numbers[best_columns(scores, by_embedding)]
        near = best_columns(label_scores(vectors, rows, centroids, zeros), by_centroid)
        return np.concatenate((likely, near), axis=1)

    with threadpool_limits(1):
        chunks = np.array_split(corpus.rows, 1 + len(corpus.rows) // _CHUNK_ROWS)
        labels = np.concatenate(list(in_threads(nearest, chunks)))
    starts = np.arange(len(labels) + 1) * labels.shape[1]
    by_row = Sparse(starts, labels.ravel(), np.empty(labels.size, np.float32))
    by_label = by_row.transposed(label_count)
    return Ragged(by_label.starts, corpus.rows.astype(np.int32)[by_label.columns])


def _centroids(corpus: Corpus) -> Sparse:
    """The strongest terms of each label's documents, at unit length, stored a term to a row."""
    vectors, positives = corpus.sample.vectors, corpus.positives

    def centroid(label: int, scratch: Array) -> tuple[Array, Array]:
        own = positives.row(label)
        own = own[:: 1 + len(own) // _CENTROID_DOCUMENTS].copy()
        add_rows(vectors, own, True, scratch)
        terms, totals = drain(vectors, own, scratch, 1e-9)
        kept = strongest(totals, _CENTROID_TERMS)
        totals = totals[kept]
        return terms[kept], totals / (np.sqrt(totals @ totals) + 1e-9)

    return Sparse.of(for_each_label(corpus, centroid)).transposed(len(corpus.context.lexicon))

import numpy as np
import pytest
from scipy import optimize, sparse

from labelkin_ranker.arrays import Sparse
from labelkin_ranker.embedding import Embedding
from labelkin_ranker.linear import (
    add_rows,
    best_columns,
    drain,
    fit_svm,
    label_scores,
    squared_lengths,
)


def random_matrix(rows, columns, seed=0):
    matrix = sparse.random_array((rows, columns), density=0.3, rng=seed, dtype=np.float32).tocsr()
    return matrix.toarray(), Sparse(matrix.indptr.astype(np.int64), matrix.indices, matrix.data)


def test_scores_are_the_matrix_product_plus_the_biases():
    (texts, vectors), (weights, by_term) = random_matrix(6, 40), random_matrix(40, 9, 1)
    biases, rows = np.arange(9, dtype=np.float32), np.array([4, 0])
    assert np.allclose(label_scores(vectors, rows, by_term, biases), texts[rows] @ weights + biases)


@pytest.mark.parametrize("count", [1, 7, 50])
def test_the_best_columns_are_those_that_a_sort_finds(count):
    scores = np.random.default_rng(0).standard_normal((5, 30), np.float32)
    assert np.array_equal(
        np.sort(best_columns(scores, count)), np.sort((-scores).argsort()[:, :count])
    )


@pytest.mark.parametrize("rows", [[3], [0, 1, 2, 5]])
def test_draining_gives_the_large_totals_and_leaves_zeros(rows):
    (dense, vectors), rows = random_matrix(6, 40), np.array(rows, np.int32)
    totals = np.zeros(400 if len(rows) == 1 else 40, np.float32)
    add_rows(vectors, rows, True, totals)
    terms, values = drain(vectors, rows, totals, 0.5)
    assert terms.tolist() == np.flatnonzero(dense[rows].sum(axis=0) >= 0.5).tolist()
    assert np.allclose(values, dense[rows].sum(axis=0)[terms])
    assert not totals.any()


def test_coordinate_descent_comes_near_the_optimum_that_scipy_finds():
    dense, vectors = random_matrix(80, 15)
    signs = np.where(dense[:, :3].sum(axis=1) > 0.6, 1, -1).astype(np.float32)

    def loss(parameters):
        weights, bias = parameters[:-1], parameters[-1]
        slack = np.maximum(0, 1 - signs * (dense @ weights + bias))
        return (weights @ weights + (bias + 1) ** 2 / 0.05) / 2 + 0.5 * slack @ slack

    weights, rows = np.zeros(15, np.float32), np.arange(80, dtype=np.int32)
    _, bias = fit_svm(vectors, squared_lengths(vectors), rows, signs, 0.5, 30, 0, weights)
    assert loss(np.append(weights, bias)) < 1.05 * optimize.minimize(loss, np.zeros(16)).fun


def test_an_embedding_scores_the_sum_of_the_commonest_terms_vectors():
    dense, vectors = random_matrix(6, 40)
    terms, labels, biases = np.random.default_rng(0).standard_normal((3, 25, 8), np.float32)
    embedding = Embedding(terms, labels, biases[:, 0].copy(), np.arange(25), np.arange(25))
    texts = dense[:, :25] @ terms
    texts[:, 0] = 1
    scores = embedding.scores(embedding.texts(vectors, np.arange(6)))
    assert np.allclose(scores, texts @ labels.T + biases[:, 0], atol=1e-4)

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import linear_model

from labelkin_ranker.arrays import Sparse
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.evidence.logistic_regression import LogisticRegression, fit_logistic
from tests.support.corpus import documents


def reference(cost):
    return linear_model.LogisticRegression(C=cost, solver="liblinear", tol=1e-8, max_iter=1000)


def dense(vectors, term_count):
    shape = len(vectors.starts) - 1, term_count
    return csr_array((vectors.weights, vectors.columns, vectors.starts), shape=shape).toarray()


@pytest.mark.parametrize("cost", [0.5, 100.0])
def test_the_weights_are_those_that_scikit_learn_finds(cost):
    chance = np.random.default_rng(0)
    values = (chance.random((60, 40)) * (chance.random((60, 40)) < 0.2)).astype(np.float32)
    signs = np.where(chance.random((60, 16)) < 0.3, 1, -1).astype(np.float32)
    vectors = Sparse.of([(np.flatnonzero(row), row[row > 0]) for row in values])
    visits = np.concatenate([chance.permutation(60) for _ in range(600)])
    weights = fit_logistic(vectors, 40, signs, visits, cost)
    for label in (0, 7, 15):
        expected = reference(cost).fit(values, signs[:, label])
        found = weights[:, label]
        np.testing.assert_allclose(found, [*expected.coef_[0], *expected.intercept_], atol=0.02)


def test_by_default_its_probabilities_are_scikit_learns_on_the_rows_it_may_see(small_corpus):
    corpus, source = replace(small_corpus, rows=np.arange(20, 80)), LogisticRegression()
    batch, labels = Batch(documents(10, seed=5), corpus.context), corpus.labels
    findings = source.examine(batch, source.fit(corpus, {}))
    terms = len(corpus.context.lexicon)
    for label in labels.find(["Asthma", "Aspirin", "Humans"]):
        truth = [label in corpus.sample.labels.row(row) for row in corpus.rows]
        model = reference(source.cost).fit(dense(corpus.sample.vectors, terms)[20:], truth)
        candidates = Candidates(pairs_of(np.arange(10), label), 10, labels.trained)
        expected = model.predict_proba(dense(batch.vectors, terms))[:, 1]
        assert findings.features(candidates)["probability"] == pytest.approx(expected, abs=0.02)


def test_the_best_labels_become_candidates(small_corpus):
    source, [document] = LogisticRegression(proposals=2), documents(1, seed=1)
    findings = source.examine(Batch([document], small_corpus.context), source.fit(small_corpus, {}))
    assert set(findings.proposals()) == set(small_corpus.labels.find(document.labels))

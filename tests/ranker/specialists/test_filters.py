from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from labelkin_ranker.specialists import algorithms
from labelkin_ranker.specialists.f1_svm import most_violating
from labelkin_ranker.specialists.filter_choice import FilterCases, class_noise, training_rows
from labelkin_ranker.specialists.filters import weighted


def presence_of(documents, terms=40, seed=0):
    holds = np.random.default_rng(seed).random((documents, terms)) < 0.3
    return holds, csr_array(holds.astype(np.float32))


@pytest.fixture(scope="module")
def problem():
    """Features and noisy labels of 300 documents to fit on, and the features of 100 more."""
    holds, presence = presence_of(400)
    chance = np.random.default_rng(1)
    truth = holds[:, :5].sum(axis=1) + chance.normal(size=400) > 2.5
    features = weighted(presence, (1 + chance.random(40)).astype(np.float32))
    return features[:300], truth[:300], features[300:]


def test_the_stored_linear_models_answer_as_scikit_learns(problem):
    features, truth, unseen = problem
    svm = LinearSVC(C=0.5).fit(features, truth).decision_function(unseen)
    bayes = MultinomialNB(alpha=0.1).fit(features, truth).predict_log_proba(unseen) @ [-1, 1]
    assert algorithms.linear_svm(features, truth, 0).margins(unseen) == pytest.approx(svm, abs=1e-2)
    assert algorithms.naive_bayes(features, truth, 0).margins(unseen) == pytest.approx(bayes)


def test_the_stored_trees_answer_as_scikit_learns(problem):
    features, truth, unseen = problem
    tree = DecisionTreeClassifier(max_leaf_nodes=32, min_samples_leaf=3, random_state=0)
    booster = AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=2), n_estimators=40, random_state=0
    )
    shares = tree.fit(features.sign(), truth).predict_proba(unseen.sign()) @ [-1, 1]
    votes = booster.fit(features.sign(), truth).decision_function(unseen.sign()) / 2
    assert algorithms.decision_tree(features, truth, 0).margins(unseen) == pytest.approx(shares)
    assert algorithms.adaboost(features, truth, 0).margins(unseen) == pytest.approx(votes)


def test_the_stored_neighbours_answer_as_scikit_learns(problem):
    features, truth, unseen = problem
    reference = KNeighborsClassifier(15, metric="cosine", weights=lambda distance: 1 - distance)
    expected = reference.fit(features, truth).predict_proba(unseen) @ [-1, 1]
    margins = algorithms.nearest_neighbours(features, truth, 0).margins(unseen)
    assert margins == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", algorithms.ALGORITHMS)
def test_documents_with_no_terms_break_no_algorithm(name):
    empty = weighted(csr_array((12, 3), dtype=np.float32), np.ones(3, np.float32))
    margins = algorithms.ALGORITHMS[name](empty, np.arange(12) % 2 == 0, 0).margins(empty)
    assert np.isfinite(margins).all()
    assert len(set(margins)) == 1


@pytest.mark.parametrize("seed", range(8))
def test_the_most_violating_labelling_is_the_one_that_brute_force_finds(seed):
    margins, truth = np.random.default_rng(seed).normal(size=9), np.arange(9) < 1 + seed % 4

    def violation(chosen):
        f1 = 2 * (chosen & truth).sum() / (chosen.sum() + truth.sum())
        return 2 * truth.sum() * (1 - f1) + margins[chosen].sum() - margins[truth].sum()

    best = max(violation(np.array(each)) for each in product([False, True], repeat=9))
    chosen, found = most_violating(margins, truth)
    assert found == pytest.approx(best) == violation(chosen)


def test_the_f1_svm_finds_a_rare_class_that_the_plain_svm_gives_up_on():
    holds, presence = presence_of(3000, terms=10)
    truth = holds[:, :2].all(axis=1) & (np.random.default_rng(2).random(3000) < 0.35)
    features = weighted(presence, np.ones(10, np.float32))
    plain, tuned = (
        f1_score(truth[2000:], fit(features[:2000], truth[:2000], 0).margins(features[2000:]) > 0)
        for fit in (algorithms.linear_svm, algorithms.f1_svm)
    )
    assert plain < 0.1
    assert tuned > 0.3


def test_noise_removal_finds_flipped_labels_and_spares_the_rest():
    holds, presence = presence_of(1000, terms=8)
    flipped = np.arange(1000) % 25 == 0
    noise = class_noise(presence, holds[:, 0] ^ flipped, 0)
    assert noise[flipped].mean() > 0.85
    assert noise[~flipped].mean() < 0.01


def test_balancing_keeps_the_smaller_class_whole():
    truth = np.arange(100) < 12
    rows = training_rows(presence_of(100)[1], truth, balanced=True, denoised=False, seed=0)
    assert (truth[rows].sum(), len(set(rows))) == (12, 24)


def test_cross_validation_tries_24_methods_and_prefers_trees_where_terms_interact():
    holds, presence = presence_of(400, terms=6)
    cases = FilterCases(presence, holds[:, 0] ^ holds[:, 1], list("abcdef"), 0)
    f1 = cases.cross_validate()
    assert len(f1) == 24
    assert max(f1, key=f1.get).algorithm in ("decision tree", "AdaBoost")
    assert max(f1.values()) > 0.99
    assert max(score for method, score in f1.items() if "SVM" in method.algorithm) < 0.95


def test_unseen_margins_know_nothing_of_labels_that_are_pure_chance():
    _, presence = presence_of(200, terms=300)
    cases = FilterCases(presence, np.arange(200) % 2 == 0, list(map(str, range(300))), 0)
    method = next(iter(cases.cross_validate()))
    assert ((cases.unseen_margins(method) > 0) == cases.truth).mean() < 0.6

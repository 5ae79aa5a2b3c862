"""The six algorithms that a filter is chosen from. Each returns its classifier as plain arrays."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from labelkin_ranker.evaluation.label_sets import Floats
from labelkin_ranker.specialists.f1_svm import fit_f1_svm
from labelkin_ranker.specialists.filters import Classifier, Examples, Hyperplane, Trees
from labelkin_ranker.specialists.rules import Flags

_BOOSTING_ROUNDS = 40


def linear_svm(features: csr_array, truth: Flags, seed: int) -> Hyperplane:
    fitted = LinearSVC(C=0.5, dual=False, random_state=seed).fit(features, truth)
    return Hyperplane(np.append(fitted.coef_[0], fitted.intercept_))


def f1_svm(features: csr_array, truth: Flags, seed: int) -> Hyperplane:
    return fit_f1_svm(features, truth)


def naive_bayes(features: csr_array, truth: Flags, seed: int) -> Hyperplane:
    fitted = MultinomialNB(alpha=0.1).fit(features, truth)
    against, in_favour = np.column_stack([fitted.feature_log_prob_, fitted.class_log_prior_])
    return Hyperplane(in_favour - against)


def decision_tree(features: csr_array, truth: Flags, seed: int) -> Trees:
    tree = DecisionTreeClassifier(max_leaf_nodes=32, min_samples_leaf=3, random_state=seed)
    fitted = tree.fit(features.sign(), truth).tree_
    return _joined([fitted], [fitted.value[:, 0, 1] - fitted.value[:, 0, 0]])


def nearest_neighbours(features: csr_array, truth: Flags, seed: int) -> Examples:
    return Examples(features.data, features.indices, features.indptr, np.where(truth, 1.0, -1.0))


def adaboost(features: csr_array, truth: Flags, seed: int) -> Trees:
    """On trees of depth two, which can weigh a pair of terms."""
    booster = AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=2), n_estimators=_BOOSTING_ROUNDS, random_state=seed
    )
    try:
        fitted = booster.fit(features.sign().tocsc(), truth)
    except ValueError:  # No tree beats chance, so there is nothing to boost.
        return decision_tree(features, truth, seed)
    trees = [each.tree_ for each in fitted.estimators_]
    weights = fitted.estimator_weights_[: len(trees)] / fitted.estimator_weights_.sum()
    signs = (2.0 * tree.value[:, 0].argmax(axis=1) - 1 for tree in trees)
    return _joined(trees, [weight * sign for weight, sign in zip(weights, signs, strict=True)])


# Of two that do equally well, the earlier is chosen.
ALGORITHMS: dict[str, Callable[[csr_array, Flags, int], Classifier]] = {
    "linear SVM": linear_svm,
    "F1 SVM": f1_svm,
    "naive Bayes": naive_bayes,
    "decision tree": decision_tree,
    "AdaBoost": adaboost,
    "k-NN": nearest_neighbours,
}


def _joined(trees: Sequence[Any], votes: Sequence[Floats]) -> Trees:
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for root, tree in zip(roots, trees, strict=True):
        own = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(own < 0, np.arange(tree.node_count)[:, None], own))
    columns = np.concatenate([tree.feature for tree in trees]).clip(min=0)
    return Trees(roots, columns, np.concatenate(children), np.concatenate(votes))

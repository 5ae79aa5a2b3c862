"""Recall rules from LDA's terms and from the branches that decision trees share across folds."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from labelkin_ranker.specialists.rules import Flags, Rule, readable_rule

FOLDS = 5
_TOPICS = 8
_TERMS_A_TOPIC = 20
_LDA_DOCUMENTS = 800
_LDA_TERMS = 1500
_TREE_DOCUMENTS = 6000  # Of each class.
_LEAVES = 64
_RECALL_WEIGHT = 2  # Missing a share of the positives costs twice what passing that share does.

T = TypeVar("T")
Branch = tuple[Collection[int], Collection[int]]
"""The columns that are present, and those that are absent."""


def mine_rules(
    presence: csr_array, truth: Flags, terms: Sequence[str], words: Mapping[str, str], seed: int
) -> list[Rule]:
    """The rules of most folds' trees. Each class needs `FOLDS` documents."""
    chance = np.random.default_rng(seed)
    positives, negatives = (
        chance.permutation(np.flatnonzero(truth == kind))[:_TREE_DOCUMENTS] for kind in (1, 0)
    )
    salient = salient_terms(presence[positives], presence[negatives], seed)
    if not len(salient):
        return []
    rows = np.concatenate([positives, negatives])
    holds, truth = presence[rows][:, salient].toarray(), truth[rows]
    trees = []
    for fold, _ in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(holds, truth):
        tree = DecisionTreeClassifier(
            max_leaf_nodes=_LEAVES,
            min_samples_leaf=3,
            class_weight={False: 1, True: _RECALL_WEIGHT * len(negatives) / len(positives)},
            random_state=seed,
        )
        trees.append(tree.fit(holds[fold], truth[fold]).tree_)
    return [
        readable_rule(
            sorted(terms[salient[column]] for column in present),
            sorted(terms[salient[column]] for column in absent),
            words,
        )
        for present, absent in shared_branches(trees)
    ]


def salient_terms(positives: csr_array, negatives: csr_array, seed: int) -> NDArray[np.intp]:
    """The columns that stand out in a topic of the positives, and those that speak against them.

    A term's salience is its part of the divergence between the topic and the negatives.
    """
    inside, outside = (
        (each.sum(axis=0) + 0.5) / (each.shape[0] + 1) for each in (positives, negatives)
    )
    divergence = inside * np.log(inside / outside) * (positives.sum(axis=0) > 1)
    pool = np.argsort(-divergence, kind="stable")[: min(_LDA_TERMS, (divergence > 0).sum())]
    against = np.argsort(-outside * np.log(outside / inside), kind="stable")[:_TERMS_A_TOPIC]
    if not len(pool):
        return against
    sample = positives[:_LDA_DOCUMENTS][:, pool]
    lda = LatentDirichletAllocation(_TOPICS, max_iter=6, max_doc_update_iter=30, random_state=seed)
    topics = lda.fit(sample).components_
    background = outside[pool] / outside[pool].sum()
    shares = topics / topics.sum(axis=1, keepdims=True)
    salience = shares * np.log(shares / background)
    best = np.argsort(-salience, axis=1, kind="stable")[:, :_TERMS_A_TOPIC]
    # The label's own words are spread over all topics, and may top none.
    return np.unique(np.concatenate([pool[best.ravel()], pool[:_TERMS_A_TOPIC], against]))


def shared_branches(trees: Sequence[Any]) -> list[Branch]:
    """The branches of most of these trees, less any that a wider one covers.

    A branch's absent terms mostly record the order of the splits, which differs between folds,
    and leaving them out only adds recall. But a common label, such as Humans, is likely where
    nothing speaks against it: that gives one more rule, of absent terms alone.
    """
    branches = _of_most([set(_positive_branches(tree)) for tree in trees])
    widest = [terms for terms in branches if not any(other < terms for other in branches)]
    against = _of_most([_exclusions(tree) for tree in trees])
    shared: list[Branch] = [(terms, ()) for terms in sorted(map(sorted, widest))]
    return [*shared, ((), against)] if against else shared


def _of_most(sets: Sequence[set[T]]) -> set[T]:
    votes = Counter(member for each in sets for member in each)
    return {member for member, count in votes.items() if count > len(sets) / 2}


def _is_positive(tree: Any, node: int) -> bool:
    return bool(tree.value[node, 0, 1] > tree.value[node, 0, 0])


def _positive_branches(tree: Any) -> Iterator[frozenset[int]]:
    """The fewest present terms that lead to mostly positive documents."""
    paths = [(0, frozenset[int]())]
    while paths:
        node, present = paths.pop()
        without, holding = tree.children_left[node], tree.children_right[node]
        if without >= 0:
            longer = present | {int(tree.feature[node])}
            paths.append((without, present))
            if _is_positive(tree, holding):
                yield longer
            else:
                paths.append((holding, longer))


def _exclusions(tree: Any) -> set[int]:
    """The terms that lead to negatives, if a document with no term at all is positive."""
    node, terms = 0, set()
    while tree.children_left[node] >= 0:
        if not _is_positive(tree, tree.children_right[node]):
            terms.add(int(tree.feature[node]))
        node = tree.children_left[node]
    return terms if _is_positive(tree, node) else set()

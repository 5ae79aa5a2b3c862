"""Choosing a label's false-positive filter by cross-validation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.model_selection import StratifiedKFold

from labelkin_ranker.evaluation.label_sets import Floats, Scores
from labelkin_ranker.specialists.algorithms import ALGORITHMS, decision_tree
from labelkin_ranker.specialists.filters import Filter, weighted
from labelkin_ranker.specialists.rules import Flags

Rows = NDArray[np.intp]

MIN_EXAMPLES = 6  # Of each class: two for every fold.
_FOLDS = 3
_PARTITIONS = 5
# These bound the time, whatever the corpus: 24 methods are tried in every fold.
_DOCUMENTS_TO_CHOOSE = 5000
_DOCUMENTS_TO_FIT = 20_000
_DOCUMENTS_A_TERM = 5
_TERMS = (100, 3000)


class Method(NamedTuple):
    algorithm: str
    balanced: bool
    denoised: bool

    def __str__(self) -> str:
        return self.algorithm + ", balanced" * self.balanced + ", noise removed" * self.denoised


@dataclass(frozen=True)
class FilterCases:
    """The documents that reach a filter, and whether each has the label."""

    presence: csr_array
    truth: Flags
    terms: Sequence[str]
    seed: int

    @property
    def suffice(self) -> bool:
        return bool(
            self.presence.nnz and min(self.truth.sum(), (~self.truth).sum()) >= MIN_EXAMPLES
        )

    def cross_validate(self) -> dict[Method, float]:
        """Each method's F1 on documents that it was not fitted on."""
        rows = self._sample(np.arange(len(self.truth)), _DOCUMENTS_TO_CHOOSE)
        # A sampled document stands for all those of its class that were left out.
        weights = np.bincount(self.truth) / np.bincount(self.truth[rows])
        counts: dict[Method, Floats] = defaultdict(lambda: np.zeros(3))
        for fitting, scoring in self._folds(rows):
            columns, idf, features = self._features(fitting)
            unseen = weighted(self.presence[scoring][:, columns], idf)
            truth, answers = self.truth[fitting], self.truth[scoring]
            for denoised, balanced in product((False, True), repeat=2):
                kept = training_rows(features, truth, balanced, denoised, self.seed)
                for name, algorithm in ALGORITHMS.items():
                    passed = algorithm(features[kept], truth[kept], self.seed).margins(unseen) > 0
                    wrong, right = weights * np.bincount(answers[passed], minlength=2)
                    found = [right, right + wrong, weights[1] * answers.sum()]
                    counts[Method(name, balanced, denoised)] += found
        return {method: Scores.of_counts(*each).f1 for method, each in counts.items()}

    def fit(self, method: Method) -> Filter:
        return self._fit(method, np.arange(len(self.truth)))[0]

    def unseen_margins(self, method: Method) -> Floats:
        """Each document's margin, from a filter that was fitted without it."""
        margins = np.zeros(len(self.truth))
        for fitting, scoring in self._folds(np.arange(len(self.truth))):
            fitted, columns = self._fit(method, fitting)
            features = weighted(self.presence[scoring][:, columns], fitted.idf)
            margins[scoring] = fitted.classifier.margins(features)
        return margins

    def _fit(self, method: Method, rows: Rows) -> tuple[Filter, Rows]:
        rows = self._sample(rows, _DOCUMENTS_TO_FIT)
        (columns, idf, features), truth = self._features(rows), self.truth[rows]
        kept = training_rows(features, truth, method.balanced, method.denoised, self.seed)
        classifier = ALGORITHMS[method.algorithm](features[kept], truth[kept], self.seed)
        terms = [self.terms[column] for column in columns]
        return Filter(str(method), terms, idf, classifier), columns

    def _features(self, rows: Rows) -> tuple[Rows, NDArray[np.float32], csr_array]:
        """The terms that tell the classes apart best, by chi-squared, on these documents alone."""
        presence, truth = self.presence[rows], self.truth[rows]
        holding, share = presence.sum(axis=0), truth.mean()
        surplus = truth.astype(np.float32) @ presence - holding * share
        chi_squared = surplus**2 / ((holding + 1) * (len(rows) - holding + 1)) * (holding > 1)
        wanted = np.clip(len(rows) // _DOCUMENTS_A_TERM, *_TERMS)
        columns = np.sort(np.argsort(-chi_squared, kind="stable")[:wanted])
        idf = (1 + np.log((len(rows) + 1) / (holding[columns] + 1))).astype(np.float32)
        return columns, idf, weighted(presence[:, columns], idf)

    def _folds(self, rows: Rows) -> Iterator[tuple[Rows, Rows]]:
        folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=self.seed)
        return ((rows[one], rows[other]) for one, other in folds.split(rows, self.truth[rows]))

    def _sample(self, rows: Rows, most: int) -> Rows:
        """The classes keep their proportions, but a rare one is not thinned to nothing."""
        chance, kept = np.random.default_rng(self.seed), []
        for members in (rows[self.truth[rows]], rows[~self.truth[rows]]):
            wanted = max(round(len(members) * most / len(rows)), 10 * MIN_EXAMPLES)
            kept.append(chance.permutation(members)[:wanted])
        return np.sort(np.concatenate(kept))


def training_rows(
    features: csr_array, truth: Flags, balanced: bool, denoised: bool, seed: int
) -> Rows:
    """Balancing drops documents of the larger class, at random, until the two are equal."""
    rows = np.arange(len(truth))
    if balanced:
        chance, smaller = np.random.default_rng(seed), min(truth.sum(), (~truth).sum())
        classes = (chance.permutation(rows[truth == kind])[:smaller] for kind in (True, False))
        rows = np.sort(np.concatenate(list(classes)))
    return rows[~class_noise(features[rows], truth[rows], seed)] if denoised else rows


def class_noise(features: csr_array, truth: Flags, seed: int) -> Flags:
    """The partitioning filter of Zhu, Wu and Chen (2003), with majority voting.

    A tree is grown on each part. A document is noise if its own part's tree, which has seen
    it, gets it wrong, and so do most of the others. Nothing is, if that would wipe out a class.
    """
    nothing = np.zeros(len(truth), dtype=bool)
    if min(truth.sum(), (~truth).sum()) < _PARTITIONS:
        return nothing
    errors, own_error = np.zeros(len(truth)), nothing.copy()
    for _, part in StratifiedKFold(_PARTITIONS, shuffle=True, random_state=seed).split(
        truth, truth
    ):
        wrong = (decision_tree(features[part], truth[part], seed).margins(features) > 0) != truth
        errors += wrong
        own_error[part] = wrong[part]
    noise: Flags = own_error & (errors > _PARTITIONS / 2)
    return noise if len(np.unique(truth[~noise])) == 2 else nothing

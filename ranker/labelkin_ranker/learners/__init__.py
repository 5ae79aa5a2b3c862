"""Learners, which turn a candidate table into probabilities. Each is the class in the module
of its name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from labelkin_ranker.arrays import Array, Arrays


@dataclass(frozen=True)
class Examples:
    """Candidates whose truth is known. `values` has the shape (features, candidates).

    `documents` numbers each candidate's document, in ascending order. `true_counts` holds, for
    each such number, how many true labels there are, candidates or not. `priors` holds the log
    odds from an earlier pass, to which the learner adds, or zeros. `weights` says how many
    candidates each stands for.
    """

    values: Array
    is_true: Array
    documents: Array
    true_counts: Array
    priors: Array
    weights: Array
    names: Sequence[str] = ()


class Learner(Protocol):
    """A frozen dataclass of settings."""

    def fit(self, examples: Examples, seed: int) -> Arrays:
        """The same examples and seed give the same arrays."""

    def log_odds(self, learned: Arrays, values: Array, starts: Array) -> Array:
        """What to add to each candidate's prior. A document's candidates begin at its `starts`."""

    def contributions(self, learned: Arrays, values: Array, starts: Array) -> Array:
        """How far each feature moves each candidate from a typical one, shaped as `values`."""

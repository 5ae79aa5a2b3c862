"""Recall rules: a document passes if it meets any one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelkin_ranker.specialists.terms import TermTable

Flags = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Rule:
    """All of the terms `present`, and none of those `absent`. `text` is the readable form."""

    present: tuple[str, ...]
    absent: tuple[str, ...]
    text: str


def readable_rule(present: Sequence[str], absent: Sequence[str], words: Mapping[str, str]) -> Rule:
    """`words` gives the word to show for a stem."""

    def shown(term: str) -> str:
        return '"' + " ".join(words.get(stem, stem) for stem in term.split()) + '"'

    conditions = [*map(shown, present), *(f"NOT {shown(term)}" for term in absent)]
    return Rule(tuple(present), tuple(absent), " AND ".join(conditions))


def meets(rules: Sequence[Rule], table: TermTable) -> Flags:
    """Whether each document meets each rule: shape (documents, rules)."""
    terms = sorted({term for rule in rules for term in (*rule.present, *rule.absent)})
    holds = table.columns(terms).astype(bool).toarray()
    met = np.zeros((len(table), len(rules)), dtype=bool)
    for position, rule in enumerate(rules):
        present, absent = ([*map(terms.index, each)] for each in (rule.present, rule.absent))
        met[:, position] = holds[:, present].all(axis=1) & ~holds[:, absent].any(axis=1)
    return met


def passes(rules: Sequence[Rule], table: TermTable) -> Flags:
    return np.asarray(meets(rules, table).any(axis=1))

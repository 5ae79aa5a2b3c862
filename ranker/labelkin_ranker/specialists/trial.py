"""What came of training one label's specialist: the tables of Jimeno-Yepes et al. 2012."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from labelkin_ranker.evaluation.label_sets import Scores


@dataclass(frozen=True, slots=True)
class RuleReport:
    """A rule, and how it does alone on the documents that it was learned from (Table 2)."""

    text: str
    precision: float
    recall: float


@dataclass(frozen=True, slots=True)
class Stage:
    """A row of Table 4. With a filter: the `method` chosen, and each one's cross-validated F1."""

    scores: Scores
    method: str | None = None
    cross_validation: Mapping[str, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Trial:
    """`stages` are scored on the judging documents, of which `positives` have the label.

    They are `system`, `system_filtered`, `rules`, `rules_filtered`, `no_children`,
    `no_children_filtered` and `specialist`, less any that lacked examples. `too_broad` of the
    rules' `false_positives` have one of the label's `descendants` (Table 3).
    """

    id: str
    name: str
    kept: bool
    reason: str
    positives: int
    stages: Mapping[str, Stage]
    rules: Sequence[RuleReport]
    descendants: int
    false_positives: int
    too_broad: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

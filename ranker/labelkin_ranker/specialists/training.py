"""Training one label's specialist, and judging it on documents that had no part in that."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.evaluation.breakdowns import name_of
from labelkin_ranker.evaluation.label_sets import Floats, Scores
from labelkin_ranker.specialists.decisions import best_threshold, fit_weights, verdict
from labelkin_ranker.specialists.filter_choice import MIN_EXAMPLES, FilterCases
from labelkin_ranker.specialists.filters import Filter
from labelkin_ranker.specialists.material import Material
from labelkin_ranker.specialists.rule_mining import mine_rules
from labelkin_ranker.specialists.rules import Flags, Rule, meets, passes
from labelkin_ranker.specialists.specialist import Specialist, log_odds, logistic, signals
from labelkin_ranker.specialists.trial import RuleReport, Stage, Trial


@dataclass(frozen=True)
class Verdicts:
    """A system's answers for one label, on each answered document.

    A specialist keeps to the system's `threshold`, since a lower one for a hard label would buy
    that label's F1 with everyone's precision. With none to keep to, it learns its own.
    """

    scores: Floats
    selected: Flags
    threshold: float | None


class _Filtering(NamedTuple):
    """A filter, and for each answered document a margin from one that had not seen it."""

    filter: Filter | None
    margins: Floats
    cross_validation: dict[str, float]


def train_specialist(
    label: str, material: Material, system: Verdicts, vocabulary: Vocabulary, seed: int
) -> tuple[Specialist, Trial]:
    truth, fitting, judging = material.having_any({label}), material.fitting, material.judging
    own_truth, choosing = truth[: len(judging)], ~judging
    table = material.table

    rules: list[Rule] = []
    if min(truth[fitting].sum(), (~truth[fitting]).sum()) >= MIN_EXAMPLES:
        rules = mine_rules(
            table.presence[fitting], truth[fitting], table.terms, material.words, seed
        )
    passed = passes(rules, table)
    descendants = set(vocabulary.descendants(label))
    too_broad = passed & ~truth & material.having_any(descendants)

    reaching = {"system": material.padded(system.selected)}
    if rules:
        reaching["rules"] = passed
    if too_broad.any():
        reaching["no_children"] = passed & ~too_broad
    stages, filterings = {}, {}
    for name, rows in reaching.items():
        chosen = rows[: len(judging)]
        stages[name] = Stage(_scores(chosen[judging], own_truth[judging]))
        found = filterings[name] = _filtering(material, rows & fitting, truth, seed)
        if found.filter:
            scores = _scores((chosen & (found.margins > 0))[judging], own_truth[judging])
            stages[f"{name}_filtered"] = Stage(scores, found.filter.method, found.cross_validation)

    of_rules = filterings.get("rules", _Filtering(None, np.zeros(len(judging)), {}))
    of_system, odds = filterings["system"], log_odds(system.scores)
    evidence = signals(
        system.scores, passed[: len(judging)], system.selected, of_rules.margins, of_system.margins
    )
    weights = fit_weights(evidence[choosing], odds[choosing], own_truth[choosing])
    revised = logistic(odds + evidence @ weights)
    specialist = Specialist(
        label=label,
        rules=rules,
        rules_filter=of_rules.filter,
        system_filter=of_system.filter,
        weights=weights,
        threshold=system.threshold or best_threshold(revised[choosing], own_truth[choosing]),
    )
    decisions = revised >= specialist.threshold
    stages["specialist"] = Stage(_scores(decisions[judging], own_truth[judging]))
    kept, reason = verdict(system.selected[judging], decisions[judging], own_truth[judging], seed)

    alone = [_scores(column, truth[fitting]) for column in meets(rules, table)[fitting].T]
    reports = [RuleReport(r.text, s.precision, s.recall) for r, s in zip(rules, alone, strict=True)]
    trial = Trial(
        id=label,
        name=name_of(label, vocabulary),
        kept=kept,
        reason=reason,
        positives=int(own_truth[judging].sum()),
        stages=stages,
        rules=sorted(reports, key=lambda report: -report.recall),
        descendants=len(descendants),
        false_positives=int((passed & ~truth).sum()),
        too_broad=int(too_broad.sum()),
    )
    return specialist, trial


def _filtering(material: Material, rows: Flags, truth: Flags, seed: int) -> _Filtering:
    cases = FilterCases(material.table.presence[rows], truth[rows], material.table.terms, seed)
    if not cases.suffice:
        return _Filtering(None, np.zeros(len(material.answered)), {})
    f1 = cases.cross_validate()
    method = max(f1, key=f1.__getitem__)
    fitted = cases.fit(method)
    margins = fitted.margins(material.answered)
    seen = rows[: len(margins)]
    margins[seen] = cases.unseen_margins(method)[: seen.sum()]
    return _Filtering(fitted, margins, {str(each): score for each, score in f1.items()})


def _scores(chosen: Flags, truth: Flags) -> Scores:
    return Scores.of_counts((chosen & truth).sum(), chosen.sum(), truth.sum())

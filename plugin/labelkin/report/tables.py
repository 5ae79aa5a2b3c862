"""An evaluation's tables, as the terminal and the page both show them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labelkin.evaluating import Evaluation
    from labelkin_ranker.evaluation.assessment import Assessment
    from labelkin_ranker.evaluation.bootstrap import Interval
    from labelkin_ranker.evaluation.breakdowns import LabelGroup
    from labelkin_ranker.evaluation.label_sets import Scores

SCORE_COLUMNS = ("Precision", "Recall", "F1", "F2")
_MOST_ROWS = 30
_OF_SELECTED = "Micro and macro scores with no @ are of the selected labels."


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def figures(scores: Scores) -> list[str]:
    return list(map(figure, astuple(scores)))


def metric_name(metric: str, limit: int) -> str:
    match metric.split("."):
        case ["at_limit", average, score]:
            return f"{average.capitalize()} {score}@{limit}"
        case ["at_cutoff", average, score]:
            return f"{average.capitalize()} {'F1' if score == 'f1' else score}"
    return f"{'MAP' if metric == 'map' else 'nDCG'}@{limit}"


def scope(evaluation: Evaluation) -> str:
    """One sentence on what was scored, and what was not."""
    counts = evaluation.counts
    remarks = [
        ("titles only", evaluation.title_only),
        (f"{counts.without_text:,} with no text", counts.without_text),
        (f"{counts.in_index:,} in the index", counts.in_index),
        (f"{counts.without_labels:,} with no labels left out", counts.without_labels),
        (f"{counts.machine_indexed:,} machine-indexed left out", counts.machine_indexed),
    ]
    said = "; ".join(remark for remark, applies in remarks if applies)
    total = evaluation.metrics.documents
    documents = f"{total:,} document{'s' * (total != 1)}" + (f" ({said})" if said else "")
    return f"{documents}, model {evaluation.model}"


def headline(evaluation: Evaluation) -> Table:
    ours, limit = evaluation.metrics, evaluation.metrics.limit
    if evaluation.run is None:
        rows = [
            [metric_name(metric, limit), figure(each.value), _span(each)]
            for metric, each in evaluation.intervals.items()
        ]
        rows.append(["Candidate recall", figure(ours.candidate_recall), ""])
        rows.append(["Calibration error", figure(ours.calibration_error), ""])
        return Table("Summary", ["Metric", "Value", "95% interval"], rows, _OF_SELECTED)
    theirs = evaluation.run.metrics
    rows = [
        [
            metric_name(each.metric, limit),
            figure(each.first),
            figure(each.second),
            f"{each.difference.value:+.3f}",
            _span(each.difference, "+"),
            figure(each.p),
        ]
        for each in evaluation.comparisons
    ]
    for name, values in [
        ("Candidate recall", (ours.candidate_recall, theirs.candidate_recall)),
        ("Calibration error", (ours.calibration_error, theirs.calibration_error)),
    ]:
        rows.append([name, *map(figure, values), "", "", ""])
    columns = ["Metric", evaluation.name, evaluation.run.name, "Difference", "95% interval", "p"]
    note = f"{_OF_SELECTED} The bootstrap is paired, and gives no p below 0.001."
    return Table("Summary", columns, rows, note)


def averages(system: Assessment) -> Table:
    metrics = system.metrics
    places = {"Selected": metrics.at_cutoff, f"Best {metrics.limit}": metrics.at_limit}
    rows = [
        [place, name, *figures(scores)]
        for place, each in places.items()
        for name, scores in [
            ("example-based", each.example),
            ("micro", each.micro),
            ("macro", each.macro),
            ("hierarchical", each.hierarchical),
        ]
        if scores
    ]
    return Table("Averages", ["Labels", "Average", *SCORE_COLUMNS], rows)


def at_ranks(system: Assessment) -> Table:
    metrics = system.metrics
    rows = [
        ["Precision", *map(figure, metrics.precision_at.values())],
        ["Recall", *map(figure, metrics.recall_at.values())],
    ]
    return Table("At each rank", ["", *(f"@{k}" for k in metrics.precision_at)], rows)


def by_frequency(system: Assessment) -> Table:
    return _label_groups("By frequency", ["ln", "In training"], system.by_frequency)


def by_tree(system: Assessment) -> Table:
    return _label_groups("By tree", ["Tree", "Name"], system.by_tree)


def by_label(system: Assessment) -> Table:
    rows = [
        [
            label.id,
            label.name,
            *_counts(
                label.frequency, label.true_positives, label.false_positives, label.false_negatives
            ),
            *figures(label.scores),
        ]
        for label in system.by_label[:_MOST_ROWS]
    ]
    columns = ["Label", "Name", "In training", "Right", "Wrong", "Missed", *SCORE_COLUMNS]
    return Table("By label, most errors first", columns, rows, _more(len(system.by_label)))


def children(system: Assessment) -> Table:
    labels = sorted(
        (each for each in system.by_label if each.too_broad), key=lambda e: -e.too_broad
    )
    rows = [
        [each.id, each.name, *_counts(each.descendants, each.too_broad, each.false_positives)]
        for each in labels[:_MOST_ROWS]
    ]
    note = (
        f"{system.too_broad:,} of {system.false_positives:,} wrong labels are too broad: "
        f"one of their descendants is a true label. {_more(len(labels))}"
    )
    columns = ["Label", "Name", "Descendants", "Too broad", "Wrong"]
    return Table("Children analysis", columns, rows, note.strip())


def by_field(system: Assessment, field: str) -> Table:
    groups = system.by_field[field]
    # Years stand in their order, so cutting the list short would hide the latest.
    shown = {g.value for g in sorted(groups, key=lambda g: -g.documents)[:_MOST_ROWS]}
    rows = [
        [group.value, *_counts(group.documents), figure(group.map), *figures(group.micro)]
        for group in groups
        if group.value in shown
    ]
    columns = [field, "Documents", metric_name("map", system.metrics.limit), *SCORE_COLUMNS]
    return Table(f"By {field}", columns, rows, f"Micro averages. {_more(len(groups))}".strip())


BREAKDOWNS = {"frequency": by_frequency, "tree": by_tree, "children": children, "label": by_label}


def _label_groups(title: str, heads: Sequence[str], groups: Iterable[LabelGroup]) -> Table:
    rows = [
        [
            group.key,
            group.name,
            *_counts(group.labels, group.occurrences),
            *figures(group.macro)[:3],
            figure(group.micro.f1),
        ]
        for group in groups
    ]
    columns = [*heads, "Labels", "True", *SCORE_COLUMNS[:3], "Micro F1"]
    return Table(title, columns, rows, "Precision, recall and F1 are macro averages.")


def _counts(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]


def _span(interval: Interval, sign: str = "") -> str:
    return f"{interval.low:{sign}.3f} to {interval.high:{sign}.3f}"


def _more(total: int) -> str:
    return f"{_MOST_ROWS} of {total:,} are shown; the JSON has all." if total > _MOST_ROWS else ""

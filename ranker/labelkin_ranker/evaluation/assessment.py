"""All that is measured of one system: its metrics, their intervals and the break-downs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.evaluation import breakdowns
from labelkin_ranker.evaluation.bootstrap import Interval, interval
from labelkin_ranker.evaluation.breakdowns import DocumentGroup, LabelErrors, LabelGroup
from labelkin_ranker.evaluation.metrics import Metrics, Tally

HEADLINE_METRICS = (
    "map",
    "ndcg",
    "at_limit.micro.recall",
    "at_cutoff.micro.precision",
    "at_cutoff.micro.recall",
    "at_cutoff.micro.f1",
    "at_cutoff.macro.f1",
)


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """`intervals` has the headline metrics, by their paths in `metrics`."""

    name: str
    metrics: Metrics
    intervals: Mapping[str, Interval]
    by_frequency: Sequence[LabelGroup] = field(repr=False)
    by_tree: Sequence[LabelGroup] = field(repr=False)
    by_field: Mapping[str, Sequence[DocumentGroup]] = field(repr=False)
    by_label: Sequence[LabelErrors] = field(repr=False)

    @property
    def false_positives(self) -> int:
        return sum(label.false_positives for label in self.by_label)

    @property
    def too_broad(self) -> int:
        """The false positives that have a true label among their descendants."""
        return sum(label.too_broad for label in self.by_label)

    def to_json(self, *, with_labels: bool = True) -> dict[str, Any]:
        record = {
            "name": self.name,
            **self.metrics.to_json(),
            "intervals": {metric: each.to_json() for metric, each in self.intervals.items()},
            "children": {"false_positives": self.false_positives, "too_broad": self.too_broad},
            "by_frequency": list(map(asdict, self.by_frequency)),
            "by_tree": list(map(asdict, self.by_tree)),
            "by_field": {name: list(map(asdict, rows)) for name, rows in self.by_field.items()},
        }
        return record | {"by_label": list(map(asdict, self.by_label))} if with_labels else record


def assess(
    name: str,
    tally: Tally,
    vocabulary: Vocabulary,
    frequency: Callable[[str], int],
    fields: Mapping[str, Sequence[Sequence[str]]],
) -> Assessment:
    """`fields` has, under each field's name, every document's values."""
    labels = breakdowns.by_label(tally, vocabulary, frequency)
    return Assessment(
        name=name,
        metrics=tally.metrics(),
        intervals={metric: interval(tally, metric) for metric in HEADLINE_METRICS},
        by_frequency=breakdowns.by_frequency(labels, tally.unpredicted_precision),
        by_tree=breakdowns.by_tree(labels, vocabulary, tally.unpredicted_precision),
        by_field={key: breakdowns.by_value(tally, values) for key, values in fields.items()},
        by_label=labels,
    )

"""The report: one HTML page with no script, and nothing to fetch."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, tostring

from labelkin.report import tables
from labelkin.report.charts import Point, Series, chart
from labelkin.report.markup import tag
from labelkin.report.tables import Table
from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.evaluation import curves
from labelkin_ranker.evaluation.assessment import Assessment
from labelkin_ranker.evaluation.breakdowns import LabelErrors, name_of
from labelkin_ranker.evaluation.metrics import Outcome, Tally

if TYPE_CHECKING:
    from labelkin.evaluating import Evaluation

_WORST = (20, 5)  # Labels, and check tags.
_EXAMPLES = 3
_NUMBER = re.compile(r"[-+–\d,. to]*")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(
    evaluation: Evaluation,
    tallies: Sequence[Tally],
    captions: Sequence[tuple[str, str]],
    vocabulary: Vocabulary,
) -> bytes:
    """`tallies` are those of `evaluation.systems`; `captions` are each document's id and title."""
    systems = evaluation.systems
    title = f"Evaluation of {evaluation.name}"
    sections = {
        "Summary": [
            _table(tables.headline(evaluation), ""),
            tag("div", *_charts(systems, tallies), class_="pair"),
        ],
        "Metrics": _for_each(systems, [tables.averages, tables.at_ranks]),
        "Break-downs": _for_each(
            systems,
            [
                tables.by_frequency,
                tables.by_tree,
                tables.children,
                *(partial(tables.by_field, field=field) for field in evaluation.by_field),
            ],
        ),
    }
    # Check tags are so common that they would crowd out every other label.
    for are_tags, name in [(False, "Worst labels"), (True, "Worst check tags")]:
        kind = (e for e in evaluation.by_label if vocabulary.is_check_tag(e.id) == are_tags)
        if worst := [each for each in islice(kind, _WORST[are_tags]) if each.errors]:
            outcomes = tallies[0].outcomes
            sections[name] = [_worst_label(each, outcomes, captions, vocabulary) for each in worst]
    anchors = {name: name.lower().replace(" ", "-") for name in sections}
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", files(__package__).joinpath("page.css").read_text("utf-8")),
    )
    body = tag(
        "main",
        tag("h1", title),
        tag("p", f"{tables.scope(evaluation)}.", class_="note"),
        *(tag("p", caveat, class_="caveat") for caveat in evaluation.caveats),
        tag("nav", *(tag("a", name, href=f"#{anchor}") for name, anchor in anchors.items())),
        *(tag("section", tag("h2", n), *parts, id=anchors[n]) for n, parts in sections.items()),
    )
    html = tostring(tag("html", head, tag("body", body), lang="en"), "unicode", method="html")
    return f"<!doctype html>\n{html}\n".encode(errors="replace")


def _for_each(
    systems: Sequence[Assessment], kinds: Sequence[Callable[[Assessment], Table]]
) -> list[Element]:
    made = ((make(each), each.name) for make in kinds for each in systems)
    return [_table(table, table.title + f": {name}" * (len(systems) > 1)) for table, name in made]


def _table(table: Table, heading: str) -> Element:
    kinds = [
        "number" if all(_NUMBER.fullmatch(row[column]) for row in table.rows) else "text"
        for column in range(len(table.columns))
    ]

    def row(cell_tag: str, cells: Sequence[str]) -> Element:
        return tag("tr", *(tag(cell_tag, c, class_=k) for c, k in zip(cells, kinds, strict=True)))

    body = tag("tbody", *(row("td", cells) for cells in table.rows))
    grid = tag("table", tag("thead", row("th", table.columns)), body)
    return tag(
        "div",
        tag("h3", heading) if heading else "",
        tag("div", grid, class_="scrolls", tabindex=0) if table.rows else "",
        tag("p", table.note, class_="note") if table.note else "",
    )


def _charts(systems: Sequence[Assessment], tallies: Sequence[Tally]) -> Iterator[Element]:
    trade_offs, calibrations = [], []
    for system, tally in zip(systems, tallies, strict=True):
        points = curves.precision_recall(tally.outcomes, by_rank=not tally.is_probable)
        micro = system.metrics.at_cutoff.micro
        tooltip = f"Selected: precision {micro.precision:.3f}, recall {micro.recall:.3f}"
        trade_offs.append(
            Series(
                system.name if tally.is_probable else f"{system.name}, by rank",
                [Point(point.recall, point.precision) for point in points],
                [Point(micro.recall, micro.precision, tooltip)],
            )
        )
        bins = [
            Point(expected, found, f"{count:,} at about {expected:.2f}: {found:.0%} are right")
            for count, expected, found in curves.calibration(tally)
        ]
        calibrations.append(Series(system.name, bins, bins))
    yield chart(
        "Precision and recall",
        ("Recall", "Precision"),
        trade_offs,
        "Micro averages as the threshold falls. The dot marks the selected labels.",
    )
    yield chart(
        "Calibration",
        ("Mean score", "Share that is right"),
        calibrations,
        f"Each document's best {tallies[0].limit} labels. Below the diagonal, scores are too high.",
        diagonal=True,
    )


def _worst_label(
    label: LabelErrors,
    outcomes: Sequence[Outcome],
    captions: Sequence[tuple[str, str]],
    vocabulary: Vocabulary,
) -> Element:
    narrower = set(vocabulary.descendants(label.id))
    wrong: list[tuple[float, Element]] = []
    missed: list[tuple[float, Element]] = []
    for outcome, (document_id, caption) in zip(outcomes, captions, strict=True):
        if (label.id in outcome.true) == (label.id in outcome.selected):
            continue
        score = dict(zip(outcome.ranked, outcome.scores, strict=True)).get(label.id)
        remark = "not a candidate" if score is None else f"score {score:.2f}"
        if label.id in outcome.selected and (instead := sorted(outcome.true & narrower)):
            remark += f"; has {name_of(instead[0], vocabulary)} instead"
        example = tag(
            "li", tag("bdi", caption), tag("small", tag("bdi", document_id), f" · {remark}")
        )
        (missed if label.id in outcome.true else wrong).append((score or 0, example))
    wrong.sort(key=lambda pair: -pair[0])
    missed.sort(key=lambda pair: pair[0])
    counts = (
        f"{label.id} · {label.true_positives:,} right, {label.false_positives:,} wrong, "
        f"{label.false_negatives:,} missed · F1 {label.scores.f1:.3f}"
    )
    lists = (
        tag("div", tag("h4", heading), tag("ul", *(example for _, example in found[:_EXAMPLES])))
        for heading, found in [("Wrong, surest first", wrong), ("Missed, furthest first", missed)]
        if found
    )
    return tag(
        "article",
        tag("h3", label.name),
        tag("p", counts, class_="note"),
        tag("div", *lists, class_="pair"),
    )

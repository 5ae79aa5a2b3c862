"""Line charts on the unit square, as inline SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from labelkin.report.markup import tag

_LEFT, _TOP, _WIDTH, _HEIGHT = 52, 12, 400, 300


class Point(NamedTuple):
    x: float
    y: float
    tooltip: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    line: Sequence[Point]
    marks: Sequence[Point]


def chart(
    title: str,
    axes: tuple[str, str],
    series: Sequence[Series],
    note: str,
    *,
    diagonal: bool = False,
) -> Element:
    """A series keeps its colour by its place in the list, even where another is empty."""
    drawing = tag(
        "svg",
        *_grid(*axes),
        viewBox=f"0 0 {_LEFT + _WIDTH + 14} {_TOP + _HEIGHT + 46}",
        role="img",
        aria_label=f"{title}: {axes[1]} against {axes[0]}",
    )
    if diagonal:
        drawing.append(_line([Point(0, 0), Point(1, 1)], "ideal"))
    legend = tag("ul", class_="legend")
    for number, each in enumerate(series):
        if each.line or each.marks:
            marks = (
                tag("circle", tag("title", mark.tooltip), cx=_x(mark.x), cy=_y(mark.y), r=4.5)
                for mark in each.marks
            )
            drawing.append(tag("g", _line(each.line, "curve"), *marks, class_=f"series{number}"))
            legend.append(tag("li", each.name, class_=f"series{number}"))
    return tag("figure", tag("h3", title), legend, drawing, tag("figcaption", note))


def _grid(x_name: str, y_name: str) -> Iterator[Element]:
    for tick in (fifth / 5 for fifth in range(6)):
        yield _line([Point(tick, 0), Point(tick, 1)], "grid")
        yield _line([Point(0, tick), Point(1, tick)], "grid")
        yield tag("text", f"{tick:.1f}", x=_x(tick), y=_y(0) + 18, text_anchor="middle")
        yield tag("text", f"{tick:.1f}", x=_x(0) - 8, y=_y(tick) + 4, text_anchor="end")
    yield tag("text", x_name, x=_x(0.5), y=_y(0) + 40, text_anchor="middle")
    yield tag(
        "text", y_name, transform=f"translate(13 {_y(0.5)}) rotate(-90)", text_anchor="middle"
    )


def _line(points: Sequence[Point], kind: str) -> Element:
    return tag(
        "polyline", points=" ".join(f"{_x(p.x):.1f},{_y(p.y):.1f}" for p in points), class_=kind
    )


def _x(share: float) -> float:
    return _LEFT + share * _WIDTH


def _y(share: float) -> float:
    return _TOP + (1 - share) * _HEIGHT

"""Suggestions and their evidence, for a person to read."""

import shutil
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee

import click

from labelkin.cli.terminal import printable
from labelkin_indexer.document import Document
from labelkin_ranker.suggestions import DocumentSuggestions, Evidence, Mention, Suggestion

_MENTIONS, _SHARES = 4, 4
_INDENT = " " * 7


def print_suggestions(
    documents: Iterable[Document],
    suggest: Callable[[Iterable[Document]], Iterator[DocumentSuggestions]],
    *,
    headed: bool,
    limited: bool,
) -> None:
    """`headed` puts each document's id and title first. `limited` marks the selected labels."""
    shown, asked = tee(documents)
    for number, (answer, document) in enumerate(zip(suggest(asked), shown, strict=True)):
        if headed:
            heading = printable(f"{document.id}  {document.title or document.text[:200]}")
            click.secho("\n" * bool(number) + _cut(heading, _width()), bold=True)
        if answer.labels:
            _print_labels(answer.labels, limited)
        elif not document.has_text:
            click.echo("It has no text.")
        else:
            click.echo(
                "No label fits." if limited else "No label is selected; --limit 5 shows the best."
            )


def _print_labels(labels: Sequence[Suggestion], limited: bool) -> None:
    id_width = max(len(label.id) for label in labels)
    click.secho(f"Score  {'Id':{id_width}}  Label" + "  (* selected)" * limited, dim=True)
    for label in labels:
        mark = "*" if limited and label.selected else " "
        line = f"{label.score:.2f}{mark}  {label.id:{id_width}}  {label.name}"
        click.secho(printable(line), bold=label.evidence is not None, dim=not label.selected)
        if label.conflicts:
            _print_detail("conflict", f"may not be assigned with {', '.join(label.conflicts)}")
        for heading, detail in _details(label.evidence) if label.evidence else ():
            _print_detail(heading, detail)


def _details(evidence: Evidence) -> Iterator[tuple[str, str]]:
    if evidence.mentions:
        more = len(evidence.mentions) - _MENTIONS
        listed = ", ".join(map(_mention, evidence.mentions[:_MENTIONS]))
        yield "mentions", listed + f" and {more} more" * (more > 0)
    if evidence.words:
        yield "words", ", ".join(evidence.words)
    for place, similar in enumerate(evidence.neighbours):
        line = printable(f"{similar.id} ({similar.similarity:.2f}) {similar.title}")
        yield "" if place else "neighbours", _cut(line, _width() - len(_INDENT) - 12)
    for remark in evidence.remarks:
        yield "also", remark
    if shares := list(evidence.shares.items())[:_SHARES]:
        yield "shares", ", ".join(f"{source} {share:.0%}" for source, share in shares)


def _mention(mention: Mention) -> str:
    where = f"{mention.note or mention.field} {mention.start}-{mention.end}"
    return f'"{mention.text}" ({", ".join((where, *mention.marks))})'


def _print_detail(heading: str, detail: str) -> None:
    lines = textwrap.wrap(printable(detail), _width() - len(_INDENT) - 12)
    for place, line in enumerate(lines):
        click.echo(_INDENT + click.style(f"{'' if place else heading:12}", dim=True) + line)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _width() -> int:
    return max(shutil.get_terminal_size((100, 24)).columns, 50)

"""What the commands show. Whatever came from a user's file passes through `printable`."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from labelkin_indexer.progress import Progress, silent

# Control codes, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[-+−–]?[\d,.]*%?")
_PIPE_WIDTH = 160


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    return _UNPRINTABLE.sub(" ", text)


def warn(message: str) -> None:
    click.echo(f"Warning: {printable(message)}", err=True)


def print_json(value: object, *, indent: bool = False) -> None:
    """Print JSON as UTF-8, escaping the control codes that JSON itself lets through."""
    import orjson

    text = orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else None).decode()
    escaped = _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    click.echo(escaped.encode())


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[str]], *, title: str | None = None
) -> None:
    """Print cells as plain text, never as markup. Columns of numbers stand to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[printable(cell) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(columns))
    for position, column in enumerate(columns):
        is_numeric = all(_NUMBER.fullmatch(row[position]) for row in cells)
        table.add_column(Text(column), justify="right" if is_numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    if title:
        click.secho(printable(title), bold=True)
    Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(table)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A callback that draws the current step on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    current: dict[str, bars.TaskID] = {}

    def show(step: str, done: int, total: int | None) -> None:
        if step not in current:
            while current:
                display.remove_task(current.popitem()[1])
            current[step] = display.add_task(printable(step), total=total)
        display.update(current[step], completed=done, total=total)

    with display:
        yield show

"""`labelkin evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labelkin.cli.read_options import read_options
from labelkin.cli.terminal import print_json, print_table, printable, progress_bars
from labelkin.collection import Collection
from labelkin.report import tables

if TYPE_CHECKING:
    from labelkin.evaluating import Evaluation


def _cutoff(context: click.Context, option: click.Parameter, value: str | None) -> int | str | None:
    if value in (None, "true-count"):
        return value
    if value and value.isdecimal() and int(value) >= 1:
        return int(value)
    raise click.BadParameter(f"{value!r} is neither a number of labels nor true-count")


@click.command("evaluate")
@click.argument("name")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=25,
    show_default=True,
    metavar="N",
    help="How many of each document's best labels count for MAP and nDCG.",
)
@click.option(
    "--cutoff",
    callback=_cutoff,
    metavar="N|true-count",
    help="Select the best N labels, or as many as are true, in place of the model's cutoff.",
)
@click.option("--threshold", type=click.FloatRange(0, 1), help="Select from this score up.")
@click.option("--prefer-specific", is_flag=True, help="As for `suggest`.")
@click.option("--title-only", is_flag=True, help="Show the model nothing but each title.")
@click.option("--skip-machine-indexed", is_flag=True, help="Leave out what a machine labelled.")
@click.option(
    "--unpredicted-precision",
    type=click.IntRange(0, 1),
    default=0,
    show_default=True,
    metavar="0|1",
    help="The precision, in macro averages, of a label that is never chosen.",
)
@click.option(
    "--by",
    multiple=True,
    metavar="WHAT",
    help="Break down by label, frequency, tree, children, or a field such as year. Repeatable.",
)
@click.option(
    "--run",
    type=click.Path(path_type=Path),
    help="Score another system's output too, as JSON Lines or from MTI, and compare.",
)
@click.option("--report", type=click.Path(path_type=Path), help="Also write one HTML page.")
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table")
@read_options
def command(name: str, files: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Score the suggestions for the documents in FILE against their labels.

    Use documents that the model was not trained on.
    """
    with Collection.open(name) as collection, progress_bars() as progress:
        evaluation = collection.evaluate(*files, progress=progress, **options)
    if output_format == "json":
        print_json(evaluation.to_json(with_labels="label" in options["by"]), indent=True)
    else:
        _print(evaluation, options["by"])
    if options["report"]:
        click.echo(f"Wrote {printable(str(options['report']))}", err=True)


def _print(evaluation: Evaluation, by: tuple[str, ...]) -> None:
    click.echo(printable(tables.scope(evaluation)))
    show(tables.headline(evaluation))
    for system in evaluation.systems:
        shown = [tables.averages(system), tables.at_ranks(system)] + [
            tables.BREAKDOWNS[key](system)
            if key in tables.BREAKDOWNS
            else tables.by_field(system, key)
            for key in dict.fromkeys(by)
        ]
        for table in shown:
            show(table, f": {system.name}" if evaluation.run else "")


def show(table: tables.Table, suffix: str = "") -> None:
    click.echo()
    if table.rows:
        print_table(table.columns, table.rows, title=table.title + suffix)
    else:
        click.secho(printable(table.title + suffix), bold=True)
    if table.note:
        click.echo(printable(table.note))

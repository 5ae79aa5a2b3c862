"""`labelkin ablate`."""

from __future__ import annotations

import tomllib
from typing import TYPE_CHECKING, Any

import click

from labelkin.cli.read_options import read_options
from labelkin.cli.terminal import print_json, print_table, printable, progress_bars
from labelkin.cli.train import command as train
from labelkin.collection import Collection
from labelkin.report.tables import metric_name

if TYPE_CHECKING:
    from labelkin.ablating import Ablation
    from labelkin_ranker.evaluation.bootstrap import Interval


def _sweep(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, list[Any]]:
    sweep: dict[str, list[Any]] = {}
    for each in given:
        path, _, written = map(str.strip, each.partition("="))
        if not path or not written.strip(", "):
            raise click.BadParameter(f"{each!r} is not like neighbours.near=5,10,20")
        sweep.setdefault(path, []).extend(_values(written))
    return sweep


def _values(written: str) -> list[Any]:
    """TOML's values, except that a word needs no quotes."""
    try:
        return list(tomllib.loads(f"values = [{written}]")["values"])
    except ValueError:
        words = [word.strip() for word in written.split(",") if word.strip()]
        return words if words == [written] else [value for w in words for value in _values(w)]


@click.command("ablate")
@click.argument("name")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--each",
    type=click.Choice(["source", "feature", "group"]),
    help="Leave out each part of this kind in turn. With no other choice, each source.",
)
@click.option(
    "--without",
    multiple=True,
    metavar="PART[+PART]",
    help="Leave out this source, feature or group, or several together. Repeatable.",
)
@click.option(
    "--sweep",
    multiple=True,
    callback=_sweep,
    metavar="SETTING=A,B",
    help="Try each value, as in random_indexing.dimension=200,500. Repeatable.",
)
@click.option(
    "--metric",
    multiple=True,
    metavar="PATH",
    help="Such as map, recall_at.10 or at_cutoff.macro.f1. Repeatable.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=25,
    show_default=True,
    metavar="N",
    help="How many of each document's best labels count for MAP and at_limit.",
)
@read_options
def command(name: str, files: tuple[str, ...], output: str, **options: Any) -> None:
    """Train a preset on NAME whole, and again for each change, and compare the scores.

    They are scored on FILE, or else on held-out documents. The stored model stays as it is.
    """
    with Collection.open(name) as collection, progress_bars() as progress:
        ablation = collection.ablate(*files, progress=progress, **options)
    if output == "json":
        print_json(ablation.to_json(), indent=True)
    else:
        _print(ablation)


command.params += [each for each in train.params if isinstance(each, click.Option)]


def _print(ablation: Ablation) -> None:
    metrics, whole = list(ablation.whole.scores), ablation.whole
    columns = ["Variant", *(metric_name(metric, ablation.limit) for metric in metrics)]
    rows = [[whole.name, *(f"{each.value:.3f} {_range(each)}" for each in whole.scores.values())]]
    for variant in ablation.variants:
        cells = [
            f"{variant.scores[metric].value:.3f} {change.value:+.3f} {_range(change, '+')}"
            for metric, change in variant.changes.items()
        ]
        rows.append([variant.name, *(cells or ["–"] * len(metrics))])
    kind = "held-out documents" if ablation.held_out else "documents"
    print_table(columns, rows, title=f"Scored on {ablation.documents:,} {kind}")
    click.echo("A variant has its score, its change, and the 95% interval of that change.")
    for variant in ablation.variants:
        if variant.failure:
            click.echo(printable(f"No model {variant.name}: {variant.failure}"))


def _range(interval: Interval, sign: str = "") -> str:
    return f"({interval.low:{sign}.3f} to {interval.high:{sign}.3f})"

from dataclasses import asdict

import click

from labelkin.cli.terminal import print_json, print_table, warn
from labelkin.collection import Collection


@click.command("related")
@click.argument("name")
@click.argument("label")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True)
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table")
def command(name: str, label: str, limit: int, output: str) -> None:
    """Show the labels nearest to LABEL, an id or a name, by random-indexing vector."""
    with Collection.open(name) as collection:
        related = collection.related(label, limit=limit)
    if output == "json":
        print_json([asdict(each) for each in related], indent=True)
    elif related:
        rows = ([f"{each.similarity:.2f}", each.id, each.name] for each in related)
        print_table(["Cosine", "Id", "Label"], rows)
    else:
        warn(f"no document had {label!r} when the model was trained, so nothing is related to it")

from typing import Any

import click

from labelkin.cli.info import describe_model
from labelkin.cli.terminal import print_json, progress_bars
from labelkin.collection import Collection


@click.command("train")
@click.argument("name")
@click.option(
    "--preset",
    default="default",
    metavar="NAME|FILE",
    help="default, thesis-mesh, thesis-icd, mti, or a TOML file that changes one.",
)
@click.option("--rank-on", metavar="FILE", help="Train the learner on these documents.")
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="The same seed gives the same model."
)
@click.option(
    "--code-depth",
    type=click.IntRange(min=1),
    metavar="N",
    help="Cut codes to N characters: 4 makes 800.21 into 800.2.",
)
@click.option(
    "--min-frequency",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Leave out labels with fewer than N documents.",
)
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table")
def command(name: str, output: str, **options: Any) -> None:
    """Learn from the documents stored in NAME.

    The old model goes on answering until the new one is whole.
    """
    with Collection.open(name) as collection, progress_bars() as progress:
        model = collection.train(progress=progress, **options)
    if output == "json":
        print_json(model.to_json(), indent=True)
    else:
        click.echo("\n".join(describe_model(model)))

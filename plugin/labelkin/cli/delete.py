import sys

import click

from labelkin.collection import Collection


@click.command("delete")
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. Only a terminal is asked.")
def command(name: str, yes: bool) -> None:
    """Remove the collection NAME: its documents, reviews and models.

    On a cluster, only the indices that it made are removed.
    """
    collection = Collection.open(name)
    if not yes and sys.stdin.isatty():
        click.confirm(f"Delete {name!r}, with its documents and reviews?", abort=True, err=True)
    collection.delete()
    click.echo(f"Deleted {name}.", err=True)

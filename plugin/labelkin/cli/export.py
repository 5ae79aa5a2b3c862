"""`labelkin export`."""

import click

from labelkin.cli.terminal import print_json


@click.command("export")
@click.argument("name")
@click.option("--vocabulary", metavar="FILE", help="Also write the whole vocabulary to this file.")
def command(name: str, vocabulary: str | None) -> None:
    """Print the documents of the collection NAME as JSON Lines.

    To copy a collection, or move it to the other store:

    \b
        labelkin export old --vocabulary labels.jsonl > documents.jsonl
        labelkin index new documents.jsonl --vocabulary labels.jsonl
    """
    from labelkin.collection import Collection

    with Collection.open(name) as collection:
        for document in collection.export(vocabulary=vocabulary):
            print_json(document.to_json())

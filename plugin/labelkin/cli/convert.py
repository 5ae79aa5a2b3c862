"""`labelkin convert`."""

from typing import Any

import click

from labelkin.cli.read_options import read_options
from labelkin.cli.terminal import print_json


@click.command("convert")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--vocabulary",
    metavar="FILE",
    multiple=True,
    help="Print labels as this vocabulary's ids. Several files merge by id.",
)
@read_options
def command(files: tuple[str, ...], **options: Any) -> None:
    """Print files as labelkin reads them, as JSON Lines.

    A FILE is a file of any known format, a folder, or - for standard input.
    """
    from labelkin.reading import read_documents

    for document in read_documents(*files, **options):
        print_json(document.to_json())

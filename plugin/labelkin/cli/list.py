import click

from labelkin.cli.terminal import print_json, print_table, warn
from labelkin.folder import CollectionFolder, home_folder
from labelkin_indexer.errors import LabelkinError


@click.command("list")
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table")
def command(output: str) -> None:
    """List the collections. No search server is asked anything."""
    rows = []
    for name in CollectionFolder.names():
        try:
            folder = CollectionFolder(name)
        except LabelkinError as error:
            warn(str(error))
            continue
        settings, model = folder.settings, folder.models.current_id()
        rows.append(
            {"name": name, "language": settings.language, "url": settings.url, "model": model}
        )
    if output == "json":
        print_json(rows, indent=True)
    elif rows:
        print_table(
            ["Name", "Language", "Store", "Model"],
            (
                [
                    f"{row['name']}",
                    f"{row['language']}",
                    row["url"] or "embedded",
                    row["model"] or "none",
                ]
                for row in rows
            ),
        )
    else:
        click.echo(f"No collections in {home_folder()}; make one with `labelkin index`.", err=True)

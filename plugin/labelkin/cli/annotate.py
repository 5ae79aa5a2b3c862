"""`labelkin annotate`."""

from typing import Any

import click

from labelkin.cli.terminal import print_json, print_table, printable, progress_bars
from labelkin.collection import Collection
from labelkin.suggestions_field import SUGGESTIONS_FIELD


@click.command()
@click.argument("name")
@click.option("--index", required=True, help="Your index, alias or pattern.")
@click.option("--field", default=SUGGESTIONS_FIELD, show_default=True, help="The field to write.")
@click.option("--query", help="Only the documents that match: a query string, or JSON.")
@click.option("--id-field", metavar="PATH", help="As given to `index`.  [default: _id]")
@click.option("--title-field", metavar="PATH", help="Such as article.title.  [default: title]")
@click.option("--text-field", metavar="PATH", help="[default: text, or else abstract]")
@click.option("--group-field", metavar="PATH", help="As given to `index`: a patient, say.")
@click.option("--slice", metavar="I/N", help="Do the Ith of N shares, counting from 1.")
@click.option("--dry-run", is_flag=True, help="Count, show the first few, and write nothing.")
@click.option("--force", is_flag=True, help="Redo the documents that are up to date too.")
@click.option("--limit", type=click.IntRange(1), help="Write the best N labels, selected or not.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="Select from this score up.")
@click.option("--include", multiple=True, metavar="LABEL", help="Only these; LABEL+ is a subtree.")
@click.option("--exclude", multiple=True, metavar="LABEL", help="Never these.")
@click.option("--billable-only", is_flag=True, help="Only codes that can be assigned.")
@click.option("--prefer-specific", is_flag=True, help="Drop a label when one below it is chosen.")
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table")
def command(name: str, output: str, **options: Any) -> None:
    """Write suggestions into a field of each document of your own search index.

    No other field is touched. Documents that are up to date are passed over, so the same command
    resumes a stopped run, takes in new documents, and redoes them all after `train`.
    """
    with Collection.open(name) as collection, progress_bars() as progress:
        report = collection.annotate(progress=progress, **options)
    if output == "json":
        print_json(report.to_json())
        return
    if report.preview:
        rows = [
            (each.id, "; ".join(label.name for label in each.labels)) for each in report.preview
        ]
        print_table(["Document", "Labels"], rows)
    verb = "Would annotate" if report.dry_run else "Annotated"
    count = report.pending if report.dry_run else report.annotated
    summary = (
        f"{verb} {count:,} document{'s' * (count != 1)} of {report.index}, "
        f"in the field {report.field}, with model {report.model}."
    )
    if not report.pending:
        summary += " Every document that matches is up to date."
    if report.without_text and not report.dry_run:
        summary += f" {report.without_text:,} had no text, and so got no labels."
    if report.deleted:
        summary += f" {report.deleted:,} had been deleted meanwhile."
    click.echo(printable(summary))

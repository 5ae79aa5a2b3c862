"""`labelkin index`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from labelkin.cli.read_options import read_options
from labelkin.cli.terminal import print_json, progress_bars
from labelkin_indexer.errors import InputError, LabelkinError

if TYPE_CHECKING:
    from labelkin.collection import Collection
    from labelkin.indexing import IndexReport


@click.command("index")
@click.argument("name")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "--vocabulary",
    metavar="FILE",
    multiple=True,
    help="The labels, in place of the stored ones. Several files merge by id.",
)
@click.option("--language", help="A new collection's language: any of Snowball's.  [default: en]")
@click.option("--url", help="Keep a new collection on this Elasticsearch or OpenSearch server.")
@click.option("--shards", type=click.IntRange(1), help="Shards of a new collection's index.")
@click.option("--replicas", type=click.IntRange(0), help="Replicas of a new collection's index.")
@click.option("--from-index", metavar="INDEX", help="Read your own index on that server.")
@click.option("--query", help="Take only the documents of --from-index that match this.")
@click.option("--skip-invalid", is_flag=True, help="Go on past bad records, and write them out.")
@click.option(
    "--rejects",
    metavar="FILE",
    help="Where --skip-invalid writes them.  [default: NAME.rejects.jsonl]",
)
@click.option(
    "--format", "format_", type=click.Choice(["table", "json"]), default="table", show_default=True
)
@read_options
def command(name: str, files: tuple[str, ...], format_: str, **options: Any) -> None:
    """Store labelled documents, and a vocabulary, in the collection NAME.

    A FILE is a file of any known format, a folder, or - for standard input. Everything is read
    and checked before anything changes. The collection is made if there is none.
    """
    if not (files or options["vocabulary"] or options["from_index"]):
        raise click.UsageError("give a FILE, --vocabulary or --from-index")
    if options["skip_invalid"] and not options["rejects"]:
        options["rejects"] = f"{name}.rejects.jsonl"
    settings = {key: options.pop(key) for key in ("language", "url", "shards", "replicas")}
    given = {key: value for key, value in settings.items() if value is not None}
    with _collection(name, given) as collection, progress_bars() as progress:
        report = collection.index(*files, progress=progress, **options)
    if format_ == "json":
        print_json(report.to_json())
    else:
        click.echo("\n".join(_summary(name, report)))


@contextmanager
def _collection(name: str, settings: dict[str, Any]) -> Iterator[Collection]:
    from labelkin.collection import Collection
    from labelkin.folder import CollectionFolder

    is_new = not CollectionFolder.exists(name)
    if is_new:
        Collection.create(name, **settings).close()
    folder = CollectionFolder(name)
    with Collection(folder) as collection:
        if not is_new:
            _check_remembered(name, settings, vars(folder.settings))
        try:
            yield collection
        except BaseException:
            with suppress(LabelkinError):
                if is_new and not folder.vocabulary and not folder.store.count():
                    collection.delete()
            raise


def _check_remembered(name: str, given: dict[str, Any], remembered: dict[str, Any]) -> None:
    from labelkin_indexer.languages import iso_code

    for key, value in given.items():
        usual = iso_code if key == "language" else lambda each: str(each).rstrip("/")
        if usual(value) != usual(remembered[key]):
            was = f"--{key} {remembered[key]}" if remembered[key] is not None else f"no --{key}"
            raise InputError(
                f"{name!r} was made with {was}; leave --{key} out, or export it and index it "
                "under another name"
            )


def _summary(name: str, report: IndexReport) -> Iterator[str]:
    always = {
        "added": report.added,
        "replaced": report.replaced,
        "deleted": report.deleted,
        "unchanged": report.unchanged,
        "without labels": report.without_labels,
    }
    seldom = {
        "without text": report.without_text,
        "superseded": report.superseded,
        "kept as reviewed": report.kept_reviewed,
        "rejected": report.rejected,
    }
    yield f"Documents: {_counts(always, seldom)}"
    labels = {"added": report.labels_added, "unknown": len(report.unknown_labels)}
    altered = {
        "renamed": report.labels_renamed,
        "removed": report.labels_removed,
        "otherwise changed": report.labels_changed,
    }
    yield f"Labels: {_counts(labels, altered)}"
    holds = f"{name} holds {report.documents:,} documents and {report.labels:,} labels."
    if not report.has_changes:
        yield f"Nothing changed: {holds}"
    else:
        yield f"{holds} Next: labelkin train {name}" if report.documents else holds


def _counts(always: dict[str, int], seldom: dict[str, int]) -> str:
    shown = always | {what: count for what, count in seldom.items() if count}
    return ", ".join(f"{count:,} {what}" for what, count in shown.items())

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any

import click

from labelkin.cli.read_options import read_options
from labelkin.cli.suggestion_view import print_suggestions
from labelkin.cli.terminal import progress_bars
from labelkin.collection import Collection
from labelkin.writing import OUTPUT_FORMATS, write_suggestions
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.progress import silent
from labelkin_ranker.suggestions import DocumentSuggestions


@click.command("suggest")
@click.argument("name")
@click.argument("text", required=False)
@click.option("--title", default="", help="The title that goes with TEXT.")
@click.option(
    "--input",
    "files",
    multiple=True,
    metavar="FILE",
    help="A file or folder of documents; - is standard input.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Give the best N labels, selected or not.",
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Select by this probability, not by the model's cutoff.",
)
@click.option("--explain", is_flag=True, help="Give the evidence for each label.")
@click.option(
    "--include",
    multiple=True,
    metavar="LABEL",
    help="Only this label; LABEL+ is its subtree, as is a tree number.",
)
@click.option("--exclude", multiple=True, metavar="LABEL", help="Not this label or subtree.")
@click.option("--billable-only", is_flag=True, help="Leave out categories that cannot be billed.")
@click.option(
    "--prefer-specific", is_flag=True, help="Unselect a label whose descendant is selected."
)
@click.option("--format", "output", type=click.Choice(["table", *OUTPUT_FORMATS]), default="table")
@read_options
def command(
    name: str, text: str | None, title: str, files: tuple[str, ...], output: str, **flags: Any
) -> None:
    """Suggest labels for TEXT, for the documents of --input, or for a text on standard input."""
    from labelkin.reading import ReadOptions, Source, documents_of
    from labelkin.suggesting import suggest_many

    if files and (text is not None or title):
        raise click.UsageError("give TEXT or --input, not both")
    reading = {key: flags.pop(key) for key in ReadOptions.__annotations__}
    # Bars would be torn by results that go to the same terminal.
    bars = progress_bars() if files and not sys.stdout.isatty() else nullcontext(silent)
    with Collection.open(name) as collection, bars as progress:
        folder, vocabulary = collection._folder, collection.vocabulary
        sources: list[Source] = [*files] if files else [[_typed(text, title)]]
        model = folder.models.current()

        def suggest(documents: Iterable[Document]) -> Iterator[DocumentSuggestions]:
            return suggest_many(folder, documents, model=model, progress=progress, **flags)

        if output == "table":
            documents = documents_of(sources, vocabulary, **reading)
            print_suggestions(documents, suggest, headed=bool(files), limited=bool(flags["limit"]))
        else:
            stdout = sys.stdout.buffer
            write_suggestions(
                sources, suggest, stdout, format=output, vocabulary=vocabulary, **reading
            )


def _is_decoded(argument: str) -> bool:
    """Python hands on the bytes of an argument that it cannot decode as lone surrogates."""
    return argument.encode(errors="replace").decode() == argument


def _typed(text: str | None, title: str) -> Document:
    if text == "-" or (text is None and not title):
        if text is None and sys.stdin.isatty():
            raise click.UsageError("give a TEXT, or a file with --input")
        try:
            text = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(
                "standard input is not UTF-8; use --input - with --encoding"
            ) from error
    elif not all(map(_is_decoded, (text or "", title))):
        raise InputError("the text is not UTF-8; save it, and use --input with --encoding")
    document = Document(id="text", title=title, text=text or "")
    if not document.has_text:
        raise InputError("the text is empty; give a title or a text to suggest labels for")
    return document

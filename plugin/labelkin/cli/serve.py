import os

import click

from labelkin.service.settings import TOKEN_VARIABLE, ServiceSettings


@click.command("serve")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8470, show_default=True)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="Processes that answer requests. One for each core gives the most.",
)
@click.option(
    "--feedback/--no-feedback",
    default=None,
    help="Whether reviews may be saved.  [default: on loopback only]",
)
@click.option(
    "--search-index",
    "search_indices",
    metavar="INDEX",
    multiple=True,
    help="An index or alias that _search may search. Repeat it for several.",
)
@click.option(
    "--search-url",
    metavar="URL",
    help="The server that holds those indices.  [default: the collection's own]",
)
@click.option(
    "--title-field", metavar="FIELD", help="Where a hit's title is.  [default: a usual name]"
)
@click.option(
    "--text-field", metavar="FIELD", help="Where a hit's text is.  [default: a usual name]"
)
@click.option(
    "--filter-field",
    metavar="FIELD",
    help="The field of label ids that offered filters name.  [default: the one of `annotate`]",
)
@click.option("--access-log", is_flag=True, help="Log each request's route, status and time.")
def command(
    names: tuple[str, ...],
    host: str,
    port: int,
    workers: int,
    feedback: bool | None,
    search_indices: tuple[str, ...],
    search_url: str | None,
    title_field: str | None,
    text_field: str | None,
    filter_field: str | None,
    access_log: bool,
) -> None:
    """Start the HTTP service and the review page, for the named collections or for all.

    If LABELKIN_TOKEN is set, clients must send it in X-Labelkin-Token. Any address other than
    loopback requires it.
    """
    from labelkin.service.server import serve

    settings = ServiceSettings(
        names=names,
        host=host,
        port=port,
        token=os.environ.get(TOKEN_VARIABLE, "").strip() or None,
        feedback=feedback,
        search_indices=search_indices,
        search_url=search_url,
        title_field=title_field,
        text_field=text_field,
        filter_field=filter_field,
        access_log=access_log,
    )
    serve(settings, workers=workers)

"""The `labelkin` command. Each subcommand is `command` in the module of its name."""

import warnings
from importlib import import_module
from typing import Any

import click

from labelkin import __version__
from labelkin.cli.terminal import printable, warn
from labelkin_indexer.errors import LabelkinError, LabelkinWarning

# In the order of work. The summaries stand here so that `--help` imports no subcommand.
_COMMANDS = {
    "index": "Store labelled documents, and a vocabulary.",
    "train": "Learn from the stored documents.",
    "suggest": "Suggest labels for a text or a file.",
    "evaluate": "Score suggestions against known labels.",
    "serve": "Start the HTTP service and the review page.",
    "annotate": "Write suggestions into your own search index.",
    "related": "Show the labels nearest to a label.",
    "refine": "Train specialists for hard labels.",
    "ablate": "Measure what each source or setting adds.",
    "convert": "Print files as labelkin reads them, as JSON Lines.",
    "list": "List the collections.",
    "info": "Describe a collection and its model.",
    "export": "Print a collection's documents as JSON Lines.",
    "delete": "Remove a collection.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"labelkin.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", LabelkinWarning)
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # click ends quietly when `head` has read enough.
            except (LabelkinError, OSError) as error:
                raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="labelkin", message="%(prog)s %(version)s")
def main() -> None:
    """Suggest labels from a controlled vocabulary, such as MeSH or ICD, and say why.

    Collections live in LABELKIN_HOME, or else in your user data folder.
    """

"""The flags of every command that reads files. Each is a key of `ReadOptions`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from labelkin_indexer.icd import SYSTEMS

F = TypeVar("F", bound=Callable[..., Any])

_FLAGS = {
    "--input-format": "Read files as this format, whatever they look like.",
    "--encoding": "The files' text encoding, if not UTF-8.",
    "--id-field": "The column or field of the ids.",
    "--title-field": "The column or field of the titles.",
    "--text-field": "The column or field of the texts.",
    "--labels-field": "The column or field of the labels.",
    "--group-field": "The column or field, such as a patient's id, that splits keep together.",
    "--encounter-field": "The column that joins rows of notes and of codes into documents.",
}


def read_options(command: F) -> F:
    """Add the flags, which reach the command as keyword arguments; None if not given."""
    command = click.option(
        "--code-system",
        type=click.Choice(SYSTEMS, case_sensitive=False),
        help="The codes to take from files that hold both systems, or state none.",
    )(command)
    for flag, meaning in reversed(_FLAGS.items()):
        command = click.option(flag, metavar="NAME", help=meaning)(command)
    return command

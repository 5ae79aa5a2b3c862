"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, int, int | None], None]
"""Called with a step's name, the units done, and their total where that is known."""


def silent(step: str, done: int, total: int | None) -> None:
    """The progress callback that shows nothing."""


def in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch

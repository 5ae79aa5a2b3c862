"""A warning about an upload may quote it, so it goes to the uploader, and not to the log."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from labelkin.service.errors import logger
from labelkin_indexer.errors import LabelkinWarning

# `warnings.catch_warnings` would catch those of every other thread too.
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def route_warnings() -> None:
    """For the whole process, so it is for a worker's start to call."""

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if (collected := _collected.get()) is None:
            logger.warning("%s", message)
        elif isinstance(message, LabelkinWarning):
            collected.append(str(message))

    warnings.simplefilter("always", LabelkinWarning)
    warnings.showwarning = show


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)

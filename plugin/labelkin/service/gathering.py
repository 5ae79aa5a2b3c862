"""Requests that arrive while the model is busy go through it together.

A citation costs about half as much in a batch of eight as alone. Nothing waits for company: a
request that finds the model free goes at once.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from labelkin_indexer.errors import ClusterError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Gatherer(Generic[Item, Result]):
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Hashable, list[tuple[Item, Future[Result]]]] = {}
        self._running: set[Hashable] = set()

    def answer(
        self, item: Item, kind: Hashable, work: Callable[[list[Item]], Sequence[Result]]
    ) -> Result:
        """`work([item])[0]`, perhaps done by another thread. Items of a kind share a `work`."""
        own: Future[Result] = Future()
        with self._changed:
            self._waiting.setdefault(kind, []).append((item, own))
            self._changed.wait_for(lambda: own.done() or kind not in self._running)
            if own.done():
                return own.result()
            group = self._waiting.pop(kind)
            self._running.add(kind)
        try:
            self._settle(group, work)
        finally:
            with self._changed:
                self._running.remove(kind)
                self._changed.notify_all()
        return own.result()

    def _settle(
        self,
        group: list[tuple[Item, Future[Result]]],
        work: Callable[[list[Item]], Sequence[Result]],
    ) -> None:
        try:
            results = work([item for item, _ in group])
        except BaseException as error:  # A panic in a native library is no `Exception`.
            # One item's fault must not fail the others. A lost cluster is nobody's fault.
            for entry in group:
                if len(group) == 1 or isinstance(error, ClusterError):
                    entry[1].set_exception(error)
                else:
                    self._settle([entry], work)
        else:
            for (_, future), result in zip(group, results, strict=True):
                future.set_result(result)

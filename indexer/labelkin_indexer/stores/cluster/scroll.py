"""Every hit of a search on an index that is not ours, and so has no field known to be unique."""

from array import array
from collections.abc import Generator
from contextlib import closing, suppress

from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores.cluster.connection import (
    PASSING_STATUSES,
    Connection,
    Json,
    path_of,
)

_KEEP_ALIVE = "10m"
_FRUITLESS_PASSES = 3


class _InterruptedError(ClusterError):
    """This pass has missed some hits."""


class Scroll:
    """Yields each hit once, in pages. `total` is known from the first page on.

    A scroll moves on even when its answer is lost, and dies with its node. So a pass is checked
    against the total, and a short one is followed by another that yields only what was missed.
    """

    def __init__(self, connection: Connection, index: str, body: Json) -> None:
        self.total: int | None = None
        self._connection = connection
        self._index = index
        self._body = body | {"sort": ["_doc"], "track_total_hits": True}

    def pages(self) -> Generator[list[Json], None, None]:
        yielded = array("q")  # Eight bytes a hit, for an index of many millions.
        fruitless = 0
        while True:
            known, before = frozenset(yielded), len(yielded)
            try:
                with closing(self._one_pass()) as pages:
                    for hits in pages:
                        if fresh := [hit for hit in hits if _key(hit) not in known]:
                            yielded.extend(map(_key, fresh))
                            yield fresh
            except _InterruptedError:
                fruitless = fruitless + 1 if len(yielded) == before else 0
                if fruitless == _FRUITLESS_PASSES:
                    raise
            else:
                return

    def _one_pass(self) -> Generator[list[Json], None, None]:
        path = path_of(self._index, "_search", {"scroll": _KEEP_ALIVE})
        page = self._connection.request("POST", path, self._body, patient=self.total is not None)
        remaining = page["hits"]["total"]["value"]
        self.total = self.total or remaining
        try:
            while hits := page["hits"]["hits"]:
                yield hits
                if (remaining := remaining - len(hits)) <= 0:
                    return
                page = self._page_after(page)
            if remaining:
                raise self._interrupted()
        finally:
            with suppress(ClusterError):  # It expires by itself too.
                scroll_id = page.get("_scroll_id")
                self._connection.attempt("DELETE", "/_search/scroll", {"scroll_id": scroll_id})

    def _page_after(self, page: Json) -> Json:
        connection = self._connection
        body = {"scroll": _KEEP_ALIVE, "scroll_id": page["_scroll_id"]}

        def ask() -> Json:
            status, answer = connection.exchange(
                "POST", "/_search/scroll", body, connection.authorization
            )
            try:
                return connection.checked(status, answer)
            except ClusterError as error:
                if status in (*PASSING_STATUSES, 401, 403):
                    raise
                raise self._interrupted() from error

        return connection.retrying(ask, patient=True)

    def _interrupted(self) -> _InterruptedError:
        return _InterruptedError(
            f"the search server at {self._connection.url} keeps losing part of {self._index} "
            "while it is read; try again when it is healthy"
        )


def _key(hit: Json) -> int:
    return hash((hit["_index"], hit["_id"], hit.get("_routing")))

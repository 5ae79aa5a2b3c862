"""Partial updates that never overwrite, and never rest on, a version that someone has edited."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores.cluster import bulk
from labelkin_indexer.stores.cluster.connection import (
    Connection,
    Json,
    cause_of,
    json_lines,
)

_ROUNDS = 5


class Update(NamedTuple):
    """The fields to set, worked out from this very version of a hit."""

    hit: Json
    fields: Json


def update_unless_edited(
    connection: Connection,
    hits: list[Json],
    work_out: Callable[[list[Json]], list[Update]],
    fetched: list[str],
) -> Iterator[tuple[Json, str]]:
    """Each updated hit's fate: `updated`, `deleted`, or why it failed.

    One that was edited meanwhile has its `fetched` fields read again, and its update worked out
    again. So has one whose update went through unheard, which then changes nothing.
    """
    for _ in range(_ROUNDS):
        updates = work_out(hits)
        outcomes: dict[int, Json] = {}
        failure, edited = None, []
        try:
            bulk.send(connection, "/_bulk", dict(enumerate(map(_lines, updates))), outcomes)
        except ClusterError as error:
            failure = error
        for position, outcome in outcomes.items():
            hit = updates[position].hit
            if "error" not in outcome:
                yield hit, "updated"
            elif outcome["status"] in (404, 409):
                edited.append(hit)
            else:
                yield hit, f"the search server refused the update ({cause_of(outcome)[1]})"
        if failure:
            raise failure
        if not edited:
            return
        current = connection.documents([_address(hit) | {"_source": fetched} for hit in edited])
        yield from ((hit, "deleted") for hit in current if not hit["found"])
        hits = [hit for hit in current if hit["found"]]
    yield from ((hit, "someone else kept editing it") for hit in hits)


def _lines(update: Update) -> bytes:
    hit = update.hit
    version = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
    return json_lines({"update": _address(hit) | version}, {"doc": update.fields})


def _address(hit: Json) -> Json:
    routing = {"routing": hit["_routing"]} if "_routing" in hit else {}
    return {"_index": hit["_index"], "_id": hit["_id"]} | routing

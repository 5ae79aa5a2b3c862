"""The indices that a collection made. A mark in the mapping tells them from everyone else's."""

import secrets
from collections.abc import Iterator

from labelkin_indexer.errors import ClusterError, InputError
from labelkin_indexer.stores.cluster.connection import Connection, Json, RefusedError, path_of

_MAX_SHARDS = 1024


def mark_of(mapping: Json) -> Json | None:
    """What labelkin wrote into an index's mapping, if it made that index."""
    mark = mapping.get("_meta", {}).get("labelkin")
    return mark if isinstance(mark, dict) else None


class OwnIndices:
    """`owner` tells this collection from an earlier or later one of the same name."""

    def __init__(
        self,
        connection: Connection,
        collection: str,
        *,
        owner: str | None,
        shards: int | None,
        replicas: int | None,
    ) -> None:
        if shards is not None and not 1 <= shards <= _MAX_SHARDS:
            raise InputError(f"shards must be from 1 to {_MAX_SHARDS}, not {shards}")
        if replicas is not None and replicas < 0:
            raise InputError(f"replicas must be 0 or more, not {replicas}")
        self.connection = connection
        self.shards = shards or 1
        self._collection = collection
        self._owner = owner
        self._replicas: Json = (
            {"auto_expand_replicas": "0-1"}  # Healthy on one node, and safe on several.
            if replicas is None
            else {"number_of_replicas": replicas}
        )

    def create(
        self, index: str, properties: Json, *, shards: int, facts: Json, patient: bool
    ) -> bool:
        """Make the index, with `facts` in its mark. False if the name is taken."""
        mark = facts | {
            "collection": self._collection,
            "index": index,
            "owner": self._owner,
            "creation": secrets.token_hex(8),
        }
        body = {
            "settings": {"number_of_shards": shards} | self._replicas,
            "mappings": {"_meta": {"labelkin": mark}, "dynamic": False, "properties": properties},
        }
        try:
            self.connection.request("PUT", path_of(index), body, patient=patient)
        except RefusedError as error:
            if error.kind not in (
                "resource_already_exists_exception",
                "invalid_index_name_exception",
            ):
                raise
            # An earlier try may have made it, and its answer been lost.
            return self.marks(index, patient=patient).get(index) == mark
        return True

    def marks(self, pattern: str, *, patient: bool = False) -> dict[str, Json]:
        """The marks of this collection's indices. A user's clone of one is not among them."""
        mappings = self.connection.mappings(pattern, patient=patient)
        return {
            index: mark
            for index, mapping in mappings.items()
            if (mark := mark_of(mapping))
            and (mark.get("collection"), mark.get("index")) == (self._collection, index)
            and self._owner in (None, mark.get("owner"))
        }

    def delete(self, index: str) -> None:
        if index in self.marks(index):
            self.connection.request("DELETE", path_of(index, "", {"ignore_unavailable": "true"}))

    def sources(self, index: str, key: str, body: Json) -> Iterator[Json]:
        """Every `_source` in the order of a unique field, in pages that are safe to ask again."""
        body = body | {"sort": [key], "track_total_hits": False}
        patient = False  # Until a first answer shows that the server is there.
        while True:
            page = self.connection.request("POST", path_of(index, "_search"), body, patient=patient)
            hits = page["hits"]["hits"]
            yield from (hit["_source"] for hit in hits)
            if len(hits) < body["size"]:
                return
            body["search_after"], patient = hits[-1]["sort"], True

    def lost(self, index: str, remedy: str) -> ClusterError:
        return ClusterError(
            f"the index {index} at {self.connection.url} is missing, incomplete or "
            f"no longer this collection's; {remedy}"
        )

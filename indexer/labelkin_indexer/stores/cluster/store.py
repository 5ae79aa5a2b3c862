"""The `Store` on Elasticsearch or OpenSearch."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.document import Document
from labelkin_indexer.errors import ClusterError, InputError
from labelkin_indexer.progress import in_batches
from labelkin_indexer.stores import LabelVectors, Neighbour, Query
from labelkin_indexer.stores.cluster import access, bulk, entries
from labelkin_indexer.stores.cluster.connection import (
    Connection,
    Json,
    RefusedError,
    json_lines,
    path_of,
)
from labelkin_indexer.stores.cluster.own_indices import OwnIndices, mark_of

if TYPE_CHECKING:
    from labelkin_indexer.stores.cluster.label_indices import LabelIndices

_PAGE = 1000
_SEARCHES_IN_A_REQUEST = 128
_SEARCHES_AWAITED = 100  # More are training or a file, rather than someone waiting.
_LOST = "restore it, or delete the collection and index again"


class ClusterStore:
    """Documents in the index `labelkin-NAME`. With an `owner`, no namesake's index is touched."""

    def __init__(
        self,
        name: str,
        url: str,
        analyzer: Analyzer,
        *,
        shards: int | None = None,
        replicas: int | None = None,
        owner: str | None = None,
    ) -> None:
        self._index = f"labelkin-{name}"
        self._analyzer = analyzer
        self._connection = Connection(url, authorization=access.authorization())
        self._indices = OwnIndices(
            self._connection, name, owner=owner, shards=shards, replicas=replicas
        )
        self._was_ours = False

    @classmethod
    def create(
        cls,
        name: str,
        url: str,
        analyzer: Analyzer,
        *,
        shards: int | None = None,
        replicas: int | None = None,
        owner: str | None = None,
    ) -> Self:
        """Make the index. One that exists is never adopted: its owner could then lose it."""
        store = cls(name, url, analyzer, shards=shards, replicas=replicas, owner=owner)
        try:
            store._create()
        except BaseException:
            store.close()
            raise
        return store

    def upsert(self, documents: Iterable[Document]) -> None:
        sources = (entries.source_of(document, self._analyzer) for document in documents)
        actions = (
            bulk.Action(source["id"], json_lines({"index": {"_id": source["id"]}}, source))
            for source in sources
        )
        self._load(actions, "stored")

    def delete(self, ids: Iterable[str]) -> None:
        actions = (bulk.Action(each, json_lines({"delete": {"_id": each}})) for each in ids if each)
        self._load(actions, "deleted")

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        where = {"_index": self._index, "_source": entries.DOCUMENT_FIELDS}
        with self._reading():
            return {
                hit["_id"]: entries.document_of(hit["_source"])
                for batch in in_batches(filter(None, ids), _PAGE)
                for hit in self._connection.documents([where | {"_id": each} for each in batch])
                if hit["found"]
            }

    def scan(self) -> Iterator[Document]:
        body = {"size": _PAGE, "_source": entries.DOCUMENT_FIELDS}
        with self._reading():
            yield from map(entries.document_of, self._indices.sources(self._index, "id", body))

    def count(self) -> int:
        return int(self._search(size=0, track_total_hits=True)["hits"]["total"]["value"])

    def known_texts(self, text_hashes: Sequence[str]) -> set[str]:
        return {
            bucket["key"]
            for batch in in_batches(text_hashes, _PAGE)
            for bucket in self._search(
                size=0,
                query={"terms": {"text_hash": batch}},
                aggs={"known": {"terms": _distinct("text_hash", len(batch))}},
            )["aggregations"]["known"]["buckets"]
        }

    def similar(self, queries: Sequence[Query], k: int) -> list[list[Neighbour]]:
        found: dict[int, list[Neighbour]] = {}
        answerable = (row for row, query in enumerate(queries) if query.terms and k > 0)
        with self._reading():
            for rows in in_batches(answerable, _SEARCHES_IN_A_REQUEST):
                found |= self._neighbours(
                    {row: entries.search_for(queries[row], k) for row in rows}
                )
        return [found.get(row, []) for row in range(len(queries))]

    def put_label_vectors(self, model_id: str, vectors: LabelVectors) -> None:
        self._labels.put(model_id, vectors)

    def label_vectors(self, model_id: str) -> LabelVectors:
        return self._labels.get(model_id)

    def nearest_labels(self, model_id: str, label_id: str, n: int) -> list[tuple[str, float]]:
        return self._labels.nearest(model_id, label_id, n)

    def keep_label_vectors(self, model_ids: Collection[str]) -> None:
        self._labels.keep(model_ids)

    def destroy(self) -> None:
        self._labels.keep(())
        self._indices.delete(self._index)

    def close(self) -> None:
        self._connection.close()

    @cached_property
    def _labels(self) -> "LabelIndices":
        from labelkin_indexer.stores.cluster.label_indices import LabelIndices  # Imports numpy.

        return LabelIndices(self._indices, self._index)

    def _create(self) -> None:
        index, shards = self._index, self._indices.shards
        taken = self._connection.mappings(index)  # Also shows that this is a search server.
        if not taken:
            if self._indices.create(
                index, entries.PROPERTIES, shards=shards, facts={}, patient=False
            ):
                return
            taken = self._connection.mappings(index)
        place = f"the index {index} at {self._connection.url}"
        if not mark_of(taken.get(index, {})):
            raise InputError(f"{place} exists, and labelkin did not make it; choose another name")
        raise InputError(
            f"{place} belongs to a collection in another LABELKIN_HOME; choose another name, copy "
            "that collection's folder here, or delete the index if it is abandoned"
        )

    def _load(self, actions: Iterable[bulk.Action], verb: str) -> None:
        # Checked each time, since a bulk request would make a missing index anew, unmapped.
        bulk.load(self._connection, self._index, actions, verb=verb, check=self._check_ours)

    def _neighbours(self, searches: dict[int, Json]) -> dict[int, list[Neighbour]]:
        found: dict[int, list[Neighbour]] = {}

        def search_the_rest() -> None:
            rows = [row for row in searches if row not in found]
            body = b"".join(json_lines({}, searches[row]) for row in rows)
            answer = self._connection.attempt("POST", path_of(self._index, "_msearch"), body)
            failure = None
            for row, response in zip(rows, answer["responses"], strict=True):
                try:
                    hits = self._connection.checked(response["status"], response)["hits"]["hits"]
                    found[row] = list(map(entries.neighbour_of, hits))
                except ClusterError as error:
                    failure = error
            if failure:
                raise failure

        self._connection.retrying(search_the_rest, patient=len(searches) > _SEARCHES_AWAITED)
        return found

    def _search(self, **body: object) -> Json:
        with self._reading():
            return self._connection.request("POST", path_of(self._index, "_search"), body)

    def _check_ours(self) -> None:
        self._was_ours = self._index in self._indices.marks(self._index)
        if not self._was_ours:
            raise self._indices.lost(self._index, _LOST)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if not self._was_ours:
            self._check_ours()
        try:
            yield
        except RefusedError as error:
            if error.kind == "index_not_found_exception":
                raise self._indices.lost(self._index, _LOST) from error
            raise


def _distinct(field: str, size: int) -> Json:
    # `map` spares the server from numbering every value in the index first.
    return {"field": field, "size": size, "execution_hint": "map"}

"""Label vectors on a cluster: one index for each model, so that no two models can mix."""

import zlib
from collections.abc import Collection

import numpy as np

from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores import LabelVectors
from labelkin_indexer.stores.cluster import bulk
from labelkin_indexer.stores.cluster.connection import Json, RefusedError, json_lines, path_of
from labelkin_indexer.stores.cluster.own_indices import OwnIndices

_PAGE = 1000
_MAX_DENSE_DIMENSIONS = 4096
_MAX_HITS = 10_000
_PLAIN_FLOATS = {"type": "float", "index": False, "doc_values": False}


class LabelIndices:
    """Elasticsearch holds them as `dense_vector`; OpenSearch, which lacks it, as plain floats."""

    def __init__(self, indices: OwnIndices, documents_index: str) -> None:
        self._indices = indices
        self._connection = indices.connection
        self._prefix = f"{documents_index}-labels-"
        self._latest: tuple[str, LabelVectors] | None = None

    def put(self, model_id: str, vectors: LabelVectors) -> None:
        index, rows = self._prefix + model_id, np.ascontiguousarray(vectors.vectors, "<f4")
        self._latest = None
        self._indices.delete(index)
        self._create(index, LabelVectors(vectors.ids, rows))
        sources = (
            {"row": row, "id": label_id, "vector": rows[row]}
            for row, label_id in enumerate(vectors.ids)
        )
        actions = (
            bulk.Action(source["id"], json_lines({"index": {"_id": str(source["row"])}}, source))
            for source in sources
        )
        bulk.load(self._connection, index, actions, verb="stored as label vectors")

    def get(self, model_id: str) -> LabelVectors:
        latest = self._latest
        if latest is None or latest[0] != model_id:
            latest = self._latest = model_id, self._read(self._prefix + model_id)
        return latest[1]

    def nearest(self, model_id: str, label_id: str, n: int) -> list[tuple[str, float]]:
        index = self._prefix + model_id
        mark = self._mark(index)
        if not mark["dense"] or n >= _MAX_HITS:
            return self.get(model_id).nearest(label_id, n)
        if (
            self._search(index, {"size": 0, "track_total_hits": True})["total"]["value"]
            != mark["rows"]
        ):
            raise self._lost(index)
        own = {"term": {"id": label_id}}
        found = self._search(index, {"query": own} | self._with_vectors(index))["hits"]
        if not found or n < 1:
            return []
        knn = {
            "field": "vector",
            "query_vector": found[0]["_source"]["vector"],
            "k": n,
            "num_candidates": n,
            "filter": {"bool": {"must_not": own}},
        }
        hits = self._search(index, {"knn": knn, "size": n, "_source": ["id"]})["hits"]
        return [(hit["_source"]["id"], 2 * hit["_score"] - 1) for hit in hits]

    def keep(self, model_ids: Collection[str]) -> None:
        self._latest = None
        for index in self._indices.marks(f"{self._prefix}*"):
            if index.removeprefix(self._prefix) not in model_ids:
                self._indices.delete(index)

    def _create(self, index: str, vectors: LabelVectors) -> None:
        rows, dimensions = vectors.vectors.shape
        facts = {"rows": rows, "dimensions": dimensions, "checksum": _checksum(vectors)}
        # A vocabulary is small enough to compare in full, so k-NN is exact and needs no graph.
        dense = {"type": "dense_vector", "dims": dimensions, "similarity": "cosine"}
        dense |= {"index": True, "index_options": {"type": "flat"}}

        def create(vector: Json) -> None:
            properties = {"row": {"type": "integer"}, "id": {"type": "keyword"}, "vector": vector}
            mark = facts | {"dense": vector is dense}
            if not self._indices.create(index, properties, shards=1, facts=mark, patient=True):
                raise ClusterError(f"the index {index} is not this collection's; train again")

        try:
            create(dense if 0 < dimensions <= _MAX_DENSE_DIMENSIONS else _PLAIN_FLOATS)
        except RefusedError as error:
            if error.kind != "mapper_parsing_exception":
                raise
            create(_PLAIN_FLOATS)

    def _read(self, index: str) -> LabelVectors:
        mark = self._mark(index)
        ids: list[str] = []
        rows = np.zeros((mark["rows"], mark["dimensions"]), "<f4")
        body = {"size": _PAGE} | self._with_vectors(index)
        try:
            for source in self._indices.sources(index, "row", body):
                rows[len(ids)] = source["vector"]
                ids.append(source["id"])
        except (LookupError, ValueError) as error:
            raise self._lost(index) from error
        vectors = LabelVectors(ids, rows)
        if _checksum(vectors) != mark["checksum"]:
            raise self._lost(index)
        return vectors

    def _with_vectors(self, index: str) -> Json:
        """Elasticsearch 9.2 leaves vectors out unless asked, in words that 8.18 does not know."""
        sample = self._search(index, {"size": 1})["hits"]
        is_left_out = sample and "vector" not in sample[0].get("_source", {})
        return {"_source": {"exclude_vectors": False}} if is_left_out else {}

    def _search(self, index: str, body: Json) -> Json:
        hits: Json = self._connection.request("POST", path_of(index, "_search"), body)["hits"]
        return hits

    def _mark(self, index: str) -> Json:
        if mark := self._indices.marks(index).get(index):
            return mark
        raise self._lost(index)

    def _lost(self, index: str) -> ClusterError:
        return self._indices.lost(index, "train again, or copy the collection's folder anew")


def _checksum(vectors: LabelVectors) -> str:
    of_ids = zlib.crc32(json_lines(list(vectors.ids)))
    return f"{zlib.crc32(vectors.vectors.tobytes(), of_ids):08x}"

"""The store that needs no server: SQLite holds the documents, and tantivy searches them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from sqlite3 import Error as SqliteError
from typing import TYPE_CHECKING

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.document import Document
from labelkin_indexer.errors import StorageError
from labelkin_indexer.stores import LabelVectors, Neighbour, Query
from labelkin_indexer.stores.embedded.database import Database
from labelkin_indexer.stores.embedded.search_index import SearchIndex

if TYPE_CHECKING:
    from labelkin_indexer.stores.embedded.vector_files import VectorFiles

_SPARE_HITS = 4  # Room for the query's own document and its duplicates.
_MOST_TIES = 500


class EmbeddedStore:
    """A `Store` in a collection's folder."""

    def __init__(self, folder: Path, analyzer: Analyzer) -> None:
        self._folder = folder
        with self._storage_errors():
            self._database = Database(folder / "documents.sqlite")
        self._index = SearchIndex(folder / "search", self._database, analyzer)

    def upsert(self, documents: Iterable[Document]) -> None:
        with self._storage_errors():
            self._database.upsert(documents)
            self._index.catch_up()

    def delete(self, ids: Iterable[str]) -> None:
        with self._storage_errors():
            self._database.delete(ids)
            self._index.catch_up()

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        with self._storage_errors():
            return self._database.get(ids)

    def scan(self) -> Iterator[Document]:
        with self._storage_errors():
            yield from self._database.scan()

    def count(self) -> int:
        with self._storage_errors():
            return self._database.count()

    def known_texts(self, text_hashes: Sequence[str]) -> set[str]:
        with self._storage_errors():
            return self._database.known_texts(text_hashes)

    def similar(self, queries: Sequence[Query], k: int) -> list[list[Neighbour]]:
        with self._storage_errors():
            self._index.refresh()
            return [self._neighbours(query, k) for query in queries]

    def put_label_vectors(self, model_id: str, vectors: LabelVectors) -> None:
        with self._storage_errors():
            self._vectors.put(model_id, vectors)

    def label_vectors(self, model_id: str) -> LabelVectors:
        return self._vectors.get(model_id)

    def nearest_labels(self, model_id: str, label_id: str, n: int) -> list[tuple[str, float]]:
        return self._vectors.get(model_id).nearest(label_id, n)

    def keep_label_vectors(self, model_ids: Collection[str]) -> None:
        self._vectors.keep(model_ids)

    def destroy(self) -> None:
        """Nothing lives outside the collection's folder."""

    def close(self) -> None:
        self._database.close()

    @cached_property
    def _vectors(self) -> "VectorFiles":
        from labelkin_indexer.stores.embedded.vector_files import VectorFiles  # Imports numpy.

        return VectorFiles(self._folder / "vectors")

    def _neighbours(self, query: Query, k: int) -> list[Neighbour]:
        # Exclusions are filtered here: in the query they would turn tantivy's pruning off.
        wanted = k + _SPARE_HITS
        while True:
            hits = self._index.search(query.terms, wanted)
            found = self._database.neighbours(hits, query)
            found.sort(key=lambda neighbour: (-neighbour.similarity, neighbour.id))
            # Documents that tie with the last may be among those not fetched.
            is_settled = len(found) >= k and found[k - 1].similarity > min(hits.values())
            if is_settled or len(hits) < wanted or (len(found) >= k and wanted > _MOST_TIES):
                return found[:k]
            wanted *= 4

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except (SqliteError, OSError) as error:
            raise StorageError(
                f"cannot use the store in {self._folder}: {error}; "
                "check the disk's free space and the folder's permissions"
            ) from error

"""Where documents live, and how similar ones are found: the protocol that both stores keep."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from labelkin_indexer.document import Document

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Query:
    """A more-like-this query: BM25 over `terms`, each boosted by its count times its idf.

    The terms come from `Analyzer.terms`, and are already the chosen few. No document with the
    excluded id, group or text hash is returned.
    """

    terms: Mapping[str, int]
    exclude_id: str | None = None
    exclude_group: str | None = None
    exclude_text_hash: str | None = None


class Neighbour(NamedTuple):
    """A similar document. Similarities compare only within one query's answer."""

    id: str
    similarity: float
    labels: Sequence[str]
    year: int | None


@dataclass(frozen=True, slots=True)
class LabelVectors:
    """One row of `vectors` for each of `ids`. Rows have unit length; none is zero."""

    ids: Sequence[str]
    vectors: NDArray[np.float32]

    def nearest(self, label_id: str, n: int) -> list[tuple[str, float]]:
        """The `n` other labels of greatest cosine, by comparing with every row."""
        if label_id not in self.ids:
            return []
        own = self.ids.index(label_id)
        cosines = self.vectors @ self.vectors[own]
        best = (-cosines).argsort(kind="stable")[: n + 1]
        return [(self.ids[row], float(cosines[row])) for row in best if row != own][:n]


class Store(Protocol):
    """Safe to share between threads. A write is durable and searchable when it returns."""

    def upsert(self, documents: Iterable[Document]) -> None:
        """Store each document, in place of any with its id."""

    def delete(self, ids: Iterable[str]) -> None:
        """Remove these documents. An unknown id is no error."""

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        """Those of these documents that are stored."""

    def scan(self) -> Iterator[Document]:
        """Every document, streamed in the order of the ids' UTF-8 bytes."""

    def count(self) -> int:
        """How many documents are stored."""

    def known_texts(self, text_hashes: Sequence[str]) -> set[str]:
        """Those of these text hashes that a labelled document has."""

    def similar(self, queries: Sequence[Query], k: int) -> list[list[Neighbour]]:
        """For each query the `k` most similar labelled documents: best first, ties by id."""

    def put_label_vectors(self, model_id: str, vectors: LabelVectors) -> None:
        """Store one model's label vectors, apart from every other model's."""

    def label_vectors(self, model_id: str) -> LabelVectors:
        """All of them, in the order in which they were put; an error if any is missing."""

    def nearest_labels(self, model_id: str, label_id: str, n: int) -> list[tuple[str, float]]:
        """The `n` other labels of greatest cosine, best first; none if it has no vector."""

    def keep_label_vectors(self, model_ids: Collection[str]) -> None:
        """Remove the vectors of every other model."""

    def destroy(self) -> None:
        """Remove all that this store made outside the collection's folder."""

    def close(self) -> None:
        """Release files and connections."""

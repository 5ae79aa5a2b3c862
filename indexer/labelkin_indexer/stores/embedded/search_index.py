"""BM25 search over the embedded store. It is derived from SQLite, and can always be rebuilt."""

import math
import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import cast

import orjson
import tantivy
from filelock import FileLock, Timeout

from labelkin_indexer import analysis
from labelkin_indexer.durable import write_atomically
from labelkin_indexer.errors import BusyError, StorageError
from labelkin_indexer.stores.embedded.database import Database, key_of

_WRITER_HEAP_BYTES = 256_000_000
_WAIT_SECONDS = 600  # A writer may wait behind a large load.


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("key", fast=True)
    builder.add_text_field("id", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    return builder.build()


class SearchIndex:
    """Whoever holds the lock replays SQLite's changes. Replaying one twice is harmless."""

    def __init__(self, folder: Path, database: Database, analyzer: analysis.Analyzer) -> None:
        self._folder = folder
        self._state = folder / "state.json"
        self._lock = FileLock(folder.with_suffix(".lock"))
        self._database = database
        self._analyzer = analyzer
        self._schema = _schema()
        self._refreshing = threading.Lock()
        self._searcher: tantivy.Searcher | None = None
        self._searchable_to = -1

    def catch_up(self, wait: float = _WAIT_SECONDS) -> None:
        try:
            with self._lock.acquire(timeout=wait):
                self._replay()
        except Timeout as error:
            raise BusyError("another process is building the search index; try again") from error
        except ValueError as error:  # All of tantivy's errors.
            raise StorageError(
                f"cannot update the search index in {self._folder}: {error}; the documents are "
                "safe: free some disk space, or remove that folder to have it rebuilt"
            ) from error

    def refresh(self) -> None:
        """See the latest writes. While another process adds them, answer from the index as is."""
        if self._searchable_to >= self._database.last_sequence():
            return
        with self._refreshing:
            index, indexed_to = self._open()
            if index is None:
                self.catch_up()
            elif indexed_to < self._database.last_sequence():
                with suppress(BusyError, StorageError, OSError):
                    self.catch_up(wait=0)
            else:
                self._searcher, self._searchable_to = index.searcher(), indexed_to
                return
            index, indexed_to = self._open()
            if index is None:
                raise StorageError(f"cannot open the search index; remove {self._folder}")
            self._searcher, self._searchable_to = index.searcher(), indexed_to

    def search(self, terms: Mapping[str, int], limit: int) -> dict[int, float]:
        """The best documents' scores, by key."""
        searcher = self._searcher
        assert searcher is not None, "refresh() comes first"
        size = searcher.num_docs
        clauses = []
        for term, count in terms.items():
            if frequency := searcher.doc_freq("terms", term):
                # The idf by which Lucene's more-like-this boosts a term. The frequency also
                # counts deleted documents, until their segment is merged.
                idf = 1 + math.log((max(size, frequency) + 1) / (frequency + 1))
                match = tantivy.Query.term_query(self._schema, "terms", term, "freq")
                clauses.append(
                    (tantivy.Occur.Should, tantivy.Query.boost_query(match, count * idf))
                )
        if not clauses:
            return {}
        hits = searcher.search(tantivy.Query.boolean_query(clauses), limit, count=False).hits
        keys = searcher.fast_field_values("key", [address for _, address in hits])
        return dict(zip(cast(list[int], keys), (score for score, _ in hits), strict=True))

    def _open(self) -> tuple[tantivy.Index | None, int]:
        """The index and the last change in it; no index if it is missing, damaged or outdated."""
        try:
            state = orjson.loads(self._state.read_bytes())
            if state["made_with"] == _made_with():
                index = tantivy.Index.open(str(self._folder))
                index.config_reader("manual")
                return index, state["sequence"]
        except (OSError, ValueError, KeyError):
            pass
        return None, 0

    def _replay(self) -> None:
        index, indexed_to = self._open()
        is_new = index is None
        if index is None:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir()
            index = tantivy.Index(self._schema, str(self._folder))
        elif indexed_to >= self._database.last_sequence():
            return
        writer = index.writer(_WRITER_HEAP_BYTES, num_threads=1)
        for sequence, document_id, document in self._database.changes(indexed_to):
            indexed_to = sequence
            if not is_new:
                writer.delete_documents_by_term("id", document_id)
            if document and document.labels and document.has_text:
                entry = tantivy.Document()
                entry.add_unsigned("key", key_of(document_id))
                entry.add_text("id", document_id)
                entry.add_text("terms", " ".join(self._analyzer.terms(document)))
                writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()
        state = {"made_with": _made_with(), "sequence": indexed_to}
        write_atomically(self._state, orjson.dumps(state))


@cache
def _made_with() -> str:
    return f"{version('tantivy')}, analysis {analysis.VERSION}"

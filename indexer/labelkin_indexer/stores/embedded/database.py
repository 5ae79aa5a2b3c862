"""The embedded store's record of truth."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

import orjson

from labelkin_indexer.document import Document
from labelkin_indexer.errors import BusyError
from labelkin_indexer.stores import Neighbour, Query

_WAIT_SECONDS = 30

# Every write takes a new sequence number, and a deletion leaves a row with no body, so that the
# search index can replay whatever it missed. `neighbours` is narrow to keep look-ups in cache.
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, body TEXT);
CREATE TABLE IF NOT EXISTS neighbours (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL, labels TEXT NOT NULL, year INTEGER,
    "group" TEXT, text_hash TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS neighbours_by_text ON neighbours (text_hash);
PRAGMA user_version = 1;
COMMIT;
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class Database:
    """Documents in SQLite. Each write is one transaction, and readers never wait for it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reader = self._connect()
        self._reading = threading.Lock()
        if not self._rows("PRAGMA user_version")[0][0]:
            self._reader.executescript(_SCHEMA)

    def upsert(self, documents: Iterable[Document]) -> None:
        with self._transaction() as writer:
            for document in documents:
                self._write(writer, document.id, _json(document.to_json()))
                if document.labels and document.has_text:
                    labels, digest = _json(document.labels), document.text_hash
                    row = document.id, labels, document.year, document.group, digest
                    writer.execute(
                        "INSERT OR REPLACE INTO neighbours VALUES (?, ?, ?, ?, ?, ?)",
                        (key_of(document.id), *row),
                    )

    def delete(self, ids: Iterable[str]) -> None:
        with self._transaction() as writer:
            for document_id in ids:
                if writer.execute("SELECT 1 FROM documents WHERE id = ?", [document_id]).fetchone():
                    self._write(writer, document_id, None)

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        found = (self._rows("SELECT body FROM documents WHERE id = ?", each) for each in ids)
        documents = (_document(rows[0][0]) for rows in found if rows and rows[0][0])
        return {document.id: document for document in documents}

    def scan(self) -> Iterator[Document]:
        with closing(self._connect()) as snapshot:
            rows = snapshot.execute("SELECT body FROM documents WHERE body NOT NULL ORDER BY id")
            yield from (_document(body) for (body,) in rows)

    def count(self) -> int:
        # typeof() reads a row's header only, however long its body is.
        return int(self._rows("SELECT count(*) FROM documents WHERE typeof(body) = 'text'")[0][0])

    def known_texts(self, text_hashes: Sequence[str]) -> set[str]:
        query = f"SELECT text_hash FROM neighbours WHERE text_hash {_AMONG}"
        return {digest for (digest,) in self._rows(query, _json(list(text_hashes)))}

    def neighbours(self, hits: Mapping[int, float], query: Query) -> list[Neighbour]:
        """The hits, by key, that are still stored and that the query allows."""
        rows = self._rows(
            f"""SELECT key, id, labels, year FROM neighbours WHERE key {_AMONG}
                AND id IS NOT ? AND text_hash IS NOT ? AND ("group" = ?) IS NOT 1""",
            _json(list(hits)),
            query.exclude_id,
            query.exclude_text_hash,
            query.exclude_group,
        )
        return [
            Neighbour(document_id, hits[key], orjson.loads(labels), year)
            for key, document_id, labels, year in rows
        ]

    def last_sequence(self) -> int:
        return int(self._rows("SELECT coalesce(max(sequence), 0) FROM documents")[0][0])

    def changes(self, after: int) -> Iterator[tuple[int, str, Document | None]]:
        """Each write since that sequence number, in order; None stands for a deletion."""
        with closing(self._connect()) as snapshot:
            query = "SELECT sequence, id, body FROM documents WHERE sequence > ? ORDER BY sequence"
            for sequence, document_id, body in snapshot.execute(query, [after]):
                yield sequence, document_id, _document(body) if body else None

    def close(self) -> None:
        with self._reading:
            self._reader.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA cache_size = -32000")
        return connection

    def _rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        with self._reading:
            return self._reader.execute(query, parameters).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as writer:
            try:
                writer.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise BusyError("another process is storing documents; try again") from error
            yield writer
            writer.execute("COMMIT")  # Closing without it rolls back.

    @staticmethod
    def _write(writer: sqlite3.Connection, document_id: str, body: str | None) -> None:
        writer.execute("DELETE FROM neighbours WHERE key = ?", [key_of(document_id)])
        replace = "INSERT OR REPLACE INTO documents (id, body) VALUES (?, ?)"
        writer.execute(replace, (document_id, body))


def key_of(document_id: str) -> int:
    """What a search hit is looked up by. It stays when the document is replaced, so an index
    that is still catching up goes on finding it."""
    return int.from_bytes(blake2b(document_id.encode(), digest_size=8).digest(), "big") >> 1


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def _document(body: str) -> Document:
    return Document.from_json(orjson.loads(body))

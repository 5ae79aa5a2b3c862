"""A database on disk for what is too large for memory."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from labelkin_indexer.errors import StorageError


class Scratch:
    """SQLite unlinks its file at once, so not even a killed process leaves records behind."""

    def __init__(self, schema: str) -> None:
        self._connection = sqlite3.connect("", check_same_thread=False)
        self._connection.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; {schema}"
        )

    def run(self, statement: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, parameters)
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def rows(self, query: str) -> Iterator[Any]:
        try:
            # Not `yield from`, which would close the cursor, perhaps after its database.
            for row in self.run(query):  # noqa: UP028
                yield row
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def close(self) -> None:
        self._connection.close()


def _no_room(error: sqlite3.Error) -> StorageError:
    return StorageError(
        f"cannot write a temporary file: {error}; free some disk space, or point TMPDIR elsewhere"
    )

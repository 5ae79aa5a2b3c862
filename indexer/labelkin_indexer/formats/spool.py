"""What a run of files comes to: the newest version of each document, and the deletions."""

from collections.abc import Iterator

import orjson

from labelkin_indexer.document import REVIEWED, Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.records import VERSION_FIELD, Deletion, Encounter, Revision
from labelkin_indexer.formats.scratch import Scratch

_SCHEMA = """CREATE TABLE records (
    id TEXT NOT NULL UNIQUE, is_reviewed, version, revised, is_encounter, body BLOB)"""

# A review outranks any other record. Then a higher version wins, then a later revision, and
# otherwise whichever came last, as a deletion or a record with no date always does.
_PUT = """
INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    is_reviewed = excluded.is_reviewed, version = excluded.version, revised = excluded.revised,
    is_encounter = excluded.is_encounter, body = excluded.body
WHERE CASE
    WHEN excluded.is_reviewed != is_reviewed THEN excluded.is_reviewed
    WHEN excluded.body IS NULL OR body IS NULL THEN 1
    WHEN excluded.version != version THEN excluded.version > version
    ELSE excluded.revised = 0 OR excluded.revised >= revised
END"""


def version_of(document: Document) -> int:
    version = document.metadata.get(VERSION_FIELD)
    return version if type(version) is int and 0 < version < 1 << 31 else 1


def is_reviewed(document: Document) -> bool:
    return (document.indexing_method or "").casefold() == REVIEWED.casefold()


class Spool:
    """On disk, so that memory stays flat however many files there are."""

    def __init__(self) -> None:
        self._scratch = Scratch(_SCHEMA)
        self.added = 0

    def add(self, record: Document | Revision | Encounter | Deletion) -> None:
        if isinstance(record, Deletion):
            self._scratch.run(_PUT, (record.id, False, 1, 0, False, None))
        else:
            document = record if isinstance(record, Document) else record.document
            revised = record.revised if isinstance(record, Revision) else 0
            try:
                body = orjson.dumps(document.to_json())
            except orjson.JSONEncodeError as error:
                raise InputError(f"the document cannot be stored as JSON: {error}") from error
            rank = (is_reviewed(document), version_of(document), revised)
            self._scratch.run(_PUT, (document.id, *rank, isinstance(record, Encounter), body))
        self.added += 1

    def __len__(self) -> int:
        return int(self._scratch.run("SELECT count(*) FROM records").fetchone()[0])

    def documents(self) -> Iterator[tuple[Document, bool]]:
        """Each document, and whether it is a joined encounter, in the order of first mention."""
        query = "SELECT body, is_encounter FROM records WHERE body NOT NULL ORDER BY rowid"
        for body, is_encounter in self._scratch.rows(query):
            yield Document.from_json(orjson.loads(body)), bool(is_encounter)

    def deletions(self) -> Iterator[str]:
        query = "SELECT id FROM records WHERE typeof(body) = 'null'"
        return (id_ for (id_,) in self._scratch.rows(query))

    def close(self) -> None:
        self._scratch.close()

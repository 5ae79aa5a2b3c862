"""The first half of `index`: every record is read and checked, and nothing is stored yet."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import orjson

from labelkin.folder import storage_errors
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.fields import listed
from labelkin_indexer.formats.records import Deletion, Rejected, Revision
from labelkin_indexer.formats.run import Entry, Origin, identified
from labelkin_indexer.formats.spool import Spool
from labelkin_indexer.progress import Progress

_PROGRESS_EVERY = 500


class Intake:
    """`names` holds every label as written, with the name that a file gave it, or ""."""

    def __init__(self, *, skip_invalid: bool, rejects: Path | None) -> None:
        self.spool = Spool()
        self.names: dict[str, str] = {}
        self.rejected = 0
        self.first_rejected: Rejected | None = None
        self.has_updates = self._has_deletions = False
        self._skip_invalid = skip_invalid
        self._rejects = rejects
        self._rejects_file: BinaryIO | None = None
        self._tallies: dict[int, Counter[str]] = {}

    def take(self, entries: Iterable[Entry], progress: Progress) -> None:
        for number, entry in enumerate(entries, 1):
            if number % _PROGRESS_EVERY == 1:
                progress("Reading", number, None)
            record = entry.record
            if isinstance(record, Rejected):
                self._reject(record)
                continue
            try:
                if not entry.origin.is_file and isinstance(record, Document):
                    Document.from_json(record.to_json())  # No format has checked its types.
                self.spool.add(identified(record, number) if type(record) is Document else record)
            except InputError as error:
                self._reject(Rejected(entry.origin.name, entry.position, str(error)))
                continue
            if id(entry.origin) not in self._tallies:
                self._tallies[id(entry.origin)] = Counter()
            tally = self._tallies[id(entry.origin)]
            tally["updates"] += isinstance(record, Revision | Deletion)
            self.has_updates |= isinstance(record, Revision | Deletion)
            self._has_deletions |= isinstance(record, Deletion)
            if document := entry.document:
                tally["labelled"] += bool(document.labels)
                tally["texts"] += document.has_text
                for label in document.labels:
                    self.names[label] = document.label_names.get(label) or self.names.get(label, "")

    def check_has_labels(self, origins: Iterable[Origin]) -> None:
        """Notes need no labels of their own, nor does one of PubMed's update files."""
        for origin in origins:
            tally = self._tallies.get(id(origin), Counter())
            is_update = tally["updates"] and (self.names or self._has_deletions)
            if origin.is_file and not (tally["labelled"] or is_update or origin.holds_encounters):
                raise InputError(f"{origin.name} holds no labelled document; {self._why(origin)}")

    def close(self) -> None:
        self.spool.close()
        if self._rejects_file:
            self._rejects_file.close()

    def _why(self, origin: Origin) -> str:
        if self.first_rejected and id(origin) not in self._tallies:
            return f"the first bad record is {self.first_rejected}"
        if origin.columns:
            return f"name the labels with --labels-field, among {listed(origin.columns)}"
        return "index documents that have labels, and give the others to `labelkin suggest --input`"

    def _reject(self, rejected: Rejected) -> None:
        if not self._skip_invalid:
            raise rejected.error(" (--skip-invalid goes on without such records)")
        self.rejected += 1
        self.first_rejected = self.first_rejected or rejected
        if self._rejects:
            record = {
                name: value and value.encode(errors="replace").decode()
                for name, value in rejected.to_json().items()
            }
            with storage_errors(self._rejects):
                self._rejects_file = self._rejects_file or self._rejects.open("wb", buffering=0)
                self._rejects_file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))

"""What a file of documents can hold, beside plain documents."""

from dataclasses import dataclass
from typing import Any

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError

VERSION_FIELD = "pmid_version"  # In the metadata of a citation's second and later versions.


@dataclass(frozen=True, slots=True)
class Rejected:
    """A record that cannot be used. `record` is what stood in the file, where that is known."""

    source: str
    position: str
    reason: str
    record: str | None = None
    kind: type[InputError] = InputError

    def error(self, remedy: str = "") -> InputError:
        return self.kind(f"{self}{remedy}")

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.source, self.position)))}: {self.reason}"

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "position": self.position,
            "reason": self.reason,
            "record": self.record,
        }


@dataclass(frozen=True, slots=True)
class Revision:
    """A document that its publisher may issue again. `revised` is a date as YYYYMMDD, or 0."""

    document: Document
    revised: int = 0


@dataclass(frozen=True, slots=True)
class Deletion:
    """A document that its publisher withdrew."""

    id: str


@dataclass(frozen=True, slots=True)
class EncounterNote:
    """One note. An encounter's notes stand in the order of `order`, then in that of the files."""

    encounter: str
    text: str
    name: str = ""
    order: str = ""
    group: str | None = None


@dataclass(frozen=True, slots=True)
class EncounterCode:
    """One of an encounter's codes, with its code system if the file states one."""

    encounter: str
    code: str
    system: str | None = None
    name: str = ""
    order: str = ""
    group: str | None = None


@dataclass(frozen=True, slots=True)
class Encounter:
    """Notes and codes, joined. Either half may have come in an earlier run."""

    document: Document


Record = Document | Revision | Deletion | EncounterNote | EncounterCode | Rejected

"""Joining notes and codes by encounter, on disk, since note tables run to gigabytes."""

import warnings
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from labelkin_indexer import icd
from labelkin_indexer.document import Document, Note
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.formats.note_dates import DateOrder
from labelkin_indexer.formats.records import Encounter, EncounterCode, EncounterNote, Rejected
from labelkin_indexer.formats.scratch import Scratch

_BETWEEN_NOTES = "\n\n"
_SCHEMA = """
CREATE TABLE encounters (id TEXT NOT NULL UNIQUE, "group" TEXT, source TEXT, position TEXT);
CREATE TABLE parts (encounter TEXT, is_code, ordering TEXT, name TEXT, system TEXT, value TEXT);
"""


class EncounterJoin:
    """Keeps the codes of one system only: V01 means different things in ICD-9 and ICD-10."""

    def __init__(self) -> None:
        self._scratch = Scratch(_SCHEMA)
        self.systems: set[str] = set()
        self._homeless = 0
        self._dates = DateOrder()

    def add(self, part: EncounterNote | EncounterCode, source: str, position: str) -> None:
        if not part.encounter:
            self._homeless += 1
            return
        self._scratch.run(
            """INSERT INTO encounters VALUES (?, ?, ?, ?) ON CONFLICT (id)
               DO UPDATE SET "group" = excluded."group" WHERE "group" IS NULL""",
            (part.encounter, part.group, source, position),
        )
        is_code = isinstance(part, EncounterCode)
        system, value = (
            (part.system, part.code) if isinstance(part, EncounterCode) else (None, part.text)
        )
        self._dates.see(part.order)
        if system:
            self.systems.add(system)
        row = (part.encounter, is_code, part.order, part.name, system, value)
        self._scratch.run("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", row)

    def system(self, wanted: str | None) -> str | None:
        """The one system whose codes are kept; None if all are, since none is ICD."""
        stated = self.systems & set(icd.SYSTEMS)
        if wanted is None and len(stated) > 1:
            raise InputError(
                f"the codes are {' and '.join(sorted(stated))}, which are never mixed; "
                "choose one with --code-system icd9cm or --code-system icd10cm"
            )
        return wanted or next(iter(stated), None)

    def encounters(self, system: str | None) -> Iterator[Encounter | Rejected]:
        """Each encounter, in the order in which the files first name them."""
        self._scratch.run("CREATE INDEX by_encounter ON parts (encounter)")
        rows = self._scratch.rows(
            """SELECT id, "group", source, position, is_code, name, system, value, ordering
               FROM encounters CROSS JOIN parts ON encounter = id
               ORDER BY encounters.rowid, parts.rowid"""
        )
        foreign = 0
        for (id_, group, source, position), own in groupby(rows, itemgetter(0, 1, 2, 3)):
            notes: dict[tuple[str, str], None] = {}
            codes: dict[str, str] = {}
            for *_, is_code, name, stated, value, _ in sorted(own, key=self._place):
                if not is_code:
                    notes[name, value] = None
                elif stated is None or system in (None, stated):
                    codes[_written(value, system)] = name
                else:
                    foreign += 1
            if not (notes or codes):
                continue
            try:
                yield Encounter(_document(id_, group, list(notes), codes))
            except InputError as error:
                yield Rejected(source, position, f"encounter {id_[:40]!r}: {error}")
        _left_out(
            foreign, f"codes that are {' or '.join(sorted(self.systems - {system}))}, not {system}"
        )
        _left_out(self._homeless, "notes or codes that name no encounter")
        if self._dates.is_ambiguous:
            warnings.warn(
                "the notes' dates could be day or month first, so the notes keep the order of "
                "their rows; write the dates as YYYY-MM-DD",
                LabelkinWarning,
                stacklevel=2,
            )

    def close(self) -> None:
        self._scratch.close()

    def _place(self, row: tuple[str, ...]) -> str:
        return self._dates.key(row[-1])


def _written(code: str, system: str | None) -> str:
    return (system in icd.SYSTEMS and icd.dotted(code, system or "")) or code


def _document(
    id_: str, group: str | None, texts: list[tuple[str, str]], codes: dict[str, str]
) -> Document:
    notes, start = [], 0
    for number, (name, text) in enumerate(texts, 1):
        notes.append(Note(name or f"note {number}", start, start + len(text)))
        start += len(text) + len(_BETWEEN_NOTES)
    return Document(
        id=id_,
        text=_BETWEEN_NOTES.join(text for _, text in texts),
        labels=tuple(codes),
        label_names={code: name for code, name in codes.items() if name},
        notes=tuple(notes),
        group=group,
    )


def _left_out(count: int, what: str) -> None:
    if count:
        warnings.warn(f"left out {what}: {count:,}", LabelkinWarning, stacklevel=2)

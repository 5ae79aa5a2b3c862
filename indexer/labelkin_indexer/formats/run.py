"""Reading a run of files, folders and iterables as one stream of records."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from labelkin_indexer import icd
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.formats import DocumentFormat, registry
from labelkin_indexer.formats.encounters import EncounterJoin
from labelkin_indexer.formats.files import STANDARD_INPUT, InputFile, files_under, opened
from labelkin_indexer.formats.records import (
    Deletion,
    Encounter,
    EncounterCode,
    EncounterNote,
    Rejected,
    Revision,
)
from labelkin_indexer.formats.settings import ReadSettings

Source = str | os.PathLike[str] | Iterable[Document] | Iterable[str]

# What lies beside the data in a download, or beside a text as its labels.
_NOT_DATA = re.compile(
    r"(?i)(readme|licen[sc]e|sha256sums)(\.\w+)?|.*\.(md5|key|html?)|.*_stats\..*"
)

_LISTS = ("icd-lists", "mesh-ascii", "mesh-trees")  # Vocabularies that come as .txt files.


@dataclass
class Origin:
    """A source, and what is known of it so far."""

    name: str
    is_file: bool = True
    format: str | None = None
    columns: Sequence[str] = ()
    holds_encounters: bool = False


class Entry(NamedTuple):
    """A record, where it is from, and its form in the file."""

    record: Document | Revision | Encounter | Deletion | Rejected
    origin: Origin
    position: str = ""
    original: object = None

    @property
    def document(self) -> Document | None:
        if isinstance(self.record, Revision | Encounter):
            return self.record.document
        return self.record if isinstance(self.record, Document) else None


class Run:
    """Encounters come last, once all of their notes and codes are known.

    `system` is the code system that is wanted and, after the last entry, the one that was found.
    """

    def __init__(
        self, sources: Sequence[Source], settings: ReadSettings, system: str | None = None
    ) -> None:
        self._sources = sources
        self._settings = settings
        self._join: EncounterJoin | None = None
        self.system = settings.code_system or system
        self.origins: list[Origin] = []
        if self.system in icd.SYSTEMS:
            self._settings = replace(settings, code_system=self.system)
        if system and self.system != system:
            raise InputError(f"the vocabulary is {system}, not {self.system}; drop --code-system")
        for source in sources:
            is_path = isinstance(source, str | os.PathLike) and source != STANDARD_INPUT
            if is_path and not os.path.exists(source):  # type: ignore[arg-type]  # noqa: PTH110
                raise InputError(f"cannot read {str(source)[:200]}: no such file or folder")

    def __iter__(self) -> Iterator[Entry]:
        try:
            for source in self._sources:
                yield from self._entries(source)
            if self._join:
                self.system = self._join.system(self.system)
                origin = Origin("the notes and codes", holds_encounters=True)
                yield from (Entry(each, origin) for each in self._join.encounters(self.system))
        finally:
            if self._join:
                self._join.close()

    @cached_property
    def _formats(self) -> dict[str, DocumentFormat]:
        return registry.document_formats()

    def _entries(self, source: Source) -> Iterator[Entry]:
        if not isinstance(source, str | os.PathLike):
            self.origins.append(origin := Origin("the documents given", is_file=False))
            for number, item in enumerate(source, 1):
                if not isinstance(item, str | Document):
                    raise TypeError(f"expected a Document or a str, not {type(item).__name__}")
                document = Document(text=item) if isinstance(item, str) else item
                yield Entry(document, origin, f"number {number}")
            return
        path = None if source == STANDARD_INPUT else Path(source)
        self.origins.append(origin := Origin(str(path or "standard input")))
        if path and path.is_dir():
            yield from self._folder(path, origin)
            return
        with opened(path, self._settings) as file:
            if (name := self._format_of(file)) is None:
                raise unrecognised(file)
            yield from self._file(file, name, origin)

    def _folder(self, folder: Path, origin: Origin) -> Iterator[Entry]:
        passed_over, has_read = [], False
        for path in files_under(folder):
            is_label_file = path.suffix == ".tsv" and path.with_suffix(".txt").exists()
            if _NOT_DATA.fullmatch(path.name) or is_label_file:
                continue
            with opened(path, self._settings) as file:
                file.folder = folder
                if (name := self._format_of(file)) is None:
                    passed_over.append(path.name)
                else:
                    has_read = True
                    yield from self._file(file, name, origin)
        if not has_read:
            raise InputError(f"{folder} holds no file of documents that labelkin can read")
        if passed_over:
            names = ", ".join(passed_over[:5]) + (", …" if len(passed_over) > 5 else "")
            message = f"passed over files in {folder} that hold no documents: {names}"
            warnings.warn(message, LabelkinWarning, stacklevel=2)

    def _format_of(self, file: InputFile) -> str | None:
        name = self._settings.input_format or registry.recognised(file, self._formats)
        is_guessed_text = name == "text" and not (self._settings.input_format or file.folder)
        if is_guessed_text and registry.recognised(file, registry.vocabulary_formats()) in _LISTS:
            return None
        return name

    def _file(self, file: InputFile, name: str, origin: Origin) -> Iterator[Entry]:
        origin.format = name
        for number, record in enumerate(registry.named(name, self._formats).documents(file), 1):
            origin.columns = file.columns
            if isinstance(record, EncounterNote | EncounterCode):
                origin.holds_encounters = True
                self._join = self._join or EncounterJoin()
                self._join.add(record, file.name, file.position)
                continue
            if isinstance(record, Document):
                record = identified(record, number)
            yield Entry(record, origin, file.position, file.original)
        origin.holds_encounters |= file.holds_encounters


def identified(document: Document, number: int = 0) -> Document:
    """A document with no id gets one that the same input gives again: its text's hash."""
    if document.id:
        return document
    if document.has_text:
        return replace(document, id=document.text_hash)
    labels = repr((number, document.labels)).encode(errors="replace")
    return replace(document, id=blake2b(labels, digest_size=8).hexdigest())


def unrecognised(file: InputFile) -> InputError:
    registry.check_is_readable(file)
    if registry.recognised(file, registry.vocabulary_formats()):
        return InputError("this is a vocabulary, not documents; give it after --vocabulary")
    return InputError(
        "this is no format that labelkin knows; unpack it if it is an archive, or name its format "
        f"with --input-format: {', '.join(sorted(registry.document_formats()))}"
    )

"""File formats, one module each, found through the entry point group `labelkin.formats`.

An entry point names a module, an object, or a class that takes no arguments. Every format is
loaded to recognise a file, so a format imports heavy libraries only once it reads.
"""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.records import Record, Rejected
from labelkin_indexer.vocabulary import Vocabulary

__all__ = ["DocumentFormat", "InputFile", "Rejected", "VocabularyFormat"]


@runtime_checkable
class DocumentFormat(Protocol):
    """Reads one kind of file of documents."""

    def recognises(self, file: InputFile) -> bool:
        """Whether the file is of this kind, by its `head` or `head_text` alone."""

    def documents(self, file: InputFile) -> Iterable[Record]:
        """Each `Document` in turn, or `file.rejected(reason)` in place of a bad record.

        Set `file.position` before each. Raise InputError if reading cannot go on.
        """


@runtime_checkable
class VocabularyFormat(Protocol):
    """Reads one kind of vocabulary file."""

    def recognises(self, file: InputFile) -> bool:
        """Whether the file is of this kind, by its `head` or `head_text` alone."""

    def vocabulary(self, file: InputFile) -> Vocabulary:
        """The file's labels. One with an empty name only adds to another file's label."""

"""An open file, as a format sees it: decompressed, read once, and within the limits."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import limits
from labelkin_indexer.formats.records import Rejected
from labelkin_indexer.formats.settings import ReadSettings

STANDARD_INPUT = "-"
HEAD_BYTES = 1 << 16

_GZIP_MAGIC = b"\x1f\x8b"


class InputFile:
    """`head` is the start of the content, and `stream` all of it.

    A format sets `position`, such as `line 3`, as it goes: errors then name it. It may set
    `original` to the current record as it stood in the file, and `columns` to its field names.
    """

    def __init__(
        self, name: str, path: Path | None, source: BinaryIO, settings: ReadSettings
    ) -> None:
        self.name = name
        self.path = path
        self.settings = settings
        self.position = ""
        self.original: object = None
        self.columns: Sequence[str] = ()
        self.holds_encounters = False
        self.folder: Path | None = None  # The folder that the user named, if the file is in one.
        self.language = "en"  # Of the names to take from a vocabulary that has several.
        content = _Replayed(source.read)
        if content.peek(len(_GZIP_MAGIC)) == _GZIP_MAGIC:
            content = _Replayed(_Decompressed(content).read)
        self.head = content.peek(HEAD_BYTES)
        self.stream = cast(BinaryIO, io.BufferedReader(content, HEAD_BYTES))

    @cached_property
    def head_text(self) -> str:
        """The head, decoded leniently, with `\\n` for every kind of line end."""
        text = self.head.decode(self.settings.encoding or "utf-8", "replace").lstrip("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def suffix(self) -> str:
        """The name's ending in lower case, less any `.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def lines(self, usual_encoding: str = "utf-8") -> Iterator[str]:
        """Each line with its ending as it stands, and with no byte-order mark."""
        return self._text(usual_encoding, None)

    def blocks(self, characters: int) -> Iterator[str]:
        """The text in pieces, for a format whose lines may be of any length."""
        return self._text("utf-8", characters)

    def _text(self, usual_encoding: str, characters: int | None) -> Iterator[str]:
        encoding = self.settings.encoding or usual_encoding
        text = io.TextIOWrapper(self.stream, encoding, newline="")
        read = text.read if characters else text.readline
        number = 0
        try:
            for piece in iter(partial(read, characters or limits.MAX_RECORD_BYTES), ""):
                number += piece.count("\n") if characters else 1
                if len(piece) == limits.MAX_RECORD_BYTES:
                    self.position = f"line {number}"
                    raise limits.record_too_large()
                # Files that were joined end to end have a mark at each seam.
                yield piece.lstrip("\ufeff")
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start)
            self.position = f"line {number + 1}"
            raise wrong_encoding(encoding) from error

    def rejected(self, reason: object, record: str | None = None) -> Rejected:
        """Stands for the bad record at `position`."""
        kind = type(reason) if isinstance(reason, InputError) else InputError
        return Rejected(self.name, self.position, str(reason), record, kind)


def wrong_encoding(encoding: str) -> InputError:
    return InputError(
        f"the text is not {encoding.upper()}; "
        "name its encoding with --encoding, such as cp1252, latin-1 or utf-16"
    )


@contextmanager
def opened(path: Path | None, settings: ReadSettings) -> Iterator[InputFile]:
    """The file, or standard input for None. An error in the block gets its name and position."""
    name = str(path) if path else "standard input"
    file = None
    try:
        with ExitStack() as stack:
            source = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
            file = InputFile(name, path, source, settings)
            yield file
    except InputError as error:
        place = Rejected(name, file.position if file else "", str(error))
        raise type(error)(str(place)) from error
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error


def files_under(folder: Path) -> list[Path]:
    """Every file that is not hidden, in the order of the names, as PubMed numbers its files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


class _Replayed(io.RawIOBase):
    """Lets a pipe's first bytes be looked at, and then read with the rest."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._ahead = b""
        self.consumed = 0

    def peek(self, size: int) -> bytes:
        while len(self._ahead) < size and (more := self._read(size - len(self._ahead))):
            self._ahead += more
        return self._ahead[:size]

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = len(buffer)
        block, self._ahead = self._ahead[:size] or self._read(size), self._ahead[size:]
        buffer[: len(block)] = block
        self.consumed += len(block)
        return len(block)


class _Decompressed:
    def __init__(self, compressed: _Replayed) -> None:
        self._compressed = compressed
        self._gzip = gzip.GzipFile(fileobj=cast(BinaryIO, compressed))
        self._ahead = bytearray()
        self._expanded = 0

    def read(self, size: int) -> bytes:
        # While the ratio looks like a bomb's, run ahead of the parser, so as to refuse at once.
        while (not self._ahead or self._is_suspect()) and (block := self._next_block()):
            self._ahead += block
            self._expanded += len(block)
            if self._expanded > limits.FREE_EXPANSION_BYTES and self._is_suspect():
                raise limits.expands_too_much()
        block = bytes(self._ahead[:size])
        del self._ahead[:size]
        return block

    def _is_suspect(self) -> bool:
        return self._expanded > limits.MAX_EXPANSION * self._compressed.consumed

    def _next_block(self) -> bytes:
        try:
            return self._gzip.read1(limits.MEGABYTE)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError("the gzip data is cut short or damaged; fetch it again") from error

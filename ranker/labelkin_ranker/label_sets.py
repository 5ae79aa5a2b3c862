"""Every document's labels, kept in a temporary file so that memory does not grow with them."""

import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from labelkin_ranker.arrays import Array, Ragged, starts_of

_CHUNK_SETS = 50_000


class Chunk(NamedTuple):
    """Label sets, with each one's draw (see `folds.draw`) and the length of its text."""

    labels: Ragged
    draws: Array
    characters: Array


class LabelSetFile:
    """Written once, and then read any number of times, by any number of threads."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._access = threading.Lock()
        self._offsets: list[int] = []
        self._start_chunk()

    def add(self, labels: Iterable[int], draw: float = 0.0, characters: int = 0) -> None:
        before = len(self._labels)
        self._labels.extend(labels)
        self._lengths.append(len(self._labels) - before)
        self._draws.append(draw)
        self._characters.append(characters)
        if len(self._draws) >= _CHUNK_SETS:
            self._flush()

    def __iter__(self) -> Iterator[Chunk]:
        self._flush()
        for offset in self._offsets:
            with self._access:
                self._file.seek(offset)
                lengths, labels, draws, characters = (np.load(self._file) for _ in range(4))
            yield Chunk(Ragged(starts_of(lengths), labels), draws, characters)

    def _start_chunk(self) -> None:
        self._lengths, self._labels = array("i"), array("i")
        self._draws, self._characters = array("d"), array("i")

    def _flush(self) -> None:
        with self._access:
            if self._draws:
                self._offsets.append(self._file.seek(0, 2))
                for column in (self._lengths, self._labels, self._draws, self._characters):
                    np.save(self._file, np.asarray(column))
                self._start_chunk()


def renumbered(sets: Ragged, numbers: Array) -> Ragged:
    """The sets with each label replaced by its number, and dropped where that is -1."""
    labels = numbers[sets.values].astype(np.int32)
    kept = np.flatnonzero(labels >= 0)
    return Ragged(np.searchsorted(kept, sets.starts), labels[kept])

"""The array shapes that the ranker is built from."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array]
"""Named arrays of numbers: all that a fitted part may store, so a model is never a pickle."""

T = TypeVar("T")
R = TypeVar("R")
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a hot loop. It is cached on disk, and frees the GIL so that threads can share it."""
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})
    return cast(Function, compiler(function))


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 16)


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on every core, in order."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def starts_of(lengths: Array | Sequence[int]) -> Array:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


class Ragged(NamedTuple):
    """Rows of unequal length: row `i` is `values[starts[i]:starts[i + 1]]`."""

    starts: Array
    values: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        starts = starts_of([len(row) for row in rows])
        return cls(starts, np.fromiter(chain.from_iterable(rows), np.int32, int(starts[-1])))

    @classmethod
    def grouped(cls, rows: Array, values: Array, row_count: int) -> "Ragged":
        """Each value in the row given beside it, in the order given."""
        order = np.argsort(rows, kind="stable")
        return cls(starts_of(np.bincount(rows, minlength=row_count)), values[order])

    @classmethod
    def load(cls, arrays: Arrays, name: str) -> "Ragged":
        return cls(arrays[f"{name}_starts"], arrays[name])

    def stored(self, name: str) -> dict[str, Array]:
        return {f"{name}_starts": self.starts, name: self.values}

    def row(self, index: int) -> Array:
        return self.values[self.starts[index] : self.starts[index + 1]]

    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def owners(self) -> Array:
        """The row that each value is in."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths())

    def take(self, rows: Array) -> "Ragged":
        starts, places = places_of(self.starts, rows)
        return Ragged(starts, self.values[places])


def places_of(starts: Array, rows: Array) -> tuple[Array, Array]:
    """The starts of these rows when laid end to end, and where each of their values comes from."""
    first = starts[rows]
    lengths = starts[rows + 1] - first
    taken = starts_of(lengths)
    return taken, np.arange(taken[-1]) + np.repeat(first - taken[:-1], lengths)


class Sparse(NamedTuple):
    """A matrix in compressed rows, as kernels take it."""

    starts: Array
    columns: Array
    weights: Array

    @classmethod
    def of(cls, rows: Sequence[tuple[Array, Array]]) -> "Sparse":
        """From each row's columns and weights."""
        return cls(
            starts_of([len(columns) for columns, _ in rows]),
            np.concatenate([columns for columns, _ in rows], dtype=np.int32),
            np.concatenate([weights for _, weights in rows], dtype=np.float32),
        )

    @classmethod
    def load(cls, arrays: Arrays, name: str) -> "Sparse":
        return cls(arrays[f"{name}_starts"], arrays[f"{name}_columns"], arrays[f"{name}_weights"])

    def stored(self, name: str) -> dict[str, Array]:
        return {f"{name}_{part}": array for part, array in self._asdict().items()}

    def transposed(self, column_count: int) -> "Sparse":
        starts = starts_of(np.bincount(self.columns, minlength=column_count))
        result = Sparse(starts, np.empty_like(self.columns), np.empty_like(self.weights))
        _transpose(self, result, starts[:-1].copy())
        return result


@kernel
def _transpose(matrix: Sparse, result: Sparse, following: Array) -> None:
    for row in range(len(matrix.starts) - 1):
        for entry in range(matrix.starts[row], matrix.starts[row + 1]):
            column = matrix.columns[entry]
            result.columns[following[column]] = row
            result.weights[following[column]] = matrix.weights[entry]
            following[column] += 1


@kernel
def entry_of(matrix: Sparse, row: int, column: int) -> int:
    """Where a matrix whose rows are sorted holds this cell, or -1."""
    low, high = matrix.starts[row], matrix.starts[row + 1]
    while low < high:
        middle = (low + high) >> 1
        if matrix.columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return low if low < matrix.starts[row + 1] and matrix.columns[low] == column else -1


def packed(strings: Sequence[str]) -> Ragged:
    """Strings as rows of UTF-8 bytes."""
    encoded = [string.encode(errors="replace") for string in strings]
    content = np.frombuffer(bytearray(b"".join(encoded)), np.uint8)
    return Ragged(starts_of([len(each) for each in encoded]), content)


def unpacked(strings: Ragged, index: int) -> str:
    return strings.row(index).tobytes().decode()


def ranks_within(groups: Array, scores: Array) -> Array:
    """Each score's place in its group, from 0 for the best. `groups` is in ascending order."""
    ranks = np.empty(len(scores), np.int64)
    ranks[order_within(groups, scores)] = np.arange(len(scores)) - np.searchsorted(groups, groups)
    return ranks


def order_within(groups: Array, scores: Array) -> Array:
    """The order that sorts by group, then by falling score, with ties left as they stand."""
    # One integer key sorts several times faster than np.lexsort.
    bits = (-scores.astype(np.float32)).view(np.int32).astype(np.int64)
    ascending = np.where(bits < 0, ~bits, bits + (1 << 31))
    return np.argsort((groups.astype(np.int64) << 32) | ascending, kind="stable")

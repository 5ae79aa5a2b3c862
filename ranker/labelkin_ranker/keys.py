"""64-bit keys that stand for strings, and a table of them that can be memory-mapped.

A Python dict of a million terms takes a second to load, and a copy in each worker.
"""

from hashlib import blake2b

import numpy as np

from labelkin_ranker.arrays import Array, kernel

_EMPTY = -1


def key_of(text: str) -> int:
    """A key that is the same in every process and release."""
    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@kernel
def joined(first: int, second: int) -> int:
    """The key of two keys, in that order."""
    mixed = (first * 0x2545F4914F6CDD1D + second) * 0x5851F42D4C957F2D
    return mixed ^ (mixed >> 29)


def key_table(keys: Array) -> Array:
    """An open-addressing table, of shape (slots, 2), from each distinct key to its position."""
    table = np.full((1 << int(1.5 * len(keys) + 2).bit_length(), 2), _EMPTY, np.int64)
    _fill(table, np.ascontiguousarray(keys, np.int64))
    return table


def positions_in(table: Array, keys: Array) -> Array:
    """Each key's position among those that the table was made from, or -1."""
    positions = np.empty(len(keys), np.int32)
    _find_all(table, np.ascontiguousarray(keys, np.int64), positions)
    return positions


@kernel
def slot_of(table: Array, key: int) -> int:
    """The slot that holds the key, or the empty one where it belongs."""
    mask = len(table) - 1
    slot = (key >> 8) & mask  # A term's lowest bits give its kind, and would cluster.
    while table[slot, 1] != _EMPTY and table[slot, 0] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(table: Array, keys: Array) -> None:
    for position in range(len(keys)):
        slot = slot_of(table, keys[position])
        table[slot, 0] = keys[position]
        table[slot, 1] = position


@kernel
def _find_all(table: Array, keys: Array, positions: Array) -> None:
    for each in range(len(keys)):
        positions[each] = table[slot_of(table, keys[each]), 1]

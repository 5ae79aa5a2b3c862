"""The terms that a model knows, and texts as tf-idf vectors over them.

A term is a stem, a pair of neighbouring stems, or a stem in the title.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, Sparse, in_threads, kernel, starts_of
from labelkin_ranker.keys import joined, key_table, positions_in
from labelkin_ranker.texts import NUMBER, SENTENCE_END, STOP_WORD, WORD, Texts, Words

SINGLE, PAIR, IN_TITLE = 0, 1, 2
_KIND_BITS = 3

_CHUNK_TOKENS = 500_000
_COUNTED_TOKENS = 20_000_000  # Frequencies from more than this cost memory, and add little.
_SMALL_CORPUS = 3_000  # Up to here, a term seen once is worth keeping.
_KIND_WEIGHTS = np.array([1.0, 0.7, 1.0], np.float32)


class Terms(NamedTuple):
    """Each text's distinct terms. `firsts` and `lasts` are the tokens of one occurrence: the
    first that has no mark, if there is one."""

    starts: Array
    keys: Array
    counts: Array
    firsts: Array
    lasts: Array

    @property
    def kinds(self) -> Array:
        return self.keys & _KIND_BITS


def terms_of(texts: Texts, marks: Array | None = None) -> Terms:
    room = 2 * len(texts.tokens) + int(texts.title_lengths.sum())
    found = Terms(
        np.zeros(len(texts) + 1, np.int64),
        np.empty(room, np.int64),
        *(np.empty(room, np.int32) for _ in range(3)),
    )
    longest = int(np.diff(texts.starts).max(initial=1))
    slots = np.full(1 << (4 * longest).bit_length(), -1, np.int64)
    marks = np.zeros(len(texts.tokens), np.uint8) if marks is None else marks
    _find_terms(texts.tokens, texts.starts, texts.title_lengths, texts.words, marks, slots, found)
    return Terms(found.starts, *(column[: found.starts[-1]] for column in found[1:]))


def single_keys(stems: Array) -> Array:
    """The term keys of these stems."""
    return stems & ~_KIND_BITS


@dataclass(frozen=True)
class Lexicon:
    """Term 0 is the commonest. A term that it lacks is -1, which the per-term arrays end with."""

    arrays: Arrays

    @classmethod
    def fit(cls, texts: Texts) -> Self:
        sample = np.arange(0, len(texts), 1 + len(texts.tokens) // _COUNTED_TOKENS)
        keys = np.concatenate([terms_of(chunk).keys for chunk in _chunks(texts, sample)])
        keys.sort()
        firsts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))[: len(keys)]
        keys, frequencies = keys[firsts], np.diff(firsts, append=len(keys))
        least_word, least_pair = _least_frequencies(len(sample))
        kept = frequencies >= np.where(keys & _KIND_BITS == PAIR, least_pair, least_word)
        keys, frequencies = keys[kept], frequencies[kept]
        order = np.argsort(-frequencies, kind="stable")  # Common terms then share cache lines.
        return cls(
            {
                "table": key_table(keys[order]),
                "frequencies": np.append(frequencies[order], 0).astype(np.int32),
                "documents": np.array([len(sample)]),
            }
        )

    def __len__(self) -> int:
        return len(self.frequencies) - 1

    @property
    def frequencies(self) -> Array:
        return self.arrays["frequencies"]

    @property
    def least_pair_frequency(self) -> int:
        return _least_frequencies(self.arrays["documents"][0])[1]

    @cached_property
    def idf(self) -> Array:
        idf: Array = 1 + np.log((self.arrays["documents"][0] + 1) / (self.frequencies + 1))
        return idf.astype(np.float32)

    def find(self, keys: Array) -> Array:
        return positions_in(self.arrays["table"], keys)

    def vectors(self, terms: Terms, ids: Array) -> Sparse:
        """Sublinear tf-idf of the known terms, at about unit length."""
        known = np.flatnonzero(ids >= 0)
        columns = ids[known]
        starts = np.searchsorted(known, terms.starts)
        weights = 1 + np.log(terms.counts[known], dtype=np.float32)
        weights *= self.idf[columns] * _KIND_WEIGHTS[terms.keys[known] & _KIND_BITS]
        rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        # The rarest terms are known only because a training text has them. Left in, they would
        # make training texts longer than new ones.
        squares = np.bincount(rows, weights**2 * (self.frequencies[columns] > 2), len(starts) - 1)
        weights /= np.sqrt(squares + 50, dtype=np.float32)[rows]
        return Sparse(starts, columns, weights)

    def vectors_of(self, texts: Texts) -> Sparse:
        """The same for a corpus, a chunk at a time."""

        def of_rows(rows: Array) -> Sparse:
            terms = terms_of(texts.take(rows))
            return self.vectors(terms, self.find(terms.keys))

        parts = list(in_threads(of_rows, row_chunks(texts, np.arange(len(texts)))))
        starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
        whole = Sparse(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32))
        end = starts[-1]
        while parts:  # Each part is freed as it is copied.
            _, columns, weights = parts.pop()
            whole.columns[end - len(columns) : end] = columns
            whole.weights[end - len(columns) : end] = weights
            end -= len(columns)
        return whole


def _least_frequencies(document_count: int) -> tuple[int, int]:
    """How many documents a word, and a pair, must be in to be kept."""
    return (2, 3) if document_count > _SMALL_CORPUS else (1, 1)


def row_chunks(texts: Texts, rows: Array) -> list[Array]:
    """These rows, in runs of a bounded number of tokens."""
    chunk_of = np.cumsum(np.diff(texts.starts)[rows]) // _CHUNK_TOKENS
    return np.split(rows, np.flatnonzero(np.diff(chunk_of)) + 1)


def _chunks(texts: Texts, rows: Array) -> Iterator[Texts]:
    return map(texts.take, row_chunks(texts, rows))


@kernel
def _find_terms(
    tokens: Array,
    starts: Array,
    title_lengths: Array,
    words: Words,
    marks: Array,
    slots: Array,
    found: Terms,
) -> None:
    size, mask = 0, len(slots) - 1
    for row in range(len(title_lengths)):
        previous, previous_key = -1, 0
        for position in range(starts[row], starts[row + 1]):
            token = tokens[position]
            kind = words.kinds[token]
            if kind >= STOP_WORD:
                previous = -1 if kind == SENTENCE_END else previous
                continue
            stem = words.forms[token] if kind == NUMBER else words.stems[token]
            for term_kind in range(3):
                key, first = stem, position
                if term_kind == PAIR:
                    if previous < 0:
                        continue
                    key, first = joined(previous_key, stem), previous
                elif kind != WORD or (
                    term_kind == IN_TITLE and position >= starts[row] + title_lengths[row]
                ):
                    continue
                key = key & ~_KIND_BITS | term_kind
                # A slot that points into an earlier text's terms is free.
                slot = (key >> 8) & mask
                while slots[slot] >= found.starts[row] and found.keys[slots[slot]] != key:
                    slot = (slot + 1) & mask
                if slots[slot] < found.starts[row]:
                    slots[slot] = size
                    found.keys[size], found.counts[size] = key, 0
                    size += 1
                term = slots[slot]
                if found.counts[term] == 0 or marks[found.firsts[term]]:
                    found.firsts[term], found.lasts[term] = first, position
                found.counts[term] += 1
            previous, previous_key = position, stem
        found.starts[row + 1] = size

"""Texts as arrays of tokens. Each text is tokenised once, and every source reads the result."""

import struct
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from labelkin_indexer.analysis import TOKEN, Analyzer, Kind, Memo, without_accents
from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Array, places_of
from labelkin_ranker.keys import key_of
from labelkin_ranker.sounds import sound_of

# Plain integers, for kernels.
WORD, NUMBER, STOP_WORD, PAUSE, OPENING, CLOSING, SENTENCE_END = map(int, Kind)

# Where MeSH's age groups begin, then decades and orders of magnitude. A number is known to the
# classifiers by its band, so that "47 years" teaches them about "52 years".
_BANDS = (1, 2, 6, 13, 19, 25, 35, 45, 55, 65, 80, 100, 300, 1000, 1900, 1960, 1985, 2000, 2100)
_RECORD = struct.Struct("<5q")


class Words(NamedTuple):
    """Keys and facts for each distinct token. A `form` is the word less any plural s."""

    stems: Array
    sounds: Array
    forms: Array
    kinds: Array
    is_upper: Array


@dataclass(frozen=True)
class Texts:
    """Text `i` is `tokens[starts[i]:starts[i + 1]]`: its title, a full stop, then its text.

    A token is a position in `words`, and in `written`, which holds it as the text had it.
    """

    tokens: Array
    starts: Array
    title_lengths: Array
    words: Words
    written: Sequence[str]

    def __len__(self) -> int:
        return len(self.title_lengths)

    def take(self, rows: Array) -> "Texts":
        starts, places = places_of(self.starts, rows)
        tokens, title_lengths = self.tokens[places], self.title_lengths[rows]
        return replace(self, tokens=tokens, starts=starts, title_lengths=title_lengths)


class TextsBuilder:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._tokens = array("i")
        self._starts = [0]
        self._title_lengths: list[int] = []

    def add(self, title: str, text: str) -> None:
        tokens = TOKEN.findall(title) if title else []
        self._title_lengths.append(len(tokens))
        tokens.append(".")
        tokens += TOKEN.findall(text)
        self._tokens.extend(map(self._numbers.__getitem__, tokens))
        self._starts.append(len(self._tokens))

    def build(self) -> Texts:
        written = list(self._numbers)
        records = b"".join(map(_records(self._analyzer).__getitem__, written))
        stems, sounds, forms, kinds, is_upper = np.frombuffer(records, "<i8").reshape(-1, 5).T
        words = Words(
            stems.copy(), sounds.copy(), forms.copy(), kinds.astype(np.uint8), is_upper.astype(bool)
        )
        return Texts(
            np.frombuffer(self._tokens, np.int32),
            np.array(self._starts, np.int64),
            np.array(self._title_lengths, np.int64),
            words,
            written,
        )


def analyse(titles_and_texts: Iterable[tuple[str, str]], analyzer: Analyzer) -> Texts:
    builder = TextsBuilder(analyzer)
    for title, text in titles_and_texts:
        builder.add(title, text)
    return builder.build()


def token_offsets(document: Document) -> list[tuple[str, int, int]]:
    """The field, start and end of each token. Only explanations need them."""
    title = [("title", *token.span()) for token in TOKEN.finditer(document.title)]
    text = [("text", *token.span()) for token in TOKEN.finditer(document.text)]
    return [*title, ("text", 0, 0), *text]


@cache
def _records(analyzer: Analyzer) -> Memo[bytes]:
    return Memo(partial(_record, analyzer))


def _record(analyzer: Analyzer, token: str) -> bytes:
    kind = analyzer.kind(token)
    if kind is Kind.NUMBER:
        key, band = key_of(token), key_of(f"#{bisect_right(_BANDS, float(token[:20]))}")
        return _RECORD.pack(key, key, band, kind, False)  # A number's form is its band.
    word = analyzer.normal_form(token)
    plain = without_accents(word)
    form = plain.removesuffix("s") if len(plain) > 3 else plain
    keys = key_of(analyzer.stem(word)), key_of(sound_of(plain)), key_of(form)
    return _RECORD.pack(*keys, kind, token.removesuffix("s").isupper())

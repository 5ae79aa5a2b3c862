"""From text to tokens and stems. Both stores and every evidence source use these alone."""

import re
import threading
import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import TypeVar

import Stemmer

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.languages import STOP_WORDS, snowball_name

T = TypeVar("T")

VERSION = 1
"""Recorded in each collection. It changes whenever a text's terms could."""

# Python's \w leaves out combining marks, which are part of a word in many scripts.
_MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0981-\u0983"
    "\u09bc-\u09d7\u0b82\u0bbe-\u0bcd"
)
TOKEN = re.compile(
    rf"""
      [A-Za-z]++(?=[ ,.])                        # a plain word: only a short cut
    | \d+\.\d+(?![^\W_])                         # a decimal number
    | [^\W_]+(?:[{_MARKS}]+[^\W_]*)*             # a word
    | [.!?\u0964\u3002](?![^\sA-Z"')\]])         # the end of a sentence
    | \n(?![ \t]*[a-z\u00df-\u00ff])             # a line break that is not a wrapped line
    | [;:,()\[\]]
    """,
    re.VERBOSE,
)

_MAX_WORD = 64  # Longer runs are gene sequences or encoded data; a store refuses huge terms.
_CACHED_WORDS = 300_000
_ACCENTS = re.compile("[\u0300-\u036f]")
_GREEK = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa"}
)
_MAYBE_BRITISH = re.compile("ae|oe|our|[iy]s[aei]")
_BRITISH = re.compile(
    r"(?<=\w)a(?=e[a-qt-z]\w)|^o(?=e[sd]\w)|(?<=\w)o(?=e[at]\w*)(?<!ro)|(?<=\w\w\wo)u(?=r)"
)
_BRITISH_ISE = re.compile(r"(?<=\w{4}[iy])s(?=(?:e[ds]?|ing|ations?)$)")


class Kind(IntEnum):
    """What a token is. Kinds up to STOP_WORD are words; the rest are punctuation."""

    WORD = 0
    NUMBER = 1
    STOP_WORD = 2
    PAUSE = 3
    OPENING = 4
    CLOSING = 5
    SENTENCE_END = 6


_PUNCTUATION = (
    dict.fromkeys(".!?;\n\u0964\u3002", Kind.SENTENCE_END)
    | dict.fromkeys(",:", Kind.PAUSE)
    | dict.fromkeys("([", Kind.OPENING)
    | dict.fromkeys(")]", Kind.CLOSING)
)


class Memo(dict[str, T]):
    """A bounded cache whose hits run at the speed of a plain dict."""

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, token: str) -> T:
        if len(token) > _MAX_WORD:
            return self._compute(token)
        if len(self) >= _CACHED_WORDS:
            self.clear()
        value = self[token] = self._compute(token)
        return value


class Analyzer:
    """Lower case, Snowball stems and no accents, for one language. Get one from `analyzer_for`."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._stop_words = STOP_WORDS.get(language, frozenset())
        self._stemmer = Stemmer.Stemmer(language, 0)
        self._stemming = threading.Lock()  # A Snowball stemmer keeps state between calls.
        self._terms = Memo(self._term)
        self._piece_terms = Memo(lambda piece: " ".join(map(self.term, TOKEN.findall(piece))))

    def kind(self, token: str) -> Kind:
        if token in _PUNCTUATION:
            return _PUNCTUATION[token]
        if token.lower() in self._stop_words:
            return Kind.STOP_WORD
        return Kind.NUMBER if token.replace(".", "", 1).isdecimal() else Kind.WORD

    def normal_form(self, token: str) -> str:
        """The word in lower case; in English also in American spelling, with Greek spelt out."""
        word = token[:_MAX_WORD]
        word = word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).lower()
        if self.language != "greek" and not word.isascii():
            word = word.translate(_GREEK)
        if self.language == "english" and _MAYBE_BRITISH.search(word):
            word = _BRITISH_ISE.sub("z", _BRITISH.sub("", word))
        return word.replace(" ", "")

    def stem(self, normal_form: str) -> str:
        with self._stemming:
            stem: str = self._stemmer.stemWord(normal_form)
        return without_accents(stem or normal_form)

    def terms(self, document: Document) -> list[str]:
        """What a store indexes: stems less stop words, with the title's counted twice."""
        # No word spans a space, and splitting on spaces is several times faster than TOKEN.
        pieces = document.title.split() * 2 + document.text.split()
        return " ".join(map(self._piece_terms.__getitem__, pieces)).split()

    def term(self, token: str) -> str:
        """A token's stem; empty for a stop word or punctuation."""
        return self._terms[token]

    def _term(self, token: str) -> str:
        return self.stem(self.normal_form(token)) if self.kind(token) < Kind.STOP_WORD else ""


def without_accents(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))


@cache
def analyzer_for(language: str) -> Analyzer:
    """The analyzer for a Snowball language, named in English or by its ISO 639-1 code."""
    name = snowball_name(language)
    if name not in Stemmer.algorithms():
        known = ", ".join(Stemmer.algorithms())
        raise InputError(f"unknown language {language!r}; give a two-letter code or one of {known}")
    return Analyzer(name)

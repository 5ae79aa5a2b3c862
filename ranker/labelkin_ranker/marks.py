"""Marks tokens as negated, hypothetical or family history, by trigger and scope, as NegEx does."""

from functools import cache
from itertools import pairwise

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_ranker.arrays import Array, kernel
from labelkin_ranker.keys import joined, key_table, slot_of
from labelkin_ranker.texts import (
    CLOSING,
    OPENING,
    PAUSE,
    SENTENCE_END,
    STOP_WORD,
    Texts,
    Words,
    analyse,
)
from labelkin_ranker.triggers import TRIGGERS

NEGATED, HYPOTHETICAL, FAMILY = 1, 2, 4
MARKS = {"negated": NEGATED, "hypothetical": HYPOTHETICAL, "family": FAMILY}

_ANY_MARK, _BACKWARD, _ENDS = 7, 8, 16
_LONGEST_TRIGGER = 4
_WORDS_FORWARD = 10  # Long enough for a list: "no fever, chills, cough or chest pain".
_WORDS_BACKWARD = 4


def marks_of(texts: Texts, analyzer: Analyzer) -> Array:
    """For each token, the sum of the marks whose scope it is in."""
    marks = np.zeros(len(texts.tokens), np.uint8)
    if analyzer.language in TRIGGERS:
        table, actions = _triggers(analyzer)
        for start, end in pairwise(texts.starts.tolist()):
            _mark(texts.tokens[start:end], texts.words, table, actions, marks[start:end])
    return marks


def mark_names(marks: int) -> tuple[str, ...]:
    return tuple(name for name, mark in MARKS.items() if marks & mark)


@cache
def _triggers(analyzer: Analyzer) -> tuple[Array, Array]:
    phrases, actions = [], []
    for (role, side), listed in TRIGGERS[analyzer.language].items():
        action = _ENDS if role == "ends" else MARKS.get(role, 0) | _BACKWARD * (side == "after")
        for phrase in listed.split(","):
            phrases.append(("", " ".join(phrase.split())))
            actions.append(action)
    texts = analyse(phrases, analyzer)
    keys = []
    for start, end in zip(texts.starts[:-1] + 1, texts.starts[1:], strict=True):
        key = 0
        for form in texts.words.forms[texts.tokens[start:end]].tolist():
            key = joined(key, form)
        keys.append(key)
    return key_table(np.array(keys)), np.array(actions, np.uint8)


@kernel
def _mark(tokens: Array, words: Words, table: Array, actions: Array, marks: Array) -> None:
    reach = np.zeros(3, np.int64)  # How many more words each mark covers.
    opened = np.zeros(3, np.int64)  # The depth of brackets at which its trigger stood.
    clause = depth = position = 0
    while position < len(tokens):
        kind = words.kinds[tokens[position]]
        length, action = _trigger_at(tokens, words, table, actions, position)
        if kind == SENTENCE_END or action == _ENDS:
            reach[0] = reach[1] = reach[2] = depth = 0
            clause = position
        elif OPENING <= kind <= CLOSING:
            depth += 1 if kind == OPENING else -1
        for bit in range(3):
            if depth < opened[bit]:
                reach[bit] = 0
            if reach[bit] > 0:
                marks[position] |= 1 << bit
                reach[bit] -= kind < STOP_WORD
            if action == 1 << bit:
                reach[bit], opened[bit] = _WORDS_FORWARD, depth
        if action & _BACKWARD:
            earlier, left = position - 1, _WORDS_BACKWARD
            if earlier > clause and words.kinds[tokens[earlier]] == PAUSE:
                earlier -= 1  # "Culture: negative"
            while earlier > clause and left and words.kinds[tokens[earlier]] != PAUSE:
                marks[earlier] |= action & _ANY_MARK
                left -= words.kinds[tokens[earlier]] < STOP_WORD
                earlier -= 1
        position += length


@kernel
def _trigger_at(
    tokens: Array, words: Words, table: Array, actions: Array, position: int
) -> tuple[int, int]:
    """The length and action of the longest trigger that starts here; (1, 0) if none does."""
    key, length, action = 0, 1, 0
    for extra in range(min(_LONGEST_TRIGGER, len(tokens) - position)):
        key = joined(key, words.forms[tokens[position + extra]])
        trigger = table[slot_of(table, key), 1]
        if trigger >= 0:
            length, action = extra + 1, np.int64(actions[trigger])  # type: ignore[assignment]
    return length, action

"""Finds phrases in texts: all of a phrase's words, in any order, close together in a sentence."""

from typing import NamedTuple

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, Ragged, kernel
from labelkin_ranker.keys import positions_in
from labelkin_ranker.phrases import WordKey
from labelkin_ranker.texts import CLOSING, OPENING, PAUSE, SENTENCE_END, STOP_WORD, Texts, Words

# How far a word may be from the phrase's rarest. It keeps the time linear in a text's length.
_REACH = 14


class Matches(NamedTuple):
    """One entry a match. `gaps` counts the other words and commas between `firsts` and `lasts`.

    A match is `verbatim` if its words have the phrase's own forms and capitals, and `covered`
    if it lies within a longer close match. `aliases` counts the uses of an abbreviation that
    is defined right after it.
    """

    documents: Array
    phrases: Array
    firsts: Array
    lasts: Array
    gaps: Array
    verbatim: Array
    covered: Array
    aliases: Array


class PhraseIndex(NamedTuple):
    words: Ragged
    forms: Array
    is_upper: Array
    filed: Ragged
    by_label: Ragged
    word_weights: Array

    @classmethod
    def load(cls, arrays: Arrays) -> "PhraseIndex":
        words, filed, by_label = (Ragged.load(arrays, n) for n in ("words", "filed", "by_label"))
        return cls(
            words, arrays["forms"], arrays["is_upper"], filed, by_label, arrays["word_weights"]
        )


def phrase_words(texts: Texts, arrays: Arrays, key: WordKey) -> Array:
    """Each token's number among the phrases' words, or -1."""
    return positions_in(arrays["word_table"], getattr(texts.words, key)[texts.tokens])


def find_matches(texts: Texts, numbers: Array, index: PhraseIndex) -> Matches:
    room = len(texts.tokens) + 64
    while True:
        found = np.zeros((len(Matches._fields), room), np.int32)
        size = _find(texts.tokens, texts.starts, texts.words, numbers, index, found)
        if size <= room:
            matches = Matches(*(column[:size] for column in found))
            _relate(texts.tokens, texts.starts, texts.words, index, matches)
            return matches
        room = size


@kernel
def _find(
    tokens: Array, starts: Array, words: Words, numbers: Array, index: PhraseIndex, found: Array
) -> int:
    """Returns the number of matches, even if `found` has no room for them all."""
    size = 0
    last_sentence = np.full(len(index.word_weights), -1, np.int64)
    for document in range(len(starts) - 1):
        low = starts[document]
        while low < starts[document + 1]:
            high = low
            while high < starts[document + 1] and words.kinds[tokens[high]] != SENTENCE_END:
                if numbers[high] >= 0:
                    last_sentence[numbers[high]] = low
                high += 1
            for anchor in range(low, high):
                word = numbers[anchor]
                if word < 0:
                    continue
                for filed in range(index.filed.starts[word], index.filed.starts[word + 1]):
                    phrase = index.filed.values[filed]
                    own, end = index.words.starts[phrase], index.words.starts[phrase + 1]
                    entry = own + 1
                    while entry < end and last_sentence[index.words.values[entry]] == low:
                        entry += 1
                    if entry < end:
                        continue
                    first = last = anchor
                    verbatim, gap = True, 0
                    for entry in range(own, end):
                        place = _nearest(numbers, index.words.values[entry], anchor, low, high)
                        if place < 0:
                            first = -1
                            break
                        token = tokens[place]
                        first, last = min(first, place), max(last, place)
                        verbatim &= words.forms[token] == index.forms[entry]
                        verbatim &= words.is_upper[token] or not index.is_upper[entry]
                        gap -= words.kinds[token] < STOP_WORD
                    # A stop word alone is an acronym only if it is written as one.
                    if first < 0 or (gap == 0 and not verbatim):
                        continue
                    if size < found.shape[1]:
                        for place in range(first, last + 1):
                            kind = words.kinds[tokens[place]]
                            gap += kind < STOP_WORD or kind == PAUSE
                        found[0, size], found[1, size] = document, phrase
                        found[2, size], found[3, size] = first, last
                        found[4, size], found[5, size] = gap, verbatim
                    size += 1
            low = high + 1
    return size


@kernel
def _nearest(numbers: Array, word: int, anchor: int, low: int, high: int) -> int:
    for distance in range(_REACH + 1):
        if anchor + distance < high and numbers[anchor + distance] == word:
            return anchor + distance
        if anchor - distance >= low and numbers[anchor - distance] == word:
            return anchor - distance
    return -1


@kernel
def _relate(tokens: Array, starts: Array, words: Words, index: PhraseIndex, found: Matches) -> None:
    """Fills in `covered` and `aliases`."""
    longest = np.zeros(len(tokens), np.int32)
    for match in range(len(found.phrases)):
        phrase = found.phrases[match]
        length = index.words.starts[phrase + 1] - index.words.starts[phrase]
        if found.gaps[match] <= 1:
            for place in range(found.firsts[match], found.lasts[match] + 1):
                longest[place] = max(longest[place], length)
    uses = np.zeros(len(words.kinds), np.int32)
    counted = -1
    for match in range(len(found.phrases)):
        phrase, document, last = found.phrases[match], found.documents[match], found.lasts[match]
        length = index.words.starts[phrase + 1] - index.words.starts[phrase]
        found.covered[match] = min(longest[found.firsts[match]], longest[last]) > length
        if (
            last + 3 < starts[document + 1]
            and words.kinds[tokens[last + 1]] == OPENING
            and words.is_upper[tokens[last + 2]]
            and words.kinds[tokens[last + 3]] == CLOSING
        ):
            if counted != document:
                counted = document
                for place in range(starts[document], starts[document + 1]):
                    uses[tokens[place]] = 0
                for place in range(starts[document], starts[document + 1]):
                    uses[tokens[place]] += 1
            found.aliases[match] = uses[tokens[last + 2]]


@kernel
def best_overlaps(
    texts: Ragged, title_lengths: Array, starts: Array, labels: Array, index: PhraseIndex
) -> Array:
    """For each candidate, of all its phrases: the greatest weighted share of words that is
    anywhere in the document, the same for the title, and the greatest weight that is found."""
    overlaps = np.zeros((3, len(labels)), np.float32)
    seen = np.full(len(index.word_weights), -1, np.int64)
    for document in range(len(starts) - 1):
        low = texts.starts[document]
        for place in range(texts.starts[document + 1] - 1, low - 1, -1):
            if texts.values[place] >= 0:
                seen[texts.values[place]] = place
        for each in range(starts[document], starts[document + 1]):
            label = labels[each]
            for own in range(index.by_label.starts[label], index.by_label.starts[label + 1]):
                phrase = index.by_label.values[own]
                whole = anywhere = in_title = 0.0
                for entry in range(index.words.starts[phrase], index.words.starts[phrase + 1]):
                    word = index.words.values[entry]
                    whole += index.word_weights[word]
                    if seen[word] >= low:
                        anywhere += index.word_weights[word]
                        if seen[word] < low + title_lengths[document]:
                            in_title += index.word_weights[word]
                overlaps[0, each] = max(overlaps[0, each], anywhere / whole)
                overlaps[1, each] = max(overlaps[1, each], in_title / whole)
                overlaps[2, each] = max(overlaps[2, each], anywhere)
    return overlaps


@kernel
def partial_matches(texts: Ragged, index: PhraseIndex, least_share: float) -> tuple[Array, Array]:
    """Phrases whose rarest word, and most of whose weight, is somewhere in a document: as
    `document << 32 | phrase`, with the weight found less the weight missing."""
    room = 0
    for word in texts.values:
        if word >= 0:
            room += index.filed.starts[word + 1] - index.filed.starts[word]
    pairs, strengths, size = np.empty(room, np.int64), np.empty(room, np.float32), 0
    seen = np.full(len(index.word_weights), -1, np.int64)
    for document in range(len(texts.starts) - 1):
        low, high = texts.starts[document], texts.starts[document + 1]
        for place in range(low, high):
            if texts.values[place] >= 0:
                seen[texts.values[place]] = place
        for place in range(low, high):
            anchor = texts.values[place]
            if anchor < 0 or seen[anchor] != place:
                continue
            for filed in range(index.filed.starts[anchor], index.filed.starts[anchor + 1]):
                phrase = index.filed.values[filed]
                whole = present = 0.0
                for entry in range(index.words.starts[phrase], index.words.starts[phrase + 1]):
                    word = index.words.values[entry]
                    whole += index.word_weights[word]
                    present += index.word_weights[word] * (seen[word] >= low)
                if present >= least_share * whole:
                    pairs[size], strengths[size] = document << 32 | phrase, 2 * present - whole
                    size += 1
    return pairs[:size], strengths[:size]

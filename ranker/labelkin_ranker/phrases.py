"""Phrases that name labels, as sets of words, so that their order and stop words do not matter."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.languages import STOP_WORDS
from labelkin_ranker.arrays import Array, Arrays, Ragged, packed, starts_of
from labelkin_ranker.candidates import distinct
from labelkin_ranker.keys import key_of, key_table
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.texts import STOP_WORD, analyse

WordKey = Literal["stems", "sounds"]

NAME, SYNONYM, SHORTENED = 2, 1, 0
MAX_WORDS = 12

_ASIDE = re.compile(r"\s[(\[][^()\[\]]*[)\]](?![-\w])")
_FILLER = re.compile(
    r"""\b(?:(?:of\ |in\ )?(?:other\ and\ )?unspecified(?:\ (?:site|part|type|side|organism|cause))?
    |(?:site\ )?not\ (?:otherwise\ )?specified|not\ elsewhere\ classified|NOS|NEC
    |initial\ encounter.*|other(?:\ specified)?|as\ topic)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_RESTRICTION = re.compile(r",?\s(?:without|not|uncomplicated)\b.*", re.IGNORECASE)


class Phrase(NamedTuple):
    label: int
    text: str
    standing: int


def wordings(text: str, standing: int) -> Iterator[tuple[str, int]]:
    """A description less its filler, and also less what a record would not say is absent."""
    plain = _FILLER.sub("", _ASIDE.sub("", text))
    yield plain, standing
    if (shortened := _RESTRICTION.sub("", plain)) != plain:
        yield shortened, SHORTENED


def vocabulary_phrases(labels: LabelSpace) -> list[Phrase]:
    phrases = []
    for number in range(len(labels)):
        label = labels.label(number)
        for position, text in enumerate((label.name, *label.synonyms)):
            for plain, standing in wordings(text, SYNONYM if position else NAME):
                phrases.append(Phrase(number, plain, standing))
    return phrases


def phrase_arrays(
    phrases: Sequence[Phrase], labels: LabelSpace, analyzer: Analyzer, key: WordKey
) -> Arrays:
    """The index that `find_matches` reads. Of a label's phrases with the same words, the first
    stands for all. Each phrase is filed under its rarest word, which leads its row of `words`."""
    owners, word_keys, forms, is_upper = words_of(phrases, analyzer, key)
    keys, words = np.unique(word_keys, return_inverse=True)
    once = np.unique(owners * len(keys) + words, return_index=True)[1]
    owners, words, forms, is_upper = owners[once], words[once], forms[once], is_upper[once]

    label_numbers = np.array([phrase.label for phrase in phrases], np.int64)
    lengths = np.bincount(owners, minlength=len(phrases))
    wording_keys = np.zeros(len(phrases), np.int64)
    np.add.at(wording_keys, owners, keys[words])
    label_keys = np.fromiter((key_of(f"label {each}") for each in labels.ids), np.int64)
    identities = wording_keys + label_keys[label_numbers]
    kept = np.sort(np.unique(identities, return_index=True)[1])
    kept = kept[(lengths[kept] > 0) & (lengths[kept] <= MAX_WORDS)]
    numbers = np.full(len(phrases), -1)
    numbers[kept] = np.arange(len(kept))
    present = np.flatnonzero(numbers[owners] >= 0)

    labels_with_word = np.bincount(
        distinct(words[present] << 32 | label_numbers[owners[present]]) >> 32, minlength=len(keys)
    )
    order = present[np.lexsort((labels_with_word[words[present]], owners[present]))]
    rows = Ragged(starts_of(lengths[kept]), words[order].astype(np.int32))
    everyone = np.arange(len(kept), dtype=np.int32)
    _, wording, sharing = np.unique(wording_keys[kept], return_inverse=True, return_counts=True)
    return {
        "word_table": key_table(keys),
        "word_weights": np.log(2 + len(labels) / (labels_with_word + 1)).astype(np.float32),
        **rows.stored("words"),
        "forms": forms[order],
        "is_upper": is_upper[order],
        **Ragged.grouped(rows.values[rows.starts[:-1]], everyone, len(keys)).stored("filed"),
        **Ragged.grouped(label_numbers[kept], everyone, len(labels)).stored("by_label"),
        **packed([" ".join(phrases[each].text.split()).strip(" ,") for each in kept]).stored(
            "texts"
        ),
        "labels": label_numbers[kept].astype(np.int32),
        "identities": identities[kept],
        "standings": np.array([phrases[each].standing for each in kept], np.int32),
        "sharing": sharing[wording].astype(np.int32),
    }


def words_of(
    phrases: Sequence[Phrase], analyzer: Analyzer, key: WordKey
) -> tuple[Array, Array, Array, Array]:
    """For each word that counts: its phrase, key, form, and whether it is in capitals."""
    texts = analyse((("", phrase.text) for phrase in phrases), analyzer)
    words, tokens = texts.words, texts.tokens
    owners = np.repeat(np.arange(len(phrases)), np.diff(texts.starts))
    # A vocabulary is often in English, whatever language the documents are in.
    is_stop = np.fromiter((each.lower() in STOP_WORDS["english"] for each in texts.written), bool)
    is_stop |= words.kinds == STOP_WORD
    is_first = np.arange(len(tokens)) == texts.starts[owners] + 1
    # The A of "Vitamin A" and the WHO of "WHO" are no stop words.
    is_letter = np.fromiter((len(each) == 1 for each in texts.written), bool)[tokens]
    is_shouted = np.fromiter((phrase.text.isupper() for phrase in phrases), bool)[owners]
    is_shouted &= np.diff(texts.starts)[owners] > 2
    is_symbol = words.is_upper[tokens] & ~(is_first & is_letter) & ~is_shouted
    counts = (words.kinds[tokens] <= STOP_WORD) & (~is_stop[tokens] | is_symbol)
    tokens = tokens[counts]
    is_acronym = (is_symbol & ~is_letter)[counts]
    return owners[counts], getattr(words, key)[tokens], words.forms[tokens], is_acronym

"""Finding a label as someone types, and describing its place in the vocabulary."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelkin_indexer.analysis import without_accents
from labelkin_indexer.errors import NotFoundError
from labelkin_indexer.vocabulary import Label, Vocabulary

_WORD = re.compile(r"[^\W_]+")
_LAST_CHARACTER = chr(0x10FFFF)
_SYNONYM_WEIGHT = 0.1  # Or "hum" offers Workforce, for "Human Resources", before Humidity.


@dataclass(frozen=True, slots=True)
class Completion:
    """A label that fits what was typed. `synonym` is set when its name does not."""

    label: Label
    synonym: str | None = None

    def to_json(self) -> dict[str, Any]:
        return brief(self.label) | ({"synonym": self.synonym} if self.synonym else {})


class _PrefixTable:
    """Sorted keys over one array of rows, so that all the keys with a prefix are one slice."""

    def __init__(self, rows_by_key: dict[str, list[int]]) -> None:
        self._keys = sorted(rows_by_key)
        self._rows = np.fromiter(chain.from_iterable(map(rows_by_key.__getitem__, self._keys)), "i")
        self._starts = np.cumsum([0, *(len(rows_by_key[key]) for key in self._keys)])

    def equal_to(self, key: str) -> NDArray[np.intc]:
        return self._between(key, key + "\0")

    def starting_with(self, prefix: str) -> NDArray[np.intc]:
        return self._between(prefix, prefix + _LAST_CHARACTER)

    def _between(self, low: str, high: str) -> NDArray[np.intc]:
        first, last = bisect_left(self._keys, low), bisect_left(self._keys, high)
        return np.unique(self._rows[self._starts[first] : self._starts[last]])


class Completer:
    """Completes ids, names and synonyms, whatever their case, accents, dots and word order.

    Exact matches come first, then ids that start with what was typed, then labels that have
    all of its words. Within each, the labels that more documents carry come first.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        labels = sorted(vocabulary.values(), key=lambda label: (len(label.name), label.id))
        # A row is one spelling of a label. Among equally used labels, a lower row is better.
        self._spellings = [
            (label, synonym) for label in labels for synonym in (None, *label.synonyms)
        ]
        ids, wholes, words = defaultdict(list), defaultdict(list), defaultdict(list)
        for row, (label, synonym) in enumerate(self._spellings):
            spelt = _words(synonym or label.name)
            wholes[" ".join(spelt)].append(row)
            for word in set(spelt):
                words[word].append(row)
            if synonym is None:
                ids["".join(_words(label.id))].append(row)
        self._ids, self._wholes, self._words = map(_PrefixTable, (ids, wholes, words))
        self._weights = np.zeros(len(self._spellings))

    def rank_by(self, frequency: Callable[[str], int]) -> None:
        of_label = {label_id: frequency(label_id) for label_id in self.vocabulary}
        self._weights = np.array(
            [
                (of_label[label.id] + 1) * (_SYNONYM_WEIGHT if synonym else 1)
                for label, synonym in self._spellings
            ]
        )

    def complete(self, typed: str, limit: int) -> list[Completion]:
        found: dict[str, Completion] = {}
        for rows in self._tiers(_words(typed)):
            for row in rows[np.argsort(-self._weights[rows], kind="stable")]:
                label, synonym = self._spellings[row]
                found.setdefault(label.id, Completion(label, synonym))
                if len(found) == limit:
                    return list(found.values())
        return list(found.values())

    def _tiers(self, words: Sequence[str]) -> Iterator[NDArray[np.intc]]:
        if not words:
            return
        code = "".join(words)
        yield self._ids.equal_to(code)
        yield self._wholes.equal_to(" ".join(words))
        by_id = self._ids.starting_with(code)
        by_words = reduce(np.intersect1d, map(self._words.starting_with, set(words)))
        # Letters alone are more likely a name: "d" must not list every MeSH id.
        yield from (by_id, by_words) if any(map(str.isdigit, code)) else (by_words, by_id)


def look_up(vocabulary: Vocabulary, written: str) -> Label:
    """The label with this id, URI, name or synonym."""
    label_id = vocabulary.resolve(written)
    if label_id is None:
        raise NotFoundError(f"no label has the id or name {written[:80]!r}; search with _labels?q=")
    return vocabulary[label_id]


def brief(label: Label) -> dict[str, Any]:
    return {"id": label.id, "name": label.name, "assignable": label.assignable}


def described(vocabulary: Vocabulary, label: Label) -> dict[str, Any]:
    """A label with its neighbours in the hierarchy. `path` is one way down to it from the top."""

    def briefs(label_ids: Sequence[str]) -> list[dict[str, Any]]:
        return [brief(vocabulary[each]) for each in label_ids if each in vocabulary]

    return brief(label) | {
        "synonyms": label.synonyms,
        "uri": label.uri,
        "tree_numbers": label.tree_numbers,
        "check_tag": vocabulary.is_check_tag(label.id),
        "path": briefs(_path(vocabulary, label.id)),
        "parents": briefs(vocabulary.parents(label.id)),
        "children": briefs(vocabulary.children(label.id)),
        "excludes": briefs(label.excludes),
    }


def _path(vocabulary: Vocabulary, label_id: str) -> list[str]:
    upwards = [label_id]
    # MeSH has cycles: Ethics and Morals are each below the other.
    while above := [each for each in vocabulary.parents(upwards[-1]) if each not in upwards]:
        upwards.append(above[0])
    return upwards[:0:-1]


def _words(written: str) -> list[str]:
    return _WORD.findall(without_accents(written.casefold()))

"""A model's numbering of labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from labelkin_indexer import icd
from labelkin_indexer.analysis import Memo
from labelkin_indexer.vocabulary import Label, Vocabulary
from labelkin_ranker.arrays import Array


class LabelNames:
    """Turns a document's labels into the ids that a model uses: resolved, and cut to depth."""

    def __init__(self, vocabulary: Vocabulary, code_depth: int | None = None) -> None:
        self.code_depth = code_depth
        self.vocabulary = _truncated(vocabulary, code_depth) if code_depth else vocabulary
        self.whole_vocabulary = vocabulary
        self._ids = Memo(self._id)

    def ids(self, written: Iterable[str]) -> tuple[str, ...]:
        """Without repeats. A label that the vocabulary lacks stays as it was written."""
        return tuple(dict.fromkeys(map(self._ids.__getitem__, written)))

    def _id(self, written: str) -> str:
        vocabulary = self.whole_vocabulary
        label_id = vocabulary.resolve(written)
        if label_id is None:
            unlisted = vocabulary.unlisted_code(written)
            label_id = unlisted.id if unlisted else written
        return icd.truncated(label_id, self.code_depth) if self.code_depth else label_id


class LabelSpace:
    """Numbers the `trained` labels first, and then the rest of the vocabulary.

    What a source learns has one row for each trained label, and a last row that stands for any
    other. So a model stays valid when labels are added to the vocabulary, or leave it. With
    `only_trained` there is no rest.
    """

    def __init__(
        self, names: LabelNames, trained: Sequence[str], *, only_trained: bool = False
    ) -> None:
        self.names = names
        self.vocabulary = names.vocabulary
        self.trained = len(trained)
        self.only_trained = only_trained
        rest = () if only_trained else self.vocabulary
        self.ids = list(dict.fromkeys((*trained, *rest)))
        self.numbers = {label_id: number for number, label_id in enumerate(self.ids)}
        self._written = Memo(lambda written: self.numbers.get(names.ids([written])[0], -1))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def row_count(self) -> int:
        return self.trained + 1

    @cached_property
    def is_current(self) -> Array:
        """False for a trained label that has left the vocabulary."""
        return np.fromiter(map(self.vocabulary.__contains__, self.ids), bool, len(self))

    def trained_only(self) -> "LabelSpace":
        return LabelSpace(self.names, self.ids[: self.trained], only_trained=True)

    def label(self, number: int) -> Label:
        label_id = self.ids[number]
        return self.vocabulary.get(label_id) or Label(label_id, "")

    def find(self, written: Iterable[str]) -> Array:
        """The number of each label, however it is written, or -1."""
        return np.fromiter(map(self._written.__getitem__, written), np.int64)


def _truncated(vocabulary: Vocabulary, depth: int) -> Vocabulary:
    """Each longer code's names become synonyms of the code that it is cut to."""
    labels = {key: label for key, label in vocabulary.items() if icd.truncated(key, depth) == key}
    inherited: dict[str, list[Label]] = {}
    for label in vocabulary.values():
        if label.id not in labels:
            inherited.setdefault(icd.truncated(label.id, depth), []).append(label)
    for label_id, longer in inherited.items():
        label = labels.get(label_id) or Label(label_id, label_id, assignable=False)
        names = (name for each in longer for name in (each.name, *each.synonyms))
        labels[label_id] = replace(label, synonyms=tuple(dict.fromkeys((*label.synonyms, *names))))
    return Vocabulary(labels.values(), system=vocabulary.system)

"""The documents that specialists learn from, and those kept aside to judge them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.progress import Progress
from labelkin_indexer.stores import Store
from labelkin_ranker.folds import draw
from labelkin_ranker.specialists.rules import Flags
from labelkin_ranker.specialists.terms import TermTable, WordCounts

# A larger store is sampled. At these sizes the terms take about 1.5 GB while they are counted.
_MOST_DOCUMENTS = 100_000
_MOST_CHARACTERS = 120_000_000
_MIN_DOCUMENTS_A_TERM = 3
_MIN_HALF = 10


@dataclass(frozen=True)
class Material:
    """The first rows are the documents that the system answered; the store's others follow.

    Half of the answered ones are `judging`. Nothing is fitted on, or chosen by, those or any
    document that shares their group or their text.
    """

    table: TermTable
    true: Sequence[Set[str]]
    judging: Flags
    words: Mapping[str, str]

    @classmethod
    def gather(
        cls,
        answered: Sequence[Document],
        store: Store,
        true_labels: Callable[[Document], Iterable[str]],
        analyzer: Analyzer,
        seed: int,
        progress: Progress,
    ) -> Self:
        draws = np.array([draw(each, seed) for each in answered])
        judging = draws >= np.median(draws)
        if min(judging.sum(), (~judging).sum()) < _MIN_HALF:
            raise InputError(
                f"too few labelled documents to judge on ({len(answered):,}): two halves "
                f"that share no group need {_MIN_HALF} each; give more with --documents"
            )
        judges = [each for each, judges in zip(answered, judging, strict=True) if judges]
        ids, texts = {each.id for each in answered}, {each.text_hash for each in judges}
        groups = {each.group for each in judges} - {None}
        characters = sum(len(each.title) + len(each.text) for each in answered) / len(answered)
        total = store.count()
        share = min(_MOST_DOCUMENTS, _MOST_CHARACTERS / max(characters, 1)) / max(total, 1)
        true = [frozenset(true_labels(each)) for each in answered]

        def documents() -> Iterator[Document]:
            yield from answered
            for done, each in enumerate(store.scan(), 1):
                progress("Reading documents", done, total)
                usable = each.labels and each.has_text and draw(each, seed + 1) < share
                if usable and not (
                    each.id in ids or each.group in groups or each.text_hash in texts
                ):
                    true.append(frozenset(true_labels(each)))
                    yield each

        words = WordCounts()
        table = TermTable.of(words.counting(documents()), analyzer, _MIN_DOCUMENTS_A_TERM)
        return cls(table, true, judging, words.commonest(analyzer))

    @cached_property
    def answered(self) -> TermTable:
        return self.table.rows(self.padded(np.ones(len(self.judging), dtype=bool)))

    @cached_property
    def fitting(self) -> Flags:
        return ~self.padded(self.judging)

    def padded(self, of_answered: Flags) -> Flags:
        """Flags for the answered documents, as flags for all rows."""
        return np.pad(of_answered, (0, len(self.true) - len(of_answered)))

    def having_any(self, labels: Set[str]) -> Flags:
        return np.array([not labels.isdisjoint(own) for own in self.true], dtype=bool)

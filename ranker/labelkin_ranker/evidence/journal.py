"""Where and when a document was published. Without a journal or a year, its features are -1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.keys import key_of, key_table, positions_in
from labelkin_ranker.suggestions import Evidence

_ERA_YEARS = 5
_PRIOR_DOCUMENTS = 10  # A journal with few documents is taken to be like the rest.


@dataclass(frozen=True, kw_only=True)
class Journal(EvidenceSource):
    """Counts labels by journal, and by era: headings come into use, and go out of it."""

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        sample, rows = corpus.sample, corpus.rows
        journals = corpus.shared("journals", lambda: _journal_keys(sample.journals))
        labels = sample.labels.take(rows)
        learned = {"shares": corpus.positives.lengths() / max(len(rows), 1)}
        for name, keys in {"journal": journals[rows], "era": _era_keys(sample.years[rows])}.items():
            groups, numbers, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            pairs, counts = np.unique(
                pairs_of(numbers[labels.owners()], labels.values), return_counts=True
            )
            learned |= {
                f"{name}_table": key_table(groups),
                f"{name}_sizes": np.append(sizes * (groups != 0), 0),
                f"{name}_pairs": pairs,
                f"{name}_counts": np.append(counts, 0).astype(np.int32),
            }
        return learned

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Habits(batch, learned)


def _journal_keys(journals: Sequence[str | None]) -> Array:
    keys = {
        name: key_of(" ".join(name.casefold().split())) if name else 0 for name in set(journals)
    }
    return np.fromiter(map(keys.__getitem__, journals), np.int64)


def _era_keys(years: Array) -> Array:
    keys: Array = years // _ERA_YEARS << 8  # A key table ignores the lowest bits.
    return keys


class _Habits(Findings):
    def __init__(self, batch: Batch, learned: Arrays) -> None:
        self._batch, self._learned = batch, learned
        self._keys = {
            "journal": _journal_keys([document.journal for document in batch.documents]),
            "era": _era_keys(np.array([document.year or 0 for document in batch.documents])),
        }

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        overall = self._learned["shares"][candidates.rows]
        features = {}
        for name in self._keys:
            counts, sizes = self._counts(name, candidates.documents, candidates.rows)
            share = (counts + _PRIOR_DOCUMENTS * overall) / (sizes + _PRIOR_DOCUMENTS)
            features[f"{name}_share"] = np.where(sizes, share, -1)
            features[f"{name}_lift"] = np.where(sizes, (counts + 0.5) / (sizes * overall + 0.5), -1)
        return features

    def explain(self, row: int, label: int) -> Evidence:
        own = min(label, self._batch.labels.trained)
        [count], [size] = self._counts("journal", np.array([row]), np.array([own]))
        if not size or count < 3 or count < 3 * size * self._learned["shares"][own]:
            return Evidence()
        return Evidence(remarks=(f"{count} of this journal's {size} documents have it.",))

    def _counts(self, name: str, documents: Array, rows: Array) -> tuple[Array, Array]:
        """How many documents of the same journal or era have each label, and of how many."""
        groups = positions_in(self._learned[f"{name}_table"], self._keys[name])[documents]
        known, pairs = self._learned[f"{name}_pairs"], pairs_of(groups, rows)
        places = np.searchsorted(known, pairs)
        is_known = known.take(places, mode="clip") == pairs if len(known) else False
        counts = self._learned[f"{name}_counts"][places] * is_known
        return counts, self._learned[f"{name}_sizes"][groups]

"""How often a candidate was assigned together with the mentioned labels, and with the likely."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, Ragged, Sparse, entry_of, kernel
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings


@dataclass(frozen=True, kw_only=True)
class Cooccurrence(EvidenceSource):
    """Counts pairs over every label set. Past `max_pairs`, the rarest pairs are forgotten.

    `with_itself` lets a mentioned candidate add P(itself | itself) to the sum, as the thesis does.
    """

    second_pass: ClassVar[bool] = True

    max_pairs: int = 15_000_000
    with_itself: bool = False

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        return count_pairs(corpus.label_sets(), corpus.labels.row_count, self.max_pairs)

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Company(learned, self.with_itself)


def count_pairs(label_sets: Iterable[Ragged], label_count: int, max_pairs: int) -> Arrays:
    """Each pair is kept once, in the row of its greater number. Labels are numbered by falling
    frequency, so that is the rarer one's row, which is shorter."""
    from scipy import sparse

    together = sparse.csr_array((label_count, label_count), dtype=np.int32)
    frequencies, set_count = np.zeros(label_count), 0
    for sets in label_sets:
        ones, shape = np.ones(len(sets.values), np.int32), (len(sets.starts) - 1, label_count)
        members = sparse.csr_array((ones, sets.values, sets.starts.astype(np.int32)), shape=shape)
        met = members.T.tocsr() @ members
        met.data *= met.indices < np.repeat(
            np.arange(label_count, dtype=np.int32), np.diff(met.indptr)
        )
        together = together + met  # The sum leaves out zeros.
        frequencies += np.bincount(sets.values, minlength=label_count)
        set_count += shape[0]
        if together.nnz > max_pairs:
            least = np.quantile(together.data, 1 - 0.75 * max_pairs / together.nnz)
            together.data[together.data <= least] = 0
            together.eliminate_zeros()
    together.sort_indices()
    counts = Sparse(
        together.indptr.astype(np.int64),
        together.indices.astype(np.int32),
        together.data.astype(np.float32),
    )
    return counts.stored("pair") | {"frequencies": frequencies, "sets": np.array([set_count + 1.0])}


class _Company(Findings):
    def __init__(self, learned: Arrays, with_itself: bool) -> None:
        self._learned, self._with_itself = learned, with_itself

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        counts, frequencies = Sparse.load(self._learned, "pair"), self._learned["frequencies"]
        features: dict[str, Array] = {}
        for name, anchors in candidates.anchors().items():
            total, best, implied, lift, worst_lift = _relate(
                counts,
                frequencies,
                self._learned["sets"][0],
                anchors,
                candidates.starts,
                candidates.rows,
                self._with_itself,
            )
            features |= {
                name: total,
                f"{name}_best": best,
                f"{name}_implied": implied,
                f"{name}_lift": lift,
                f"{name}_worst_lift": worst_lift,
            }
        return features


@kernel
def _relate(
    counts: Sparse,
    frequencies: Array,
    sets: float,
    anchors: Sparse,
    starts: Array,
    rows: Array,
    with_itself: bool,
) -> Array:
    """Over a document's anchors other than the candidate, by their weights: the sum of
    P(candidate | anchor); its greatest value, smoothed; the greatest P(anchor | candidate); and
    the mean and the least log of how much likelier the pair is than chance."""
    related = np.zeros((5, len(rows)), np.float32)
    for document in range(len(starts) - 1):
        for each in range(starts[document], starts[document + 1]):
            label, weights = rows[each], 1e-9
            for anchor in range(anchors.starts[document], anchors.starts[document + 1]):
                other, weight = anchors.columns[anchor], anchors.weights[anchor]
                if frequencies[other] == 0:
                    continue
                if other == label:
                    related[0, each] += weight * with_itself
                    continue
                entry = entry_of(counts, max(label, other), min(label, other))
                both = counts.weights[entry] if entry >= 0 else 0.0
                lift = weight * np.log(
                    (both + 1) / (frequencies[label] * frequencies[other] / sets + 1)
                )
                related[0, each] += weight * both / frequencies[other]
                related[1, each] = max(related[1, each], weight * both / (frequencies[other] + 2))
                related[2, each] = max(related[2, each], weight * both / (frequencies[label] + 2))
                related[3, each] += lift
                related[4, each] = min(related[4, each], lift)
                weights += weight
            related[3, each] /= weights
    return related

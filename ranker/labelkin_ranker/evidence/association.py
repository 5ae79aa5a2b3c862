"""The words and word pairs that go with each label: phrases learned from the labels alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, Ragged, Sparse, kernel, starts_of
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.limits import require_counts
from labelkin_ranker.linear import add_rows, best_columns, drain, label_scores
from labelkin_ranker.per_label import for_each_label, strongest
from labelkin_ranker.suggestions import Evidence

_TELLING_DICE = 0.4  # From here, a term is shown as a mention of its label.


@dataclass(frozen=True, kw_only=True)
class Association(EvidenceSource):
    """Keeps each label's `terms` terms of highest smoothed Dice coefficient."""

    terms: int = 40
    proposals: int = 30

    def __post_init__(self) -> None:
        require_counts(self, "terms")

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        by_label, precisions = term_profiles(corpus, corpus.positives, self.terms)
        # Squared, so that one telling term outweighs many weak ones.
        squares = by_label._replace(weights=by_label.weights**2)
        by_term = squares.transposed(len(corpus.context.lexicon))
        return by_label.stored("label") | by_term.stored("term") | {"precisions": precisions}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Associations(batch, learned, self.proposals)


def term_profiles(
    corpus: Corpus, groups: Ragged, count: int, least_documents: int = 1
) -> tuple[Sparse, Array]:
    """For each group of the sample's rows, the `count` terms of highest Dice coefficient with
    it, and beside each the share of the term's documents that are in the group."""
    vectors = corpus.sample.vectors

    def count_documents() -> Array:
        counts = np.zeros(len(corpus.context.lexicon), np.float32)
        add_rows(vectors, corpus.rows.astype(np.int32), False, counts)
        return counts

    with_term = corpus.of_rows("documents with each term", count_documents)

    def profile(group: int, scratch: Array) -> tuple[Array, Array, Array]:
        own = groups.row(group)
        add_rows(vectors, own, False, scratch)
        terms, with_both = drain(vectors, own, scratch, float(least_documents + len(own) // 100))
        # The discount keeps a single meeting from looking like a rule.
        dice = 2 * (with_both - 0.5) / (with_term[terms] + len(own) + 1)
        # One or two documents do not show which of their terms matter, so more are kept.
        kept = strongest(dice, count if len(own) > 2 else 3 * count)
        terms = terms[kept]
        return terms, dice[kept], with_both[kept] / (with_term[terms] + 1)

    profiles = for_each_label(corpus, profile, len(groups.starts) - 1)
    precisions = np.concatenate([each for *_, each in profiles], dtype=np.float32)
    return Sparse.of([(terms, dice) for terms, dice, _ in profiles]), precisions


class _Associations(Findings):
    def __init__(self, batch: Batch, learned: Arrays, proposals: int) -> None:
        self._batch, self._learned, self._proposals = batch, learned, proposals
        self._by_label = Sparse.load(learned, "label")

    def proposals(self) -> Array:
        batch = self._batch
        present = batch.vectors._replace(weights=np.ones_like(batch.vectors.weights))
        zeros = np.zeros(batch.labels.row_count, np.float32)
        by_term = Sparse.load(self._learned, "term")
        scores = label_scores(present, np.arange(len(batch)), by_term, zeros)
        best = best_columns(scores, self._proposals)
        rows = np.repeat(np.arange(len(best)), best.shape[1])
        return pairs_of(rows, best.ravel())[scores[rows, best.ravel()] > 0]

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        batch = self._batch
        (best, total, share, precision), entries = self._match(candidates.starts, candidates.rows)
        found = entries >= 0
        terms = np.append(batch.vector_terms, 0)[entries[found]]
        count, marks, idf = np.zeros((3, len(candidates)), np.float32)
        count[found] = batch.terms.counts[terms]
        marks[found] = batch.marks[batch.terms.firsts[terms]]
        idf[found] = batch.context.lexicon.idf[batch.term_ids[terms]]
        # Labels that claim the same term compete for it.
        strongest_claim = np.zeros(len(batch.vector_terms) + 1, np.float32)
        np.maximum.at(strongest_claim, entries, best)
        return {
            "dice": best,
            "dice_sum": total,
            "profile_share": share,
            "precision": precision,
            "dice_over_rivals": best / (strongest_claim[entries] + 1e-9),
            "term_count": count,
            "term_idf": idf,
            "term_marks": marks,
        }

    def explain(self, row: int, label: int) -> Evidence:
        batch = self._batch
        starts = starts_of(np.arange(len(batch)) == row)
        (best, *_), [entry] = self._match(starts, np.array([min(label, batch.labels.trained)]))
        if best[0] < _TELLING_DICE:
            return Evidence()
        term = batch.vector_terms[entry]
        mention = batch.mention(row, batch.terms.firsts[term], batch.terms.lasts[term])
        return Evidence(mentions=(replace(mention, learned=True),))

    def _match(self, starts: Array, rows: Array) -> tuple[Array, Array]:
        values, entries = np.zeros((4, len(rows)), np.float32), np.full(len(rows), -1)
        precisions = self._learned["precisions"]
        places = np.zeros(len(self._batch.context.lexicon), np.int32)
        _match(
            self._batch.vectors, starts, rows, self._by_label, precisions, places, values, entries
        )
        return values, entries


@kernel
def _match(
    vectors: Sparse,
    starts: Array,
    rows: Array,
    by_label: Sparse,
    precisions: Array,
    places: Array,
    values: Array,
    entries: Array,
) -> None:
    """For each candidate: the best Dice of its terms in the text, their sum, its share of all
    its terms' sum, and their best precision; and the entry of `vectors` with that best Dice."""
    for document in range(len(starts) - 1):
        if starts[document] == starts[document + 1]:
            continue
        for entry in range(vectors.starts[document], vectors.starts[document + 1]):
            places[vectors.columns[entry]] = entry + 1
        for each in range(starts[document], starts[document + 1]):
            possible = 1e-9
            for own in range(by_label.starts[rows[each]], by_label.starts[rows[each] + 1]):
                dice, entry = by_label.weights[own], places[by_label.columns[own]] - 1
                possible += dice
                if entry >= vectors.starts[document]:
                    if dice > values[0, each]:
                        values[0, each], entries[each] = dice, entry
                    values[1, each] += dice
                    values[3, each] = max(values[3, each], precisions[own])
            values[2, each] = values[1, each] / possible

"""Votes of the most similar labelled documents, found by BM25 more-like-this queries."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np

from labelkin_indexer.stores import Query
from labelkin_ranker.arrays import Array, Arrays, ranks_within
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, PairTable, documents_in, pairs_of
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.lexicon import PAIR, SINGLE
from labelkin_ranker.limits import require_counts
from labelkin_ranker.suggestions import Evidence, SimilarDocument

_SHOWN = 3
_NEW_TERMS = 3
_YEARS = 8  # Indexing habits drift: a vote from this many years away counts for 1/e.


@dataclass(frozen=True, kw_only=True)
class Neighbours(EvidenceSource):
    """`far` neighbours vote, and the `near` best also vote apart. `terms` make up a query, and
    the `proposals` labels with most votes become candidates."""

    near: int = 10
    far: int = 50
    terms: int = 25
    proposals: int = 50

    def __post_init__(self) -> None:
        require_counts(self, "near", "far", "terms")

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Votes(self, batch)


def queries_for(batch: Batch, term_count: int) -> list[Query]:
    """Each document's terms of highest tf-idf, chosen from all of its text."""
    terms, texts, context = batch.terms, batch.texts, batch.context
    # A title word is both a single term and a title term, and so counts twice.
    words = np.flatnonzero(terms.kinds != PAIR)
    tokens = texts.tokens[terms.lasts[words]]
    stem_numbers = np.unique(texts.words.stems, return_inverse=True)[1]
    table = PairTable(
        pairs_of(batch.term_documents[words], stem_numbers[tokens]),
        sums={"count": terms.counts[words]},
        maxima={
            "token": tokens,
            "idf": batch.word_idf[tokens],
            "known": (batch.term_ids[words] >= 0) & (terms.kinds[words] == SINGLE),
        },
    )
    rows, known = documents_in(table.pairs), table["known"] > 0
    weights = table["idf"] * (1 + np.log(table["count"]))
    # A word that training never saw can only match a document stored since, so few are tried.
    chosen = np.where(
        known,
        ranks_within(rows, weights * known) < term_count,
        ranks_within(rows, weights * ~known) < _NEW_TERMS,
    )
    # A store boosts a term by count times idf. These counts make that the root of its tf-idf.
    boosts = np.clip(np.rint(5 * np.sqrt(table["count"] / table["idf"])), 1, 15).astype(int)
    query_terms: list[dict[str, int]] = [{} for _ in batch.documents]
    for row, token, boost in zip(
        rows[chosen].tolist(), table["token"][chosen].tolist(), boosts[chosen].tolist(), strict=True
    ):
        query_terms[row][context.analyzer.term(texts.written[int(token)])] = boost
    return [
        Query(own, document.id, document.group, document.text_hash)
        if batch.held_out
        else Query(own, document.id or None)
        for own, document in zip(query_terms, batch.originals or batch.documents, strict=True)
    ]


class _Votes(Findings):
    def __init__(self, settings: Neighbours, batch: Batch) -> None:
        self._settings, self._batch = settings, batch
        self._found = batch.context.store.similar(queries_for(batch, settings.terms), settings.far)
        neighbours = list(chain.from_iterable(self._found))
        rows = np.repeat(np.arange(len(batch)), [len(found) for found in self._found])
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
        similarity = np.array([neighbour.similarity for neighbour in neighbours])
        similarity /= similarity[np.arange(len(rows)) - ranks]
        years = np.array([neighbour.year or np.nan for neighbour in neighbours], float)
        own_years = np.array([document.year or np.nan for document in batch.documents], float)
        closeness = np.nan_to_num(np.exp(-np.abs(years - own_years[rows]) / _YEARS), nan=0.3)
        votes = {
            "near": similarity * (ranks < settings.near),
            "far": similarity,
            "sharp": similarity**4,
            "same_era": similarity**3 * (closeness + 0.02),
        }
        sizes = np.array([len(neighbour.labels) for neighbour in neighbours], np.int64)
        self._totals = {name: np.bincount(rows, vote, len(batch)) for name, vote in votes.items()}
        self._label_counts = np.bincount(rows, similarity * sizes, len(batch))

        labels = batch.labels.find(chain.from_iterable(each.labels for each in neighbours))
        voters = np.repeat(np.arange(len(rows)), sizes)[labels >= 0]
        labels = labels[labels >= 0]
        if batch.labels.names.code_depth:  # Two codes cut to one still give one vote.
            once = np.unique(pairs_of(voters, labels), return_index=True)[1]
            voters, labels = voters[once], labels[once]
        self._voters, self._ranks = pairs_of(rows[voters], labels), ranks[voters]
        self._table = PairTable(
            self._voters,
            sums={name: vote[voters] for name, vote in votes.items()},
            maxima={"nearest": similarity[voters]},
        )

    def proposals(self) -> Array:
        strength = self._table["sharp"] + self._table["far"] / 10
        return self._table.best_pairs(strength, self._settings.proposals)

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        votes = self._table.at(candidates.pairs)
        totals = {name: total[candidates.documents] + 1e-9 for name, total in self._totals.items()}
        return {
            **{name: votes[name] / total for name, total in totals.items()},
            "sharp_over_best": candidates.relative(votes["sharp"]),
            "nearest": votes["nearest"],
            "crowding": totals["sharp"],
            "label_count": self._label_counts[candidates.documents] / totals["far"],
        }

    def explain(self, row: int, label: int) -> Evidence:
        found = self._found[row]
        carriers = [
            found[rank] for rank in self._ranks[self._voters == pairs_of(row, label)][:_SHOWN]
        ]
        return Evidence(
            neighbours=tuple(
                # The titles are fetched later, in one request for the whole batch.
                SimilarDocument(
                    id=each.id, title="", similarity=round(each.similarity / found[0].similarity, 3)
                )
                for each in carriers
            )
        )

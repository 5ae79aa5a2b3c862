"""What the sources that match phrases have in common: their track record, and their features."""

from collections.abc import Mapping

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, Ragged, in_threads, unpacked
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import (
    Candidates,
    PairTable,
    among,
    distinct,
    documents_in,
    labels_in,
    pairs_of,
)
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import Findings
from labelkin_ranker.keys import key_table, positions_in
from labelkin_ranker.lexicon import row_chunks
from labelkin_ranker.marks import MARKS
from labelkin_ranker.matching import (
    PhraseIndex,
    best_overlaps,
    find_matches,
    partial_matches,
    phrase_words,
)
from labelkin_ranker.phrases import WordKey
from labelkin_ranker.suggestions import Evidence, Mention

CLOSE_GAP = 1  # A match with more words than this in between is loose.
_TOKENS_A_QUOTA = 5_000
_SHOWN = 20
_SHOWN_GAP = 3  # A looser match is evidence, but a reader would not call it a mention.


def sightings(corpus: Corpus, phrases: Arrays, key: WordKey) -> tuple[Array, Array, Array]:
    """Each row of the sample and phrase that meet: the row, the phrase, and how they meet. That
    is 0 for a close match that no longer one covers, and 1 for any other."""
    texts, index = corpus.sample.texts, PhraseIndex.load(phrases)

    def in_rows(rows: Array) -> tuple[Array, Array]:
        chunk = texts.take(rows)
        found = find_matches(chunk, phrase_words(chunk, phrases, key), index)
        weak = (found.gaps > CLOSE_GAP) | (found.covered > 0)
        tagged = distinct(pairs_of(rows[found.documents], found.phrases * 2 + weak))
        tagged = tagged[np.diff(tagged >> 1, prepend=-1) > 0]
        return documents_in(tagged).astype(np.int32), labels_in(tagged).astype(np.int32)

    chunks = in_threads(in_rows, row_chunks(texts, np.arange(len(texts))))
    rows, tagged = map(np.concatenate, zip(*chunks, strict=True))
    return rows, tagged >> 1, (tagged & 1).astype(np.int8)


def track_record(corpus: Corpus, phrases: Arrays, seen: tuple[Array, Array, Array]) -> Arrays:
    """How often each phrase, and each label's phrases together, were found and were right."""
    rows, found, weak = (column[corpus.includes[seen[0]]] for column in seen)
    labels, row_count = corpus.sample.labels, corpus.labels.row_count
    truth = corpus.shared("true pairs", lambda: np.sort(pairs_of(labels.owners(), labels.values)))
    pairs = pairs_of(rows, phrases["labels"][found])
    outcome = 2 * weak + among(pairs, truth)
    counts = np.bincount(4 * found + outcome, minlength=4 * len(phrases["labels"])).reshape(-1, 4)
    used = np.flatnonzero(counts.any(axis=1))

    mentioned = distinct(pairs[(weak == 0) & (labels_in(pairs) < corpus.labels.trained)])
    hits = mentioned[among(mentioned, truth)]
    mentions, right = (np.bincount(labels_in(p), minlength=row_count) for p in (mentioned, hits))
    examples = corpus.positives.lengths()
    return {
        # Filed by identity and not by number, so that they outlive a change of vocabulary.
        "record_table": key_table(phrases["identities"][used]),
        "records": np.vstack((counts[used], np.zeros(4))).astype(np.float32),
        "label_precision": np.where(examples, (right + 0.2) / (mentions + 1), -1).astype(
            np.float32
        ),
        "label_recall": np.where(examples, (right + 0.5) / (examples + 1), -1).astype(np.float32),
    }


class PhraseFindings(Findings):
    """The matches of one set of phrases in a batch."""

    def __init__(
        self, batch: Batch, learned: Arrays, key: WordKey, *, proposals: int, partial: int
    ) -> None:
        self._batch, self._learned = batch, learned
        self._proposals, self._partial = proposals, partial
        self._index = PhraseIndex.load(learned)
        self._numbers = Ragged(batch.texts.starts, phrase_words(batch.texts, learned, key))
        self.matches = find_matches(batch.texts, self._numbers.values, self._index)
        self.pairs = pairs_of(self.matches.documents, learned["labels"][self.matches.phrases])
        self.is_strong = (self.matches.gaps <= CLOSE_GAP) & (self.matches.covered == 0)
        self._table = self._tabulate()

    def proposals(self) -> Array:
        table = self._table
        promise = table["precision"] * (1 + table["rarity"] / 10) * (1 + table["in_title"])
        # A long text has room for more.
        wanted = self._proposals * (1 + self._numbers.lengths() // _TOKENS_A_QUOTA)
        proposed = table.best_pairs(promise, wanted[documents_in(table.pairs)])
        if not self._partial:
            return proposed
        found, strengths = partial_matches(self._numbers, self._index, 0.6)
        pairs = pairs_of(documents_in(found), self._learned["labels"][labels_in(found)])
        fresh = ~among(pairs, table.pairs)
        partial = PairTable(pairs[fresh], maxima={"strength": strengths[fresh]})
        return np.concatenate((proposed, partial.best_pairs(partial["strength"], self._partial)))

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        title_lengths = self._batch.texts.title_lengths
        anywhere, in_title, weight = best_overlaps(
            self._numbers, title_lengths, candidates.starts, candidates.labels, self._index
        )
        return self._table.at(candidates.pairs) | {
            "label_precision": self._learned["label_precision"][candidates.rows],
            "label_recall": self._learned["label_recall"][candidates.rows],
            "overlap": anywhere,
            "title_overlap": in_title,
            "overlap_weight": weight,
        }

    def explain(self, row: int, label: int) -> Evidence:
        found, texts = self.matches, Ragged.load(self._learned, "texts")
        own = np.flatnonzero(self.pairs == pairs_of(row, label))
        gaps = found.gaps[own]
        own = own[gaps <= (CLOSE_GAP if (gaps <= CLOSE_GAP).any() else _SHOWN_GAP)]
        mentions: list[Mention] = [
            self._batch.mention(
                row, found.firsts[each], found.lasts[each], unpacked(texts, found.phrases[each])
            )
            for each in own[np.argsort(found.firsts[own] - found.lasts[own], kind="stable")][
                :_SHOWN
            ]
        ]
        return Evidence(mentions=tuple(mentions))

    def _tabulate(self) -> PairTable:
        found, learned, texts = self.matches, self._learned, self._batch.texts
        phrases, strong = found.phrases, self.is_strong
        records = learned["records"][
            positions_in(learned["record_table"], learned["identities"][phrases])
        ]
        wrong, right = np.where(strong, records[:, :2].T, records[:, 2:].T)
        place = found.firsts - texts.starts[found.documents]
        in_title = place < texts.title_lengths[found.documents]
        marks = self._batch.marks[found.firsts]
        # Two phrases of one label that end on one word are one mention.
        is_new = np.zeros(len(phrases), bool)
        ends = pairs_of(found.lasts, labels_in(self.pairs) * 2 + strong)
        is_new[np.unique(ends, return_index=True)[1]] = True
        idf = self._batch.word_idf[texts.tokens]
        return PairTable(
            self.pairs,
            sums={
                "count": (is_new & strong) + found.aliases * is_new * strong,
                "weak_count": is_new & ~strong,
                "unmarked": is_new & (found.gaps <= CLOSE_GAP) & (marks == 0),
                **{name: is_new & (marks & mark > 0) for name, mark in MARKS.items()},
            },
            maxima={
                "precision": (right + np.where(strong, 0.25, 0.05)) / (right + wrong + 1),
                "sightings": right + wrong,
                "tightness": 1 / (1 + found.gaps),
                "uncovered": (1 - found.covered) / (1 + found.gaps),
                "verbatim": found.verbatim / (1 + found.gaps),
                "in_title": in_title * (1 + strong),
                "earliness": 1 - place / np.diff(texts.starts)[found.documents],
                "words": self._index.words.starts[phrases + 1] - self._index.words.starts[phrases],
                "rarity": np.maximum(idf[found.firsts], idf[found.lasts]),
                "standing": 1 + learned["standings"][phrases],
                "uniqueness": 1 / learned["sharing"][phrases],
            },
        )

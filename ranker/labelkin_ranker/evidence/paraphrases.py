"""Learns how texts say the words of labels' names: `renal` for `kidney`, `riñón` for it too.

What is learned of a word holds for every label whose name has it, so this finds labels that no
training document has, in texts that do not use their names.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_ranker.arrays import Array, Arrays, Ragged, Sparse, kernel
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import (
    Candidates,
    PairTable,
    distinct,
    documents_in,
    labels_in,
    pairs_of,
)
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.evidence.association import term_profiles
from labelkin_ranker.keys import key_table, positions_in
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.limits import require_counts
from labelkin_ranker.linear import label_scores
from labelkin_ranker.phrases import NAME, Phrase, wordings, words_of

_TELLING = 0.3  # A word that is implied this strongly brings its labels up for a look.
_MOST_LABELS = 400  # A word in more names than this tells too little for that.


@dataclass(frozen=True, kw_only=True)
class Paraphrases(EvidenceSource):
    """Keeps, for each word of a name, the `terms` terms that go best with its labels."""

    terms: int = 6
    proposals: int = 60

    def __post_init__(self) -> None:
        require_counts(self, "terms")

    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        shortest = ([*wordings(labels.label(n).name, NAME)][-1] for n in range(len(labels)))
        names = [Phrase(number, *wording) for number, wording in enumerate(shortest)]
        owners, stems, _, _ = words_of(names, analyzer, "stems")
        keys, words = np.unique(stems, return_inverse=True)
        pairs = distinct(pairs_of(owners, words))
        owners, words = documents_in(pairs).astype(np.int32), labels_in(pairs).astype(np.int32)
        named = Ragged.grouped(words, owners, len(keys))
        return {
            "keys": keys,
            "word_table": key_table(keys),
            "word_weights": np.log(2 + len(labels) / named.lengths()).astype(np.float32),
            **Ragged.grouped(owners, words, len(labels)).stored("names"),
            **named.stored("named"),
        }

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        labels = corpus.sample.labels.take(corpus.rows)
        words = Ragged.load(prepared, "names").take(labels.values)
        pairs = distinct(pairs_of(words.values, corpus.rows[labels.owners()][words.owners()]))
        used, slots = np.unique(documents_in(pairs), return_inverse=True)
        rows = Ragged.grouped(slots, labels_in(pairs).astype(np.int32), len(used) + 1)
        dice, _ = term_profiles(corpus, rows, self.terms, least_documents=2)
        by_term = dice._replace(weights=dice.weights**3).transposed(len(corpus.context.lexicon))
        # By key and not by number, so that it outlives a change of vocabulary.
        return by_term.stored("term") | {"learned_keys": prepared["keys"][used]}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Paraphrased(batch, learned, self.proposals)


class _Paraphrased(Findings):
    def __init__(self, batch: Batch, learned: Arrays, proposals: int) -> None:
        self._learned, self._proposals = learned, proposals
        present = batch.vectors._replace(weights=np.ones_like(batch.vectors.weights))
        zeros = np.zeros(len(learned["learned_keys"]) + 1, np.float32)
        cubes = label_scores(present, np.arange(len(batch)), Sparse.load(learned, "term"), zeros)
        rows, slots = np.nonzero(cubes > 1e-3)
        table, texts = learned["word_table"], batch.texts
        # Of shape (documents, words), with a last column for whatever is no word of a name.
        self._implied = np.zeros((len(batch), len(learned["keys"]) + 1), np.float32)
        words = positions_in(table, learned["learned_keys"][slots])
        self._implied[rows, words] = np.cbrt(np.minimum(cubes[rows, slots], 1))
        self._said = np.zeros(self._implied.shape, bool)
        tokens = Ragged(texts.starts, positions_in(table, texts.words.stems[texts.tokens]))
        self._said[tokens.owners(), tokens.values] = True
        telling = (self._implied[rows, words] >= _TELLING) & ~self._said[rows, words] & (words >= 0)
        self._telling = rows[telling], words[telling]

    def proposals(self) -> Array:
        rows, words = self._telling
        named = Ragged.load(self._learned, "named")
        few = named.starts[words + 1] - named.starts[words] <= _MOST_LABELS
        labels = named.take(words[few])
        pairs = distinct(pairs_of(rows[few][labels.owners()], labels.values))
        share, least, *_ = self._cover(pairs)
        table = PairTable(pairs, maxima={"strength": share + least})
        return table.best_pairs(table["strength"], self._proposals)

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        names = "share", "least", "implied_share", "least_implied", "best_implied"
        return dict(zip(names, self._cover(candidates.pairs), strict=True))

    def _cover(self, pairs: Array) -> Array:
        names, weights = Ragged.load(self._learned, "names"), self._learned["word_weights"]
        return _cover(pairs, names, weights, self._implied, self._said)


@kernel
def _cover(pairs: Array, names: Ragged, weights: Array, implied: Array, said: Array) -> Array:
    """Over a name's words: the weighted mean and the least of how far each is said or implied,
    and then the mean, least and greatest of how far each is implied."""
    cover = np.zeros((5, len(pairs)), np.float32)
    for each in range(len(pairs)):
        row, label = pairs[each] >> 32, pairs[each] & 0xFFFFFFFF
        whole = 1e-9
        cover[1, each] = cover[3, each] = names.starts[label] < names.starts[label + 1]
        for word in names.values[names.starts[label] : names.starts[label + 1]]:
            strength = implied[row, word]
            either = 1.0 if said[row, word] else strength
            whole += weights[word]
            cover[0, each] += weights[word] * either
            cover[1, each] = min(cover[1, each], either)
            cover[2, each] += weights[word] * strength
            cover[3, each] = min(cover[3, each], strength)
            cover[4, each] = max(cover[4, each], strength)
        cover[0, each] /= whole
        cover[2, each] /= whole
    return cover

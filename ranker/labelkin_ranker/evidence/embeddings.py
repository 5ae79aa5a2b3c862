"""One classifier for all the commoner labels, on vectors that they share."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_ranker.arrays import Array, Arrays, Ragged, kernel
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.embedding import Embedding, fit_embedding
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.lexicon import terms_of
from labelkin_ranker.limits import require_counts
from labelkin_ranker.linear import best_columns
from labelkin_ranker.texts import analyse

_NO_SCORE = -30.0


@dataclass(frozen=True, kw_only=True)
class Embeddings(EvidenceSource):
    """Only the commonest `max_terms` terms and `max_labels` labels get vectors."""

    dimension: int = 128
    max_terms: int = 80_000
    max_labels: int = 4_096
    epochs: int = 3
    proposals: int = 100

    def __post_init__(self) -> None:
        require_counts(self, "dimension", "max_terms", "max_labels", "epochs")

    def embedding(self, corpus: Corpus) -> Embedding:
        settings = asdict(self)
        del settings["proposals"]
        # A large corpus has one fold, whose embedding serves for all the documents too: fitting
        # it again would be a tenth of the training's time.
        remembered = corpus.shared if len(corpus.sample.held_out) == 1 else corpus.of_rows
        return remembered(
            ("embedding", *settings.values()), lambda: fit_embedding(corpus, **settings)
        )

    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        names = analyse((("", labels.label(n).name) for n in range(len(labels))), analyzer)
        terms = terms_of(names)
        return Ragged(terms.starts, terms.keys).stored("names")

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        return self.embedding(corpus)._asdict()

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Scores(
            batch, Embedding.load(learned), Ragged.load(learned, "names"), self.proposals
        )


class _Scores(Findings):
    def __init__(self, batch: Batch, embedding: Embedding, names: Ragged, proposals: int) -> None:
        self._embedding, self._names, self._lexicon = embedding, names, batch.context.lexicon
        self._proposals = proposals
        self._texts = embedding.texts(batch.vectors, np.arange(len(batch)))
        scores = embedding.scores(self._texts)
        scores -= scores.max(axis=1, keepdims=True)
        self._spread = np.log(np.exp(scores).sum(axis=1))
        self._scores = scores

    def proposals(self) -> Array:
        best = self._embedding.numbers[best_columns(self._scores, self._proposals)]
        return pairs_of(np.repeat(np.arange(len(best)), best.shape[1]), best.ravel())

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        places, documents = self._embedding.places[candidates.rows], candidates.documents
        has_vector, below_best = places >= 0, self._scores[documents, places]
        log_share = below_best - self._spread[documents]
        return {
            "log_share": np.where(has_vector, log_share, _NO_SCORE),
            "below_best": np.where(has_vector, below_best, _NO_SCORE),
            "lift": np.where(has_vector, log_share - self._embedding.biases[places], _NO_SCORE),
            "spread": self._spread[documents],
            "name_cosine": self._name_cosines(candidates),
        }

    def _name_cosines(self, candidates: Candidates) -> Array:
        """How like the text each label's name is, which needs no document with that label."""
        names = self._names.take(candidates.labels)
        terms = Ragged(names.starts, self._lexicon.find(names.values))
        return _cosines(
            self._embedding.terms, self._lexicon.idf, terms, self._texts, candidates.documents
        )


@kernel
def _cosines(vectors: Array, idf: Array, names: Ragged, texts: Array, documents: Array) -> Array:
    cosines = np.zeros(len(documents), np.float32)
    name = np.empty(vectors.shape[1], np.float32)
    for each in range(len(documents)):
        name.fill(0)
        for term in names.values[names.starts[each] : names.starts[each + 1]]:
            if 0 <= term < len(vectors):
                for axis in range(len(name)):
                    name[axis] += idf[term] * vectors[term, axis]
        text = texts[documents[each]]
        product = own = other = np.float32(0)
        for axis in range(1, len(name)):  # The first is a constant.
            product += name[axis] * text[axis]
            own += name[axis] * name[axis]
            other += text[axis] * text[axis]
        cosines[each] = product / np.sqrt(own * other + 1e-12)
    return cosines

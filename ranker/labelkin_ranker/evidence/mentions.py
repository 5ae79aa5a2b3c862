"""Labels that the text names, by a name or synonym of the vocabulary."""

from dataclasses import dataclass
from typing import ClassVar

from labelkin_indexer.analysis import Analyzer
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import distinct
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource
from labelkin_ranker.evidence.phrase_findings import PhraseFindings, sightings, track_record
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.phrases import WordKey, phrase_arrays, vocabulary_phrases


@dataclass(frozen=True, kw_only=True)
class Mentions(EvidenceSource):
    """Matches on stems. Proposes the `proposals` likeliest matches, and the `partial` labels
    with most of a phrase's words anywhere in the text."""

    key: ClassVar[WordKey] = "stems"

    proposals: int = 80
    partial: int = 25

    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        return phrase_arrays(vocabulary_phrases(labels), labels, analyzer, self.key)

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        seen = corpus.shared(("sightings", self.key), lambda: sightings(corpus, prepared, self.key))
        return track_record(corpus, prepared, seen)

    def examine(self, batch: Batch, learned: Arrays) -> PhraseFindings:
        return _Named(batch, learned, self.key, proposals=self.proposals, partial=self.partial)


class _Named(PhraseFindings):
    def mentioned(self) -> Array:
        return distinct(self.pairs[self.is_strong])

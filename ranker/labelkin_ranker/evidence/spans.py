"""Phrases learned from the spans that coders marked as their reason for a label."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, Ragged
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.evidence.phrase_findings import PhraseFindings, sightings, track_record
from labelkin_ranker.phrases import Phrase, phrase_arrays


@dataclass(frozen=True, kw_only=True)
class Spans(EvidenceSource):
    """Has no features, and costs nothing, where no document has spans."""

    proposals: int = 80
    partial: int = 15

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        if not corpus.sample.spans:
            return {}
        marked = {(row, label, text.lower()) for row, label, text in corpus.sample.spans}
        uses = Counter((label, text) for row, label, text in sorted(marked) if corpus.includes[row])
        listed = [Phrase(label, text, count) for (label, text), count in uses.most_common()]
        phrases = phrase_arrays(
            listed, corpus.labels.trained_only(), corpus.context.analyzer, "stems"
        )
        return {**phrases, **track_record(corpus, phrases, sightings(corpus, phrases, "stems"))}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        if not learned:
            return _NoSpans()
        # Labels that were never trained on have no phrases.
        by_label = Ragged.load(learned, "by_label")
        starts = np.pad(by_label.starts, (0, len(batch.labels) + 1 - len(by_label.starts)), "edge")
        padded = {**learned, **Ragged(starts, by_label.values).stored("by_label")}
        return PhraseFindings(
            batch, padded, "stems", proposals=self.proposals, partial=self.partial
        )


class _NoSpans(Findings):
    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        return {}

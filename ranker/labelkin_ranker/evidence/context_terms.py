"""Context terms (Lu 2015, §3.2): the labels that the text names, with no regard to how."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from labelkin_indexer.analysis import Analyzer
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, among
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.evidence.given_labels import GivenLabels
from labelkin_ranker.evidence.mentions import Mentions
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.suggestions import Evidence


@dataclass(frozen=True, kw_only=True)
class ContextTerms(EvidenceSource):
    """A document's own `field`, where it has one, stands in place of its mentions.

    It proposes no candidate. Co-occurrence and random indexing relate candidates to these terms.
    """

    field: str = "context"

    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        return Mentions().prepare(labels, analyzer)

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        return Mentions().fit(corpus, prepared)

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        given = GivenLabels(batch, self.field, _terms)
        return _Context(Mentions().examine(batch, learned), given, self.field)


def _terms(value: object) -> Sequence[str]:
    if isinstance(value, str):
        return re.split(r"[|;\n]", value)
    if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
        return value
    raise ValueError("a list of labels, or labels with | between them")


class _Context(Findings):
    def __init__(self, mentions: Findings, given: GivenLabels, field: str) -> None:
        self._mentions, self._given, self._field = mentions, given, field
        self._pairs = given.or_else(mentions.mentioned())

    def mentioned(self) -> Array:
        return self._pairs

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        return {"named": among(candidates.pairs, self._pairs)}

    def explain(self, row: int, label: int) -> Evidence:
        if (row << 32 | label) not in self._pairs:
            return Evidence()
        if row in self._given.rows:
            return Evidence(remarks=(f"The document's field {self._field!r} names it.",))
        return self._mentions.explain(row, label)

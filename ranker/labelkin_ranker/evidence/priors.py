"""What is known of the label, and of the text, before the two meet."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.labels import LabelSpace

_LABEL_FACTS = ("branch", "depth", "children", "assignable", "id_length", "catch_all")


@dataclass(frozen=True, kw_only=True)
class Priors(EvidenceSource):
    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        facts = [_facts(labels.vocabulary, label_id) for label_id in labels.ids]
        return {"facts": np.array(facts, np.float32).T.copy()}

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        # In steps of a doubling. An exact count would tell the learner how many of a label's
        # documents were held out, which is part of the answer.
        return {"examples": np.floor(np.log2(1 + corpus.positives.lengths()), dtype=np.float32)}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Priors(batch, learned)


def _facts(vocabulary: Vocabulary, label_id: str) -> tuple[float, ...]:
    label = vocabulary.get(label_id)
    if label is None:
        return (0,) * len(_LABEL_FACTS)
    # A MeSH tree or a code's chapter, as a number that keeps their order.
    place = (min(label.tree_numbers) if label.tree_numbers else label_id)[:3].ljust(3)
    branch = sum(min(ord(letter), 127) << 7 * (2 - at) for at, letter in enumerate(place))
    depths = [number.count(".") for number in label.tree_numbers]
    depth = min(depths) if depths else len(vocabulary.ancestors(label_id))
    name = label.name.lower()
    catch_all = ("unspecified" in name) - name.startswith("other ")
    children = len(vocabulary.children(label_id))
    return branch, depth, children, label.assignable, len(label_id), catch_all


class _Priors(Findings):
    def __init__(self, batch: Batch, learned: Arrays) -> None:
        self._batch, self._learned = batch, learned

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        texts = self._batch.texts
        facts = self._learned["facts"].take(candidates.labels, axis=1)
        text_lengths = np.diff(texts.starts) - texts.title_lengths
        return {
            "examples": self._learned["examples"][candidates.rows],
            **dict(zip(_LABEL_FACTS, facts, strict=True)),
            "text_length": text_lengths[candidates.documents],
            "title_length": texts.title_lengths[candidates.documents],
        }

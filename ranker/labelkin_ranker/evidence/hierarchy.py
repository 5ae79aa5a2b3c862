"""How likely a candidate's broader, narrower and sibling labels are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_ranker.arrays import Array, Arrays, Ragged
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, PairTable, among, pairs_of
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.labels import LabelSpace


@dataclass(frozen=True, kw_only=True)
class Hierarchy(EvidenceSource):
    """Reads the first pass's probabilities or, with no first pass, what is mentioned."""

    second_pass: ClassVar[bool] = True

    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        vocabulary, numbers = labels.vocabulary, labels.numbers
        arrays: dict[str, Array] = {}
        for name, above in {
            "parents": vocabulary.parents,
            "ancestors": vocabulary.ancestors,
        }.items():
            rows = [[numbers[each] for each in above(own) if each in numbers] for own in labels.ids]
            arrays |= Ragged.of(rows).stored(name)
        return arrays

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Relatives(Ragged.load(learned, "parents"), Ragged.load(learned, "ancestors"))


class _Relatives(Findings):
    def __init__(self, parents: Ragged, ancestors: Ragged) -> None:
        self._parents, self._ancestors = parents, ancestors

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        mentioned = among(candidates.pairs, candidates.mentioned).astype(np.float32)
        beliefs = mentioned if candidates.beliefs is None else candidates.beliefs
        own = PairTable(candidates.pairs, maxima={"belief": beliefs})

        def links(above: Ragged) -> tuple[Array, Array]:
            """Each candidate, as often as it has such relatives, and each relative's pair."""
            relatives = above.take(candidates.labels)
            lower = relatives.owners()
            return lower, pairs_of(candidates.documents[lower], relatives.values)

        def greatest(lower: Array, values: Array) -> Array:
            result = np.zeros(len(candidates), np.float32)
            np.maximum.at(result, lower, values.astype(np.float32))
            return result

        children, parents = links(self._parents)
        descendants, ancestors = links(self._ancestors)
        below = PairTable(
            parents, sums={"sum": beliefs[children]}, maxima={"best": beliefs[children]}
        )
        far_below = PairTable(
            ancestors, sums={"sum": beliefs[descendants]}, maxima={"named": mentioned[descendants]}
        ).at(candidates.pairs)
        family = below.at(parents)
        return {
            "parent": greatest(children, own.at(parents)["belief"]),
            "ancestor": greatest(descendants, own.at(ancestors)["belief"]),
            "child": below.at(candidates.pairs)["best"],
            "descendants": far_below["sum"],
            "descendant_mentioned": far_below["named"],
            "siblings": greatest(children, family["sum"] - beliefs[children]),
            "behind_sibling": greatest(children, family["best"] - beliefs[children]),
        }

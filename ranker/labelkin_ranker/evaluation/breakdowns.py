"""Where the errors are: by label, frequency, tree and field, and among a label's children.

The tables are those of Jimeno-Yepes et al. 2012. All are of the labels that the cutoff selects.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from labelkin_indexer import mesh
from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.evaluation.label_sets import Scores, macro_average
from labelkin_ranker.evaluation.metrics import Tally

NO_VALUE = "(none)"
_CHECK_TAGS = "CT"


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelErrors:
    """One label. `too_broad` counts its false positives where a descendant is a true label."""

    id: str
    name: str
    frequency: int
    true_positives: int
    false_positives: int
    false_negatives: int
    descendants: int
    too_broad: int
    scores: Scores

    @property
    def errors(self) -> int:
        return self.false_positives + self.false_negatives

    @property
    def counts(self) -> tuple[int, int, int]:
        """How often it is right, chosen and true."""
        right = self.true_positives
        return right, right + self.false_positives, right + self.false_negatives


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelGroup:
    """The labels of one group that are true or chosen somewhere, and how often they are true."""

    key: str
    name: str
    labels: int
    occurrences: int
    macro: Scores
    micro: Scores


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentGroup:
    """The documents that share a field's value."""

    value: str
    documents: int
    map: float
    micro: Scores


def by_label(
    tally: Tally, vocabulary: Vocabulary, frequency: Callable[[str], int]
) -> list[LabelErrors]:
    """Each label that is true or chosen somewhere, most errors first."""
    too_broad: Counter[str] = Counter()
    for outcome in tally.outcomes:
        broader = {above for label in outcome.true for above in vocabulary.ancestors(label)}
        too_broad.update((outcome.selected - outcome.true) & broader)
    sets = tally.sets()
    counts = sets.label_counts(tally.once).astype(int).T.tolist()
    rows = [
        LabelErrors(
            id=label,
            name=name_of(label, vocabulary),
            frequency=frequency(label),
            true_positives=right,
            false_positives=chosen - right,
            false_negatives=true - right,
            descendants=len(vocabulary.descendants(label)),
            too_broad=too_broad[label],
            scores=macro_average(
                np.array([[right], [chosen], [true]], dtype=float), tally.unpredicted_precision
            ),
        )
        for label, (right, chosen, true) in zip(sets.labels, counts, strict=True)
    ]
    return sorted(rows, key=lambda row: -row.errors)


def by_frequency(labels: Iterable[LabelErrors], unpredicted_precision: float) -> list[LabelGroup]:
    """Table 6: by the natural logarithm of the frequency in training.

    It is rounded, not cut off: the paper's first bin holds only the labels that occur once.
    """
    bins = defaultdict(list)
    for label in labels:
        bins[round(math.log(label.frequency)) if label.frequency else -1].append(label)
    return [
        _group(str(ln) if ln >= 0 else NO_VALUE, _range(ln), bins[ln], unpredicted_precision)
        for ln in sorted(bins)
    ]


def by_tree(
    labels: Iterable[LabelErrors], vocabulary: Vocabulary, unpredicted_precision: float
) -> list[LabelGroup]:
    """Table 7: by MeSH tree, with check tags apart; in other vocabularies by topmost label.

    A label counts in each of its trees.
    """
    trees = defaultdict(list)
    for label in labels:
        for tree in _trees(label.id, vocabulary) or [(NO_VALUE, "In no tree")]:
            trees[tree].append(label)
    return [_group(*tree, trees[tree], unpredicted_precision) for tree in sorted(trees)]


def by_value(tally: Tally, values: Sequence[Sequence[str]]) -> list[DocumentGroup]:
    """By each document's values of one field: numbers in their order, or else largest first."""
    members = defaultdict(list)
    for row, own in enumerate(values):
        for value in own or [NO_VALUE]:
            members[value].append(row)
    mean_precision, groups = tally.measure("map"), []
    for value, rows in members.items():
        weights = np.zeros(len(values))
        weights[rows] = 1
        groups.append(
            DocumentGroup(
                value=value,
                documents=int(weights.sum()),
                map=mean_precision(weights),
                micro=tally.sets().micro(weights),
            )
        )
    if all(value.isdecimal() for value in members.keys() - {NO_VALUE}):
        return sorted(groups, key=lambda group: (group.value == NO_VALUE, group.value.zfill(20)))
    return sorted(groups, key=lambda group: (-group.documents, group.value))


def name_of(label_id: str, vocabulary: Vocabulary) -> str:
    return vocabulary[label_id].name if label_id in vocabulary else label_id


def _group(key: str, name: str, labels: Sequence[LabelErrors], unpredicted: float) -> LabelGroup:
    counts = np.array([label.counts for label in labels], dtype=np.float64).T
    return LabelGroup(
        key=key,
        name=name,
        labels=len(labels),
        occurrences=int(counts[2].sum()),
        macro=macro_average(counts, unpredicted),
        micro=Scores.of_counts(*counts.sum(axis=1)),
    )


def _range(ln: int) -> str:
    low, high = math.ceil(math.exp(ln - 0.5)), math.floor(math.exp(ln + 0.5))
    return f"{low:,}–{high:,}" if low < high else str(high)


def _trees(label_id: str, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    if label_id not in vocabulary:
        return []
    if vocabulary.is_check_tag(label_id):
        return [(_CHECK_TAGS, "Check tags")]
    if vocabulary.system == mesh.SYSTEM:
        letters = {number[:1] for number in vocabulary[label_id].tree_numbers}
        return [(letter, _MESH_TREES.get(letter, "")) for letter in letters]
    lineage = (label_id, *vocabulary.ancestors(label_id))
    tops = (top for top in lineage if vocabulary.children(top) and not vocabulary.parents(top))
    return [(top, vocabulary[top].name) for top in tops]


_MESH_TREES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Techniques and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Anthropology, Education, Sociology",
    "J": "Technology, Industry, Agriculture",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}

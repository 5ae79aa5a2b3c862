"""Evidence sources. Each is one module, and one entry point of `labelkin.evidence`."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import ClassVar, Protocol

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.errors import InputError
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import NO_PAIRS, Candidates
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.suggestions import Evidence

LABEL_VECTORS = "label_vectors"
"""The one learned array that is kept in the store, where `related` can search it."""


class Findings(Protocol):
    """What one source found in one batch. Subclass it, and override what applies."""

    def proposals(self) -> Array:
        """The pairs (see `pairs_of`) that should be candidates."""
        return NO_PAIRS

    def mentioned(self) -> Array:
        """The pairs whose label the text names."""
        return NO_PAIRS

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        """The same named columns for every batch, each with a finite number a candidate."""

    def explain(self, row: int, label: int) -> Evidence:
        """What a reader should see for this label of this document."""
        return Evidence()


class EvidenceSource(Protocol):
    """A frozen dataclass of settings. Subclass it, and override what applies.

    What `prepare` and `fit` return is stored in the model, and comes back merged as `learned`.
    A source with `second_pass` proposes nothing, and is asked only about the candidates that
    survive the first pass, whose `beliefs` it may read.
    """

    second_pass: ClassVar[bool] = False

    def __hash__(self) -> int:
        """A frozen dataclass supplies it. Sources with equal settings share what they fit."""
        return id(self)

    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        """What follows from the vocabulary alone. It is made anew when that changes."""
        return {}

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        """What the documents teach. It is called once for each fold, and once for them all."""
        return {}

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        """Look at a batch, in training and in serving alike. Never read its documents' labels."""


def source_named(name: str) -> type[EvidenceSource]:
    registered = _registered()
    if name not in registered.names:
        known = ", ".join(sorted(registered.names))
        raise InputError(f"no evidence source is named {name!r}; install it, or use one of {known}")
    source: type[EvidenceSource] = registered[name].load()
    return source


@cache
def _registered() -> EntryPoints:
    return entry_points(group="labelkin.evidence")

"""What labelkin answers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """Words that name a label: characters `start` to `end` of the document's `field`.

    `phrase` is the name, synonym or learned phrase that they match. `marks` holds any of
    `negated`, `hypothetical` and `family`. `note` names the note that they are in. A `learned`
    phrase is no name of the label, but words that went with it in training.
    """

    field: str
    start: int
    end: int
    text: str
    phrase: str
    marks: tuple[str, ...] = ()
    note: str | None = None
    learned: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class SimilarDocument:
    """A neighbour that carries the label. The nearest of all has a similarity of 1."""

    id: str
    title: str
    similarity: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """Why a label has its score.

    `shares` gives each source's part of what moved the score, largest first: their absolute
    values sum to 1, and a negative one spoke against the label. `words` are those that its
    classifier weighed most. `remarks` are any other source's reasons, as sentences.
    """

    mentions: tuple[Mention, ...] = ()
    neighbours: tuple[SimilarDocument, ...] = ()
    words: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    shares: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """A label and its probability. `conflicts` are the selected labels that it excludes."""

    id: str
    name: str
    score: float
    selected: bool
    conflicts: tuple[str, ...] = ()
    evidence: Evidence | None = None

    def to_json(self) -> dict[str, Any]:
        record = {"id": self.id, "name": self.name, "score": self.score, "selected": self.selected}
        if self.conflicts:
            record["conflicts"] = list(self.conflicts)
        if self.evidence:
            record["evidence"] = asdict(self.evidence)
        return record


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentSuggestions:
    """One document's suggestions, best first, and the id of the model that made them."""

    id: str
    labels: tuple[Suggestion, ...]
    model: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "labels": [label.to_json() for label in self.labels]}


@dataclass(frozen=True, slots=True, kw_only=True)
class RelatedLabel:
    """A label, and the cosine between its random-indexing vector and another's."""

    id: str
    name: str
    similarity: float

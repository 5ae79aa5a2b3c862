"""What `index` did."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class IndexReport:
    """Counts of documents, then of the vocabulary's labels.

    `superseded` counts records that another with the same id outranked, and `kept_reviewed` the
    reviewed documents that a record would have replaced or deleted. `unknown_labels` gives the
    number of documents for each label that the vocabulary lacks. `documents` and `labels` are
    the collection's totals.
    """

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    deleted: int = 0
    superseded: int = 0
    kept_reviewed: int = 0
    rejected: int = 0
    without_labels: int = 0
    without_text: int = 0
    unknown_labels: Mapping[str, int] = field(default_factory=dict)
    labels_added: int = 0
    labels_renamed: int = 0
    labels_removed: int = 0
    labels_changed: int = 0
    documents: int = 0
    labels: int = 0

    @property
    def has_changes(self) -> bool:
        documents = (self.added, self.replaced, self.deleted)
        labels = (self.labels_added, self.labels_renamed, self.labels_removed, self.labels_changed)
        return any(documents + labels)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

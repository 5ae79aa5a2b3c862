"""The field of a user's index that holds labelkin's suggestions: its mapping and its value."""

import re
from dataclasses import dataclass
from typing import Any

from labelkin_indexer.errors import InputError
from labelkin_ranker.suggestions import DocumentSuggestions

SUGGESTIONS_FIELD = "suggested_labels"
SUGGESTIONS_MARKS = ("model", "fingerprint")

# Top-level only: writing inside one of the user's objects could replace an array of them.
_NAME = re.compile(r"[^\W_][\w-]{0,99}")
_MARK = "labelkin"
_MARK_LENGTH = 50  # The most that a field's `meta` may hold.
_KEYWORD = {"type": "keyword"}


def holds_suggestions(value: object) -> bool:
    """Told by its shape, so that it is known in a reindexed copy too."""
    return isinstance(value, dict) and all(mark in value for mark in SUGGESTIONS_MARKS)


@dataclass(frozen=True)
class SuggestionsField:
    """`fingerprint` stands for the model and the options: a document that has it is done."""

    name: str
    collection: str
    fingerprint: str

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InputError(
                f"{self.name!r} cannot name the field; start with a letter, and go on with "
                "letters, digits, - and _"
            )

    def mapping(self) -> dict[str, Any]:
        scored = {"id": _KEYWORD, "name": _KEYWORD, "score": {"type": "float"}}
        properties = {
            "ids": _KEYWORD,
            "names": _KEYWORD,
            "labels": {"type": "nested", "properties": scored},
            "model": _KEYWORD | {"meta": {_MARK: self.collection[:_MARK_LENGTH]}},
            "fingerprint": _KEYWORD,
        }
        return {"properties": {self.name: {"properties": properties}}}

    def value(self, suggested: DocumentSuggestions) -> dict[str, Any]:
        labels = suggested.labels
        return {
            "ids": [label.id for label in labels],
            "names": [label.name for label in labels],
            "labels": [{"id": each.id, "name": each.name, "score": each.score} for each in labels],
            "model": suggested.model,
            "fingerprint": self.fingerprint,
        }

    def is_done(self) -> dict[str, Any]:
        """A query for the documents that need no work."""
        return {"term": {f"{self.name}.fingerprint": self.fingerprint}}

    def check_mapping(self, index: str, mapping: dict[str, Any], *, force: bool) -> None:
        source = mapping.get("_source", {})
        if not source.get("enabled", True) or source.get("includes") or source.get("excludes"):
            raise InputError(
                f"{index} leaves fields out of `_source`, and any update would erase them; "
                "use `labelkin suggest` in the job that loads it instead"
            )
        existing = mapping.get("properties", {}).get(self.name)
        if existing is None:
            return
        writer = existing.get("properties", {}).get("model", {}).get("meta", {}).get(_MARK)
        if writer is None:
            raise self._theirs(index)
        if writer != self.collection[:_MARK_LENGTH] and not force:
            raise InputError(
                f"the field {self.name!r} of {index} holds the suggestions of {writer!r}; "
                "choose another with --field, or replace them with --force"
            )

    def check_hit(self, hit: dict[str, Any]) -> None:
        """An index with `dynamic: false` may hold a field that its mapping does not show."""
        existing = hit.get("_source", {}).get(self.name)
        if existing is not None and not holds_suggestions(existing):
            raise self._theirs(hit["_index"])

    def _theirs(self, index: str) -> InputError:
        return InputError(
            f"{index} has a field {self.name!r} that labelkin did not write; "
            "choose another with --field"
        )

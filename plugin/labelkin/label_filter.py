"""Which labels a caller wants suggested."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from labelkin_indexer.errors import NotFoundError
from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.arrays import Array
from labelkin_ranker.labels import LabelSpace

Selectors = str | Iterable[str] | None
"""Each is a label's id or name; that with a `+`, for its subtree; or the start of tree numbers."""


def allowed_labels(
    labels: LabelSpace, include: Selectors, exclude: Selectors, billable_only: bool
) -> Array | None:
    """For each label's number, whether it may be suggested; None if all may."""
    included, excluded = _listed(include), _listed(exclude)
    if not (included or excluded or billable_only):
        return None
    return _allowed(labels, included, excluded, billable_only)


def _listed(selectors: Selectors) -> tuple[str, ...]:
    return (selectors,) if isinstance(selectors, str) else tuple(selectors or ())


@lru_cache(maxsize=16)  # A service is asked for the same few filters again and again.
def _allowed(
    labels: LabelSpace, included: tuple[str, ...], excluded: tuple[str, ...], billable_only: bool
) -> Array:
    allowed = np.full(len(labels), not included)
    for selectors, verdict in ((included, True), (excluded, False)):
        for selector in selectors:
            ids = _selected(labels.vocabulary, selector)
            allowed[[labels.numbers[each] for each in ids if each in labels.numbers]] = verdict
    if billable_only:
        allowed &= [labels.label(number).assignable for number in range(len(labels))]
    return allowed


def _selected(vocabulary: Vocabulary, selector: str) -> list[str]:
    if label_id := vocabulary.resolve(selector):
        return [label_id]
    if selector.endswith("+") and (label_id := vocabulary.resolve(selector[:-1])):
        return [label_id, *vocabulary.descendants(label_id)]
    tree = selector.strip().upper().removesuffix("+")
    start = tree if tree.isalpha() else f"{tree}."
    within = [
        label.id
        for label in vocabulary.values()
        if any(f"{number}.".startswith(start) for number in label.tree_numbers)
    ]
    if not within:
        raise NotFoundError(
            f"{selector!r} is no label or tree number of the vocabulary; "
            "give an id or a name, with + after it for its subtree"
        )
    return within

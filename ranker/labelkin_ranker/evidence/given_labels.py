"""Labels that another program, such as MetaMap or SemRep, found, and put in a document's field."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_ranker.arrays import Array
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import distinct, documents_in, pairs_of


class GivenLabels:
    """`read` turns the field's value into ids or names, or raises ValueError with the form that
    it wants. A document that lacks the field, or has an empty cell, is not among `rows`."""

    def __init__(self, batch: Batch, field: str, read: Callable[[object], Sequence[str]]) -> None:
        self.rows: set[int] = set()
        owners: list[int] = []
        written: list[str] = []
        for row, document in enumerate(batch.documents):
            value = document.metadata.get(field) if field else None
            if value is None or value == "":
                continue
            try:
                own = [each.strip() for each in read(value) if each.strip()]
            except ValueError as error:
                raise InputError(f"{field!r} of document {document.id!r} must be {error}") from None
            self.rows.add(row)
            owners += [row] * len(own)
            written += own
        labels, names = batch.labels.find(written), batch.labels.names
        if written and not any(each in names.vocabulary for each in names.ids(written)):
            message = f"the field {field!r} names no label of the vocabulary; give ids or names"
            warnings.warn(message, LabelkinWarning, stacklevel=2)
        self._pairs = pairs_of(np.array(owners, np.int64)[labels >= 0], labels[labels >= 0])

    def or_else(self, found: Array) -> Array:
        """The given pairs, and those of `found` whose documents give none; sorted."""
        kept = ~np.isin(documents_in(found), list(self.rows))
        return distinct(np.concatenate((self._pairs, found[kept])))

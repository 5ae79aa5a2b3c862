"""`suggest` and `related`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict, Unpack

import numpy as np

from labelkin.folder import CollectionFolder
from labelkin.label_filter import Selectors, allowed_labels
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, NotFoundError
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker.arrays import Array
from labelkin_ranker.batch import batched
from labelkin_ranker.evidence import LABEL_VECTORS
from labelkin_ranker.explaining import explain as evidence_for
from labelkin_ranker.model import Model
from labelkin_ranker.ranking import Ranking
from labelkin_ranker.specificity import preferring_specific
from labelkin_ranker.suggestions import DocumentSuggestions, RelatedLabel, Suggestion


class SuggestOptions(TypedDict, total=False):
    """With no `limit`, only the selected labels are given. `threshold` selects by probability,
    in place of the model's cutoff. `prefer_specific` unselects a label whose descendant is
    selected, and ranks it below that."""

    limit: int | None
    threshold: float | None
    explain: bool
    include: Selectors
    exclude: Selectors
    billable_only: bool
    prefer_specific: bool
    progress: Progress


def suggest(
    folder: CollectionFolder, document: Document, **options: Unpack[SuggestOptions]
) -> list[Suggestion]:
    if not document.has_text:
        raise InputError("the text is empty; give a title or a text to suggest labels for")
    return list(next(suggest_many(folder, [document], **options)).labels)


def suggest_many(
    folder: CollectionFolder,
    documents: Iterable[Document],
    *,
    model: Model | None = None,
    limit: int | None = None,
    threshold: float | None = None,
    explain: bool = False,
    include: Selectors = None,
    exclude: Selectors = None,
    billable_only: bool = False,
    prefer_specific: bool = False,
    progress: Progress = silent,
) -> Iterator[DocumentSuggestions]:
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"the threshold is a probability from 0 to 1, not {threshold}")
    model = model or folder.models.current()
    allowed = allowed_labels(model.context.labels, include, exclude, billable_only)
    request = _Request(model, limit, threshold, explain, allowed, prefer_specific)

    def answers() -> Iterator[DocumentSuggestions]:
        done = 0
        for run in batched(documents):
            found = iter(request.answer([document for document in run if document.has_text]))
            for document in run:
                labels = next(found) if document.has_text else ()
                yield DocumentSuggestions(id=document.id, labels=labels, model=request.model.id)
            done += len(run)
            progress("Suggesting", done, None)

    return answers()


@dataclass(frozen=True)
class _Request:
    model: Model
    limit: int | None
    threshold: float | None
    explain: bool
    allowed: Array | None
    prefer_specific: bool

    def answer(self, documents: Sequence[Document]) -> Iterator[tuple[Suggestion, ...]]:
        if not documents:
            return
        verdict, labels = self.model.rank(documents), self.model.context.labels
        ranking = self._narrowed(verdict.ranking)
        evidence = evidence_for(self.model, verdict, ranking.pairs) if self.explain else None
        ids = [labels.ids[number] for number in ranking.labels.tolist()]
        scores = ranking.scores.astype(float).round(6).tolist()
        selected, vocabulary = ranking.selected.tolist(), labels.vocabulary
        for row in range(len(documents)):
            own = range(ranking.starts[row], ranking.starts[row + 1])
            conflicts = vocabulary.conflicts([ids[each] for each in own if selected[each]])
            yield tuple(
                Suggestion(
                    id=ids[each],
                    name=vocabulary[ids[each]].name,
                    score=scores[each],
                    selected=selected[each],
                    conflicts=conflicts.get(ids[each], ()),
                    evidence=evidence[each] if evidence else None,
                )
                for each in own
            )

    def _narrowed(self, ranking: Ranking) -> Ranking:
        if self.allowed is not None:
            ranking = ranking.only(self.allowed[ranking.labels])
        if self.threshold is not None:
            ranking = ranking.selecting(ranking.scores >= np.float32(self.threshold))
        if self.prefer_specific:
            ranking = preferring_specific(ranking, self.model.context.labels)
        return ranking.only(ranking.ranks < self.limit if self.limit else ranking.selected)


def related(
    folder: CollectionFolder, label: str, *, limit: int = 10, model: Model | None = None
) -> list[RelatedLabel]:
    if limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    model = model or folder.models.current()
    labels, vocabulary = model.context.labels, model.vocabulary
    [label_id] = labels.names.ids([label])
    if label_id not in vocabulary:
        raise NotFoundError(f"{label!r} is no label of {folder.name!r}; give an id or a name")
    if not any(LABEL_VECTORS in arrays for arrays in model.fitted.values()):
        raise NotFoundError("this model has no label vectors; train with random indexing")
    removed = labels.trained - int(labels.is_current[: labels.trained].sum())
    nearest = folder.store.nearest_labels(model.id, label_id, min(limit + removed, labels.trained))
    return [
        RelatedLabel(id=each, name=vocabulary[each].name, similarity=round(cosine, 4))
        for each, cosine in nearest
        if each in vocabulary
    ][:limit]

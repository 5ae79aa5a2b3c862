"""`annotate`: suggestions written into a user's own index."""

import hashlib
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, TypedDict

import orjson

from labelkin.annotation_writer import AnnotationWriter
from labelkin.folder import CollectionFolder
from labelkin.hit_fields import Fields
from labelkin.suggesting import suggest_many
from labelkin.suggestions_field import SUGGESTIONS_FIELD, SuggestionsField
from labelkin.their_index import MAX_SLICES, SearchQuery, TheirIndex, query_of
from labelkin_indexer.errors import InputError
from labelkin_indexer.progress import Progress, silent
from labelkin_indexer.stores.cluster.connection import Json, long_work
from labelkin_indexer.stores.cluster.own_indices import mark_of
from labelkin_indexer.stores.cluster.scroll import Scroll
from labelkin_ranker.suggestions import DocumentSuggestions

_PAGE = 256
_PREVIEWED = 5


class AnnotateOptions(TypedDict, total=False):
    field: str
    query: SearchQuery
    id_field: str | None
    title_field: str | None
    text_field: str | None
    group_field: str | None
    slice: str | None
    dry_run: bool
    force: bool
    limit: int | None
    threshold: float | None
    include: Sequence[str]
    exclude: Sequence[str]
    billable_only: bool
    prefer_specific: bool
    progress: Progress


@dataclass(frozen=True, kw_only=True)
class AnnotateReport:
    """`pending` documents needed suggestions, and `annotated` got them.

    `deleted` were removed by someone else meanwhile. A dry run has the first few in `preview`.
    """

    index: str
    field: str
    model: str
    dry_run: bool
    pending: int
    annotated: int = 0
    without_text: int = 0
    deleted: int = 0
    preview: tuple[DocumentSuggestions, ...] = ()

    def to_json(self) -> dict[str, Any]:
        record = {each.name: getattr(self, each.name) for each in fields(self)}
        return record | {"preview": [each.to_json() for each in self.preview]}


def annotate(
    folder: CollectionFolder,
    *,
    index: str,
    field: str = SUGGESTIONS_FIELD,
    query: SearchQuery = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | None = None,
    group_field: str | None = None,
    slice: str | None = None,
    dry_run: bool = False,
    force: bool = False,
    limit: int | None = None,
    threshold: float | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    billable_only: bool = False,
    prefer_specific: bool = False,
    progress: Progress = silent,
) -> AnnotateReport:
    """Annotate each matching document that this model and these options have not yet."""
    share, wanted = _share(slice), query_of(query)
    read = Fields(id=id_field, title=title_field, text=text_field, group=group_field)
    choice: dict[str, Any] = {
        "limit": limit,
        "threshold": threshold,
        "include": include,
        "exclude": exclude,
        "billable_only": billable_only,
        "prefer_specific": prefer_specific,
    }
    with TheirIndex.opened(folder, index) as theirs:
        model = folder.models.current()
        read = theirs.completed(read, wanted, needs_labels=False)
        target = SuggestionsField(field, folder.name, _fingerprint(model.id, read, choice))
        _check(theirs, read, target, force=force)
        writer = AnnotationWriter(
            theirs, read, target, partial(suggest_many, folder, model=model, **choice)
        )
        if not dry_run:
            theirs.refresh()  # So that a killed run's last writes count as done.
        body = {
            "query": {"bool": {"filter": wanted, "must_not": [] if force else target.is_done()}},
            "size": _PREVIEWED if dry_run else _PAGE,
            "seq_no_primary_term": True,
            "_source": writer.fetched,
        }
        scrolls, preview = theirs.scrolls(body, *share), []
        with long_work():
            if dry_run:
                preview = [suggested for _, suggested in writer.suggest(_first_hits(scrolls))]
            else:
                with closing(_pages(scrolls, progress)) as pages:
                    writer.write_all(pages)
    return AnnotateReport(
        index=index,
        field=field,
        model=model.id,
        dry_run=dry_run,
        pending=sum(scroll.total or 0 for scroll in scrolls),
        annotated=writer.counts["annotated"],
        without_text=len(writer.without_text),
        deleted=writer.counts["deleted"],
        preview=tuple(preview),
    )


def _check(theirs: TheirIndex, read: Fields, target: SuggestionsField, *, force: bool) -> None:
    for index, mapping in theirs.mappings.items():
        if mark_of(mapping):
            raise InputError(f"{index} is one of labelkin's own indices; name one of yours")
        target.check_mapping(index, mapping, force=force)
    if any(path.partition(".")[0] == target.name for path in read.paths()):
        raise InputError(f"{target.name!r} cannot be both read and written; choose another --field")


def _first_hits(scrolls: list[Scroll]) -> list[Json]:
    hits: list[Json] = []
    for scroll in scrolls:
        with closing(scroll.pages()) as pages:
            hits += next(pages, [])
    return hits[:_PREVIEWED]


def _pages(scrolls: list[Scroll], progress: Progress) -> Generator[list[Json], None, None]:
    done = 0
    for opened, scroll in enumerate(scrolls, 1):
        with closing(scroll.pages()) as pages:
            for hits in pages:
                yield hits
                estimate = sum(each.total or 0 for each in scrolls) * len(scrolls) // opened
                progress("Annotating", done := done + len(hits), estimate)


def _share(written: str | None) -> tuple[int, int]:
    """This worker, counted from 0, and the number of workers."""
    if written is None:
        return 0, 1
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", written)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SLICES:
        raise InputError(
            f"{written!r} is not a slice; write I/N, with I from 1 to N and N up to "
            f"{MAX_SLICES}: two workers take 1/2 and 2/2"
        )
    return int(found[1]) - 1, int(found[2])


def _fingerprint(model_id: str, read: Fields, choice: dict[str, Any]) -> str:
    given = {name: value for name, value in choice.items() if value or type(value) in (int, float)}
    described = orjson.dumps([model_id, read, given], default=sorted)
    return hashlib.blake2b(described, digest_size=8).hexdigest()

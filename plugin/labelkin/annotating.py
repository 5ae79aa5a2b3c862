"""`annotate`: suggestions written into a user's own index."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, TypedDict

import orjson

from labelkin.folder import CollectionFolder
from labelkin.hit_fields import Fields
from labelkin.suggesting import suggest_many
from labelkin.suggestions_field import SUGGESTIONS_FIELD, SuggestionsField
from labelkin.their_index import SearchQuery, TheirIndex, query_of
from labelkin_indexer.document import Document
from labelkin_indexer.errors import ClusterError, InputError
from labelkin_indexer.progress import Progress, silent
from labelkin_indexer.stores.cluster.connection import Json, RefusedError, long_work, path_of
from labelkin_indexer.stores.cluster.own_indices import mark_of
from labelkin_indexer.stores.cluster.scroll import Scroll
from labelkin_indexer.stores.cluster.updates import Update, update_unless_edited
from labelkin_indexer.stores.unfinished import UnfinishedError
from labelkin_ranker.suggestions import DocumentSuggestions

_PAGE = 256
_PREVIEWED = 5
_MAX_SLICES = 1024  # The servers' own limit.
_RESUME = "run it again to go on from there"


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
        writer = _Writer(theirs, read, target, partial(suggest_many, folder, model=model, **choice))
        if not dry_run:
            _refresh(theirs)  # So that a killed run's last writes count as done.
        body = share | {
            "query": {"bool": {"filter": wanted, "must_not": [] if force else target.is_done()}},
            "size": _PREVIEWED if dry_run else _PAGE,
            "seq_no_primary_term": True,
            "_source": writer.fetched,
        }
        scroll, preview = Scroll(theirs.connection, index, body), []
        with long_work(), closing(scroll.pages()) as pages:
            if dry_run:
                preview = [suggested for _, suggested in writer.suggest(next(pages, []))]
            else:
                writer.write_all(pages, lambda done: progress("Annotating", done, scroll.total))
    return AnnotateReport(
        index=index,
        field=field,
        model=model.id,
        dry_run=dry_run,
        pending=scroll.total or 0,
        annotated=writer.counts["annotated"],
        without_text=len(writer.without_text),
        deleted=writer.counts["deleted"],
        preview=tuple(preview),
    )


class _Writer:
    """Suggests for pages of hits and writes them back, and keeps count of what became of each."""

    def __init__(
        self,
        theirs: TheirIndex,
        read: Fields,
        target: SuggestionsField,
        suggest: Callable[[list[Document]], Iterator[DocumentSuggestions]],
    ) -> None:
        self.counts: Counter[str] = Counter()
        self.without_text: set[tuple[str, str]] = set()
        self.fetched = read.to_fetch(target.name)
        self._theirs = theirs
        self._read = read
        self._target = target
        self._suggest = suggest
        self._failed: dict[tuple[str, str], str] = {}
        self._mapped: set[str] = set()

    def suggest(self, hits: list[Json]) -> list[tuple[Json, DocumentSuggestions]]:
        readable, documents = [], []
        for hit in hits:
            self._target.check_hit(hit)
            try:
                documents.append(self._read.document(hit))
            except InputError as error:
                self._failed[_key(hit)] = str(error)
                continue
            readable.append(hit)
            if not documents[-1].has_text:
                self.without_text.add(_key(hit))
        return list(zip(readable, self._suggest(documents), strict=True))

    def write_all(self, pages: Iterator[list[Json]], report: Callable[[int], None]) -> None:
        connection, done = self._theirs.connection, 0
        unsettled: dict[tuple[str, str], Json] = {}
        try:
            for hits in pages:
                unsettled = {_key(hit): hit for hit in hits}
                for hit, fate in update_unless_edited(
                    connection, hits, self._updates, self.fetched
                ):
                    del unsettled[_key(hit)]
                    if fate in ("updated", "deleted"):
                        self.counts["annotated" if fate == "updated" else fate] += 1
                    else:
                        self._failed[_key(hit)] = fate
                unsettled = {}
                report(done := done + len(hits))
        except ClusterError as error:
            cause = f"it stopped after {self.counts['annotated']:,}, since {error}; {_RESUME}"
            ids = (document_id for _, document_id in self._failed | unsettled)
            raise UnfinishedError(ids, "annotated", cause) from error
        _refresh(self._theirs)
        if self._failed:
            cause = f"{next(iter(self._failed.values()))}; the others are done, so run it again"
            raise UnfinishedError([each for _, each in self._failed], "annotated", cause)

    def _updates(self, hits: list[Json]) -> list[Update]:
        target, suggested = self._target, self.suggest(hits)
        # Mapped just before the first write, so that a refused run leaves the index as it was.
        for index in {hit["_index"] for hit, _ in suggested} - self._mapped:
            path = path_of(index, "_mapping")
            self._theirs.connection.request("PUT", path, target.mapping(), patient=True)
            self._mapped.add(index)
        return [Update(hit, {target.name: target.value(labels)}) for hit, labels in suggested]


def _check(theirs: TheirIndex, read: Fields, target: SuggestionsField, *, force: bool) -> None:
    for index, mapping in theirs.mappings.items():
        if mark_of(mapping):
            raise InputError(f"{index} is one of labelkin's own indices; name one of yours")
        target.check_mapping(index, mapping, force=force)
    if any(path.partition(".")[0] == target.name for path in read.paths()):
        raise InputError(f"{target.name!r} cannot be both read and written; choose another --field")


def _share(written: str | None) -> Json:
    """The server divides by a hash of `_id`, so workers agree however late each starts."""
    if written is None:
        return {}
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", written)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= _MAX_SLICES:
        raise InputError(
            f"{written!r} is not a slice; write I/N, with I from 1 to N and N up to "
            f"{_MAX_SLICES}: two workers take 1/2 and 2/2"
        )
    worker, workers = map(int, found.groups())
    return {"slice": {"id": worker - 1, "max": workers}} if workers > 1 else {}


def _fingerprint(model_id: str, read: Fields, choice: dict[str, Any]) -> str:
    given = {name: value for name, value in choice.items() if value or type(value) in (int, float)}
    described = orjson.dumps([model_id, read, given], default=sorted)
    return hashlib.blake2b(described, digest_size=8).hexdigest()


def _refresh(theirs: TheirIndex) -> None:
    # It takes a privilege that a writer may lack, and the server refreshes by itself in time.
    with suppress(RefusedError):
        theirs.connection.request("POST", path_of(theirs.name, "_refresh"), patient=True)


def _key(hit: Json) -> tuple[str, str]:
    return hit["_index"], hit["_id"]

"""The writing half of `annotate`."""

from collections import Counter
from collections.abc import Callable, Iterator

from labelkin.hit_fields import Fields
from labelkin.suggestions_field import SuggestionsField
from labelkin.their_index import TheirIndex
from labelkin_indexer.document import Document
from labelkin_indexer.errors import ClusterError, InputError
from labelkin_indexer.stores.cluster.connection import Json, path_of
from labelkin_indexer.stores.cluster.updates import Update, update_unless_edited
from labelkin_indexer.stores.unfinished import UnfinishedError
from labelkin_ranker.suggestions import DocumentSuggestions


class AnnotationWriter:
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

    def write_all(self, pages: Iterator[list[Json]]) -> None:
        connection = self._theirs.connection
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
        except ClusterError as error:
            cause = f"it stopped after {self.counts['annotated']:,}, since {error}; run it again"
            ids = (document_id for _, document_id in self._failed | unsettled)
            raise UnfinishedError(ids, "annotated", cause) from error
        self._theirs.refresh()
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


def _key(hit: Json) -> tuple[str, str]:
    return hit["_index"], hit["_id"]

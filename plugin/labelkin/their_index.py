"""Reading the documents of a user's own index."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

import orjson

from labelkin.folder import CollectionFolder
from labelkin.hit_fields import Fields, MachineLabelsError
from labelkin.suggestions_field import SUGGESTIONS_FIELD as SUGGESTIONS_FIELD
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, NotFoundError
from labelkin_indexer.formats.fields import listed
from labelkin_indexer.formats.records import Rejected
from labelkin_indexer.progress import Progress, silent
from labelkin_indexer.stores.cluster import access
from labelkin_indexer.stores.cluster.connection import Connection, Json, RefusedError, path_of
from labelkin_indexer.stores.cluster.scroll import Scroll

SearchQuery = str | Mapping[str, Any] | None

MAX_SLICES = 1024  # The servers' own limit.

_PAGE = 500
_SAMPLE = 20


class TheirIndex:
    """An index, alias or pattern on the collection's cluster, and the mappings behind it."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        self.name = name
        self.mappings = connection.mappings(name) if name.strip(". ") else {}
        if not self.mappings:
            raise NotFoundError(f"there is no index {name!r} at {connection.url}; check its name")

    @classmethod
    @contextmanager
    def opened(cls, folder: CollectionFolder, name: str) -> Iterator["TheirIndex"]:
        if folder.settings.url is None:
            raise InputError(
                f"{folder.name!r} is not on a cluster; make a collection with "
                "`labelkin index NAME --url URL` on the server that holds the index"
            )
        connection = Connection(folder.settings.url, authorization=access.authorization())
        with closing(connection):
            yield cls(connection, name)

    def completed(self, given: Fields, query: Json, *, needs_labels: bool) -> Fields:
        """Find the fields that were not named; refuse a misspelt one, which would read as empty."""
        known = {path for mapping in self.mappings.values() for path in _mapped_paths(mapping)}
        sample = self._sample(query)
        known |= {path for hit in sample for path in _source_paths(hit.get("_source", {}))}
        parents = {path[:end] for path in known for end, each in enumerate(path) if each == "."}
        fields = given.completed(
            (path.partition(".")[0] for path in known), with_labels=needs_labels
        )
        if missing := [path for path in given.paths() if path not in known | parents]:
            fault = f"no field {missing[0]!r}; name one"
        elif objects := [path for path in (fields.title, fields.text) if path in parents - known]:
            fault = f"objects in {objects[0]!r}; give --title-field and --text-field paths"
        elif not fields.title and not fields.text:
            fault = "no title or text under a usual name; give --title-field and --text-field"
        elif needs_labels and not fields.labels:
            fault = "no labels under a usual name; give --labels-field"
        else:
            return fields
        raise InputError(f"{self.name} has {fault} among {listed(sorted(known))}")

    def scrolls(self, body: Json, worker: int, workers: int) -> list[Scroll]:
        """One worker's share. It goes by `_id`, so workers agree however late each starts."""
        if workers == 1:
            return [Scroll(self.connection, self.name, body)]
        # The server deals out whole shards, which gives one of two workers two of three shards.
        # With a slice of each shard for each worker, the shares are even.
        answer = self.connection.request("POST", path_of(self.name, "_search"), {"size": 0})
        shards = answer["_shards"]["total"]
        each = shards if shards * workers <= MAX_SLICES else 1
        slices = ({"id": worker * each + part, "max": workers * each} for part in range(each))
        return [Scroll(self.connection, self.name, body | {"slice": one}) for one in slices]

    def refresh(self) -> None:
        # It takes a privilege that a writer may lack, and the server refreshes by itself in time.
        with suppress(RefusedError):
            self.connection.request("POST", path_of(self.name, "_refresh"), patient=True)

    def _sample(self, query: Json) -> list[Json]:
        body = {"query": query, "size": _SAMPLE}
        try:
            answer = self.connection.request("POST", path_of(self.name, "_search"), body)
        except RefusedError as error:
            if error.status == 400:
                raise InputError(f"{error}; check --query") from error
            raise
        return list(answer["hits"]["hits"])


def read_index(
    folder: CollectionFolder,
    index: str,
    *,
    query: SearchQuery = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | None = None,
    labels_field: str | None = None,
    group_field: str | None = None,
    progress: Progress = silent,
) -> Iterator[Document | Rejected]:
    """Each document that matches, once. Suggestions that `annotate` wrote are never read."""
    wanted = query_of(query)
    given = Fields(
        id=id_field, title=title_field, text=text_field, labels=labels_field, group=group_field
    )
    with TheirIndex.opened(folder, index) as theirs:
        fields = theirs.completed(given, wanted, needs_labels=True)
        body = {"query": wanted, "size": _PAGE, "_source": fields.to_fetch()}
        scroll = Scroll(theirs.connection, index, body)
        done, is_of_use = 0, False
        with closing(scroll.pages()) as pages:
            for hits in pages:
                for record in (_record(hit, fields) for hit in hits):
                    is_of_use = is_of_use or isinstance(record, Rejected) or bool(record.labels)
                    yield record
                progress("Reading", done := done + len(hits), scroll.total)
    if not is_of_use:
        raise InputError(
            f"none of the {done:,} documents that match in {index} has labels in "
            f"{fields.labels!r}; check --labels-field and --query"
        )


def document_of_hit(
    hit: Mapping[str, Any], *, title_field: str | None = None, text_field: str | None = None
) -> Document:
    """A search hit's id and words. A field that the hit lacks is empty."""
    fields = Fields(title=title_field, text=text_field).completed(hit.get("_source") or ())
    return fields.document(hit)


def query_of(query: SearchQuery) -> Json:
    """Query DSL, as an object or as JSON, alone or under `query`; or else a query string."""
    if isinstance(query, str):
        if not query.lstrip().startswith("{"):
            return {"query_string": {"query": query}} if query.strip() else {"match_all": {}}
        try:
            query = dict(orjson.loads(query))
        except orjson.JSONDecodeError as error:
            raise InputError(f"--query starts as JSON, but is not: {error}") from error
    if not query:
        return {"match_all": {}}
    return dict(
        query["query"] if isinstance(query.get("query"), Mapping) and len(query) == 1 else query
    )


def _record(hit: Json, fields: Fields) -> Document | Rejected:
    try:
        return fields.document(hit)
    except MachineLabelsError:
        raise
    except InputError as error:
        source, position = f"the index {hit['_index']!r}", f"_id {hit['_id']!r}"
        record = orjson.dumps(hit.get("_source")).decode()
        return Rejected(source, position, str(error), record, type(error))


def _mapped_paths(mapping: Json, prefix: str = "") -> Iterator[str]:
    for name, entry in mapping.get("properties", {}).items():
        if "properties" in entry:
            yield from _mapped_paths(entry, f"{prefix}{name}.")
        elif entry.get("type") != "alias":  # An alias is not in `_source`.
            yield prefix + name


def _source_paths(node: object, path: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _source_paths(value, f"{path}.{key}" if path else key)
    elif isinstance(node, list):
        for item in node:
            yield from _source_paths(item, path)
    elif node is not None:
        yield path

"""A search on the user's own index, as the caller, with labels added to the answer."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from labelkin.service import limits
from labelkin.service.context import context_of
from labelkin.service.errors import documented
from labelkin.service.json_http import JsonResponse, JsonRoute
from labelkin.service.settings import ServiceSettings
from labelkin.service.shapes import Options, SuggestedLabel
from labelkin.their_index import SUGGESTIONS_FIELD, document_of_hit
from labelkin_indexer.document import Document
from labelkin_indexer.errors import ClusterError, InputError, LimitError
from labelkin_indexer.stores.cluster import search_as_caller

Json = dict[str, Any]

# These could name another index, replace the body, or reshape the answer past recognition.
_REFUSED_PARAMETERS = ("index", "source", "format", "filter_path")
_SOURCE_KEYS = ("_source", "_source_includes", "_source_excludes", "stored_fields")

router = APIRouter(route_class=JsonRoute)


class SearchRequest(BaseModel):
    """Any search body. The two keys below are labelkin's, and are not passed on."""

    model_config = ConfigDict(strict=True, extra="allow")

    label_text: str | None = Field(None, description="A text to label too, such as the query.")
    label_options: Options = Options.model_construct()


class FilterLabel(SuggestedLabel):
    filter: Json = Field(description="A query for the documents that carry the label.")


class SearchAnswer(BaseModel):
    """The server's answer. Each of `hits.hits` gains `labels`."""

    model_config = ConfigDict(extra="allow")

    labels: list[FilterLabel] = Field([], description="The labels for `label_text`.")


def filter_field(settings: ServiceSettings) -> str:
    return settings.filter_field or f"{SUGGESTIONS_FIELD}.ids"


@router.post(
    "/{name}/_search/{index}",
    response_model=SearchAnswer,
    responses=documented(400, 404, 409, 413, 415, 500, 503),
)
def search(request: Request, name: str, index: str, body: SearchRequest) -> Response:
    """Search with the caller's own `Authorization`. The server's errors are passed on."""
    context = context_of(request)
    settings, served = context.settings, context.collections[name]
    url = settings.search_url or served.folder.settings.url
    if index not in settings.search_indices:
        reason = f"{index[:80]!r} is not served; name it in `labelkin serve --search-index`"
        raise HTTPException(403, reason)
    if url is None:
        raise InputError(f"{name!r} is not on a cluster; start the service with --search-url")
    query, parameters = body.model_extra or {}, dict(request.query_params)
    typed = limits.check_text(Document(text=body.label_text or ""))
    _check(query, parameters)

    def ask(asked: Json, params: Mapping[str, str]) -> tuple[int, Any]:
        authorization = request.headers.get("authorization")
        return search_as_caller(url, index, asked, authorization=authorization, params=params)

    status, answer = ask(query, parameters)
    if status != 200:
        return JsonResponse(answer, status)
    hits = with_text = answer.get("hits", {}).get("hits", [])
    if hits and any(key in query or key in parameters for key in _SOURCE_KEYS):
        with_text = _matched(hits, *ask(_texts_of(hits), {}))

    options = body.label_options.options()
    title, text = settings.title_field, settings.text_field
    documents = [document_of_hit(hit, title_field=title, text_field=text) for hit in with_text]
    found = served.suggest(documents, **options)
    for hit, suggestions in zip(hits, found, strict=True):
        hit["labels"] = suggestions.to_json()["labels"]
    if body.label_text is not None:
        answer["labels"] = [
            label.to_json() | {"filter": {"term": {filter_field(settings): label.id}}}
            for label in served.suggest([typed], **options)[0].labels
        ]
    return JsonResponse(answer)


def _check(query: Json, parameters: Mapping[str, str]) -> None:
    for name in _REFUSED_PARAMETERS:
        if name in parameters:
            raise InputError(f"_search does not pass on the parameter {name!r}; leave it out")
    size = str(parameters.get("size", query.get("size", "")))
    if size.isdecimal() and float(size) > limits.BATCH_DOCUMENTS:
        raise LimitError(f"'size' is over the limit of {limits.BATCH_DOCUMENTS:,}; ask by pages")


def _texts_of(hits: list[Json]) -> Json:
    """The caller trimmed `_source`, and labels from part of a text would be quietly worse."""
    if not all("_id" in hit for hit in hits):
        raise InputError("the hits have no ids to find their texts by; drop 'stored_fields'")
    ids_by_index: dict[str, list[str]] = {}
    for hit in hits:
        ids_by_index.setdefault(hit["_index"], []).append(hit["_id"])
    each_index = [
        {"bool": {"filter": [{"term": {"_index": index}}, {"ids": {"values": ids}}]}}
        for index, ids in ids_by_index.items()
    ]
    return {
        "query": {"bool": {"should": each_index}},
        "size": len(hits),
    }


def _matched(hits: list[Json], status: int, texts: Json) -> list[Json]:
    """Each hit with its text. One that was deleted meanwhile has none, and gets no labels."""
    if status != 200 or texts["timed_out"] or texts["_shards"]["failed"]:
        raise ClusterError("the search server did not give all of the hits' texts; try again")
    found = {(hit["_index"], hit["_id"]): hit for hit in texts["hits"]["hits"]}
    return [found.get((hit["_index"], hit["_id"]), {}) for hit in hits]

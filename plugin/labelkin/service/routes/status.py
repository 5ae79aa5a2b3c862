"""What is served, and whether it works."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from labelkin import __version__
from labelkin.service import limits
from labelkin.service.context import context_of
from labelkin.service.errors import documented
from labelkin.service.guard import has_token
from labelkin.service.routes.search import filter_field
from labelkin.service.served import Served, ServedCollections
from labelkin_indexer import mesh
from labelkin_indexer.errors import LabelkinError

router = APIRouter(responses=documented())


class CollectionHealth(BaseModel):
    status: Literal["ok", "not_trained", "unavailable"]
    model: str | None = None
    reason: str | None = None


class Health(BaseModel):
    status: Literal["ok", "unavailable"]
    collections: dict[str, CollectionHealth] | None = Field(
        None, description="Left out for a caller who lacks the token."
    )


class ServedCollection(BaseModel):
    name: str
    language: str
    system: str | None = Field(description="`mesh`, `icd9cm`, `icd10cm`, or null for any other.")
    labels: int
    check_tags: list[str]
    model: str | None


class Offer(BaseModel):
    version: str
    collections: list[ServedCollection]
    feedback: bool = Field(description="Whether reviews may be saved.")
    filter_field: str = Field(description="The field that offered filters name.")
    upload_bytes: int = Field(description="The largest upload that the review page may send.")


@router.get("/_health", response_model_exclude_none=True, responses={503: {"model": Health}})
def health(request: Request, response: Response) -> Health:
    """503 if a store cannot be searched or a model cannot be loaded. It needs no token."""
    context = context_of(request)
    each = {name: _health_of(context.collections, name) for name in context.collections.names()}
    failing = any(collection.status == "unavailable" for collection in each.values())
    response.status_code = 503 if failing else 200
    token = context.settings.token
    may_know = token is None or has_token(request.scope, token)
    return Health(status="unavailable" if failing else "ok", collections=each if may_know else None)


@router.get("/_collections")
def collections(request: Request) -> Offer:
    """The collections that are served."""
    context = context_of(request)
    return Offer(
        version=__version__,
        collections=[_summary(served) for served in context.collections],
        feedback=context.settings.takes_feedback,
        filter_field=filter_field(context.settings),
        upload_bytes=limits.UPLOAD_BYTES,
    )


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Counts and timings in Prometheus's format, summed over the workers."""
    return Response(context_of(request).metrics.exposition(), media_type=CONTENT_TYPE_LATEST)


def _health_of(collections: ServedCollections, name: str) -> CollectionHealth:
    try:
        served = collections[name]
        served.folder.store.known_texts([""])  # The cheapest search there is.
    except LabelkinError as error:
        return CollectionHealth(status="unavailable", reason=str(error))
    fault = collections.fault_of(name)
    if served.ready_model:
        return CollectionHealth(status="ok", model=served.ready_model.id, reason=fault)
    return CollectionHealth(status="unavailable" if fault else "not_trained", reason=fault)


def _summary(served: Served) -> ServedCollection:
    vocabulary = served.folder.vocabulary
    return ServedCollection(
        name=served.name,
        language=served.folder.settings.language,
        system=vocabulary.system,
        labels=len(vocabulary),
        check_tags=list(filter(vocabulary.is_check_tag, mesh.CHECK_TAGS)),
        model=served.ready_model.id if served.ready_model else None,
    )

"""Suggestions for texts, and reviewers' answers to them."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from labelkin.service.context import context_of
from labelkin.service.errors import documented
from labelkin.service.json_http import JsonResponse, JsonRoute
from labelkin.service.shapes import Options, SuggestedLabel, Text
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError

router = APIRouter(route_class=JsonRoute, responses=documented(400, 404, 413, 415, 500, 503))


class SuggestRequest(Options, Text):
    """One text, or a batch under `docs`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"text": "Aspirin after a heart attack", "limit": 10}]},
    )

    docs: list[Text] | None = None
    explain: bool = Field(False, description="Add `evidence` to each label.")


class Suggestions(BaseModel):
    labels: list[SuggestedLabel]
    model: str


class DocumentAnswer(BaseModel):
    id: str
    labels: list[SuggestedLabel]


class BatchSuggestions(BaseModel):
    docs: list[DocumentAnswer]
    model: str


class Review(Text):
    """A document with a reviewer's final labels. Its other fields are stored too."""

    model_config = ConfigDict(extra="allow")

    labels: list[str] = Field(description="Ids, names or URIs.")


class SavedReview(BaseModel):
    id: str
    labels: list[str]


@router.post(
    "/{name}/_suggest_labels",
    response_model=Suggestions | BatchSuggestions,
    responses=documented(409),
)
def suggest_labels(request: Request, name: str, body: SuggestRequest) -> Response:
    """Suggest labels, best first. In a batch, a document with no text gets none."""
    served = context_of(request).collections[name]
    options = body.options() | {"explain": body.explain}
    document = body.document()
    if body.docs is None:
        if not document.has_text:
            raise InputError("there is no text; give 'text' or 'title', or a batch in 'docs'")
        [found] = served.suggest([document], **options)
        return JsonResponse({"labels": found.to_json()["labels"], "model": found.model})
    if document.has_text:
        raise InputError("give one text or a batch in 'docs', not both")
    batch = served.suggest([text.document() for text in body.docs], **options)
    model_id = batch[0].model if batch else served.model().id
    return JsonResponse({"docs": [found.to_json() for found in batch], "model": model_id})


@router.post("/{name}/_feedback")
def feedback(request: Request, name: str, body: Review) -> SavedReview:
    """Store a reviewed document. It is a neighbour at once, and counts in full after `train`."""
    served = context_of(request).for_writing(name)
    record = (body.model_extra or {}) | body.record() | {"labels": body.labels}
    stored = served.save_review(Document.from_json(record))
    return SavedReview(id=stored.id, labels=list(stored.labels))

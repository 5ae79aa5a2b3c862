"""Completing and looking up labels. Both work before the first `train`."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from labelkin import labels
from labelkin.service import limits
from labelkin.service.context import context_of
from labelkin.service.errors import documented
from labelkin.service.json_http import JsonResponse
from labelkin_ranker.suggestions import RelatedLabel

_RELATED = 10

router = APIRouter(responses=documented(400, 404, 500, 503))


class BriefLabel(BaseModel):
    id: str
    name: str
    assignable: bool = Field(description="False for what may not be billed.")


class Completion(BriefLabel):
    synonym: str | None = Field(None, description="What matched, if the name did not.")


class Completions(BaseModel):
    labels: list[Completion]


class LabelDetails(BriefLabel):
    synonyms: list[str]
    uri: str | None
    tree_numbers: list[str]
    check_tag: bool
    frequency: int = Field(description="How many training documents carry it.")
    path: list[BriefLabel] = Field(description="One way down to it from the top.")
    parents: list[BriefLabel]
    children: list[BriefLabel]
    excludes: list[BriefLabel]
    related: list[RelatedLabel]


@router.get("/{name}/_labels", response_model=Completions)
def complete_label(
    request: Request,
    name: str,
    q: Annotated[str, Query(max_length=limits.TYPED_CHARACTERS, examples=["myoc"])],
    limit: Annotated[int, Query(ge=1, le=limits.LABELS)] = 10,
) -> Response:
    """Complete a label by the first letters of the words of its name, a synonym or its id."""
    completions = context_of(request).collections[name].completer().complete(q, limit)
    return JsonResponse({"labels": [completion.to_json() for completion in completions]})


@router.get("/{name}/_labels/{id:path}", response_model=LabelDetails)
def look_up_label(request: Request, name: str, id: str) -> Response:
    """One label, by id, URI or name, with its parents, children and related labels."""
    served = context_of(request).collections[name]
    vocabulary = served.folder.vocabulary
    label = labels.look_up(vocabulary, id)
    usage = {"frequency": served.frequency(label.id), "related": served.related(label.id, _RELATED)}
    return JsonResponse(labels.described(vocabulary, label) | usage)

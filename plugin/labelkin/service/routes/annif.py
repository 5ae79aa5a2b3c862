"""Annif's REST API, version 1. A project is a collection, and so is its vocabulary."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from labelkin import __version__
from labelkin.service import limits
from labelkin.service.context import context_of
from labelkin.service.errors import documented
from labelkin.service.json_http import JsonRoute
from labelkin.service.served import Served
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.vocabulary import Vocabulary


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str


router = APIRouter(
    prefix="/v1",
    tags=["Annif"],
    route_class=JsonRoute,
    responses={code: {"model": Problem} for code in documented(400, 404, 413, 415, 500, 503)},
)


class ApiInfo(BaseModel):
    title: str
    version: str


class Vocab(BaseModel):
    vocab_id: str
    languages: list[str]
    size: int
    loaded: bool


class Project(BaseModel):
    project_id: str
    name: str
    language: str
    backend: dict[str, str]
    vocab: Vocab
    vocab_language: str
    is_trained: bool
    modification_time: datetime | None


class Parameters(BaseModel):
    limit: int = Field(10, ge=0)
    threshold: float = Field(0, ge=0, le=1)
    language: str | None = Field(None, description="If given, the collection's own.")


class SuggestForm(Parameters):
    """`metadata_title`, `metadata_journal` and `metadata_year` count; other fields are ignored."""

    model_config = ConfigDict(extra="allow", json_schema_extra={"required": ["text"]})

    text: str = ""


async def _require_text(request: Request) -> None:
    """FastAPI takes an empty field for a missing one, but Annif answers an empty text."""
    if "text" not in await request.form():
        raise InputError("'text' is required, in a form-encoded body")


class AnnifDocument(BaseModel):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = {}


class Batch(BaseModel):
    documents: list[AnnifDocument]


class Subject(BaseModel):
    uri: str


class IndexedDocument(AnnifDocument):
    subjects: list[Subject]


class Result(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float


class Results(BaseModel):
    results: list[Result]


class DocumentResults(Results):
    document_id: str | None


@router.get("/")
def show_info() -> ApiInfo:
    return ApiInfo(title="labelkin, with Annif's REST API", version=__version__)


@router.get("/vocabs")
def list_vocabs(request: Request) -> dict[str, list[Vocab]]:
    return {"vocabs": list(map(_vocab, context_of(request).collections))}


@router.get("/projects")
def list_projects(request: Request) -> dict[str, list[Project]]:
    return {"projects": list(map(_project, context_of(request).collections))}


@router.get("/projects/{project_id}")
def show_project(request: Request, project_id: str) -> Project:
    return _project(context_of(request).collections[project_id])


@router.post("/projects/{project_id}/suggest", dependencies=[Depends(_require_text)])
def suggest(request: Request, project_id: str, form: Annotated[SuggestForm, Form()]) -> Results:
    metadata = {
        name.removeprefix("metadata_"): value
        for name, value in (form.model_extra or {}).items()
        if name.startswith("metadata_") and isinstance(value, str)
    }
    document = _document(AnnifDocument(text=form.text, metadata=metadata))
    return Results(
        results=_results(context_of(request).collections[project_id], [document], form)[0]
    )


@router.post("/projects/{project_id}/suggest-batch")
def suggest_batch(
    request: Request, project_id: str, parameters: Annotated[Parameters, Query()], batch: Batch
) -> list[DocumentResults]:
    served = context_of(request).collections[project_id]
    found = _results(served, list(map(_document, batch.documents)), parameters)
    return [
        DocumentResults(document_id=document.document_id, results=results)
        for document, results in zip(batch.documents, found, strict=True)
    ]


@router.post("/projects/{project_id}/learn", status_code=204)
def learn(request: Request, project_id: str, documents: list[IndexedDocument]) -> None:
    """Store documents as `_feedback` does. All are checked before the first is stored."""
    served = context_of(request).for_writing(project_id)
    limits.check_batch(documents)
    vocabulary = served.folder.vocabulary
    for review in [_review(each, number, vocabulary) for number, each in enumerate(documents, 1)]:
        served.save_review(review)


def _vocab(served: Served) -> Vocab:
    size, language = len(served.folder.vocabulary), served.folder.settings.language
    return Vocab(vocab_id=served.name, languages=[language], size=size, loaded=size > 0)


def _project(served: Served) -> Project:
    model, language = served.ready_model, served.folder.settings.language
    return Project(
        project_id=served.name,
        name=served.name,
        language=language,
        backend={"backend_id": "labelkin"},
        vocab=_vocab(served),
        vocab_language=language,
        is_trained=model is not None,
        modification_time=model.trained_at if model else None,
    )


def _document(given: AnnifDocument) -> Document:
    """Clients number their batches freely, so a `document_id` names no stored document."""
    year = given.metadata.get("year", "")
    return Document(
        title=given.metadata.get("title", ""),
        text=given.text,
        journal=given.metadata.get("journal"),
        year=int(year) if len(year) == 4 and year.isdecimal() else None,
    )


def _review(given: IndexedDocument, number: int, vocabulary: Vocabulary) -> Document:
    document = limits.check_text(_document(given))
    if not (document.has_text and given.subjects):
        raise InputError(f"document {number} needs a text and at least one subject")
    labels = {subject.uri: vocabulary.resolve(subject.uri) for subject in given.subjects}
    for uri, label_id in labels.items():
        if label_id is None:
            raise InputError(
                f"document {number} has the subject {uri[:200]!r}, which the vocabulary lacks; "
                "nothing was stored"
            )
    return replace(document, labels=tuple(dict.fromkeys(filter(None, labels.values()))))


def _results(
    served: Served, documents: Sequence[Document], parameters: Parameters
) -> list[list[Result]]:
    language = served.folder.settings.language
    if parameters.language and parameters.language != language:
        raise InputError(
            f"the vocabulary is not in {parameters.language[:20]!r}; ask for {language!r}"
        )
    vocabulary = served.model().vocabulary

    def result(label_id: str, name: str, score: float) -> Result:
        uri = (label_id in vocabulary and vocabulary[label_id].uri) or label_id
        notation = None if "://" in label_id else label_id
        return Result(uri=uri, label=name, notation=notation, score=score)

    return [
        [
            result(label.id, label.name, label.score)
            for label in found.labels[: parameters.limit]
            if label.score >= parameters.threshold
        ]
        for found in served.suggest(documents, limit=max(parameters.limit, 1))
    ]

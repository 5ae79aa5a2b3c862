"""The review page, and the two calls that only it makes. An upload is gone when its call ends."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, cast
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Json
from starlette.types import Scope

from labelkin.reading import ReadOptions, documents_of
from labelkin.service import limits
from labelkin.service.caller_warnings import collected_warnings
from labelkin.service.context import context_of
from labelkin.service.json_http import JsonResponse
from labelkin.writing import write_reviewed
from labelkin_indexer.document import REVIEWED, Document
from labelkin_indexer.errors import InputError, LimitError
from labelkin_indexer.stores import Store

_STATIC = Path(__file__).parents[1] / "static"
_FOLDER_PREFIX = "labelkin-upload-"
_LONGEST_NAME = 60  # In characters of up to four bytes; a file system takes 255 bytes.
_PAGE_HEADERS = {
    # Trusted types make the browser itself refuse to parse any string as markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


class PageFiles(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=_STATIC)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_PAGE_HEADERS)
        return response


class Upload(BaseModel):
    files: list[UploadFile]
    encoding: str | None = None
    id_field: str | None = None
    title_field: str | None = None
    text_field: str | None = None
    labels_field: str | None = None

    def read_options(self) -> ReadOptions:
        names = Upload.model_fields.keys() - {"files"}
        return cast(ReadOptions, {name: getattr(self, name) or None for name in names})


class ReviewedUpload(Upload):
    labels: Json[dict[int, list[str]]]


@router.get("/")
def page() -> Response:
    return FileResponse(_STATIC / "index.html", headers=_PAGE_HEADERS)


@router.post("/{name}/_review/read")
def read(request: Request, name: str, upload: Annotated[Upload, Form()]) -> Response:
    """The documents; their labels' names; and the labels that `_feedback` would refuse."""
    folder = context_of(request).collections[name].folder
    stored = folder.stored_vocabulary()
    vocabulary = stored.vocabulary
    with _on_disk(upload.files) as paths, collected_warnings() as warnings:
        documents = list(_bounded(documents_of(paths, vocabulary, **upload.read_options())))
        if not any(document.has_text for document in documents):
            raise InputError(f"found no text to review in {paths[0]}; choose another file")
    saved = dict(_saved_reviews(folder.store, documents))
    used = set().union(*saved.values(), *(document.labels for document in documents))
    unlisted = [each for each in used if not (each in vocabulary or vocabulary.unlisted_code(each))]
    return JsonResponse(
        {
            "docs": [document.to_json() for document in documents],
            "warnings": list(map(_by_own_names, warnings)),
            "saved": saved,
            "names": {each: vocabulary[each].name for each in used if each in vocabulary},
            "unknown": unlisted if stored.from_files else [],
        }
    )


@router.post("/{name}/_review/export")
def export(request: Request, name: str, upload: Annotated[ReviewedUpload, Form()]) -> Response:
    vocabulary = context_of(request).collections[name].folder.vocabulary
    output, options = io.BytesIO(), upload.read_options()
    with _on_disk(upload.files) as paths, collected_warnings():
        for _ in _bounded(documents_of(paths, vocabulary, **options)):
            pass  # The output is held in memory, so its size is settled first.
        suffix = write_reviewed(paths, upload.labels, output, vocabulary=vocabulary, **options)
    stem = Path(paths[0].name.removesuffix(".gz")).stem.removesuffix("-reviewed")
    disposition = f"attachment; filename*=UTF-8''{quote(f'{stem}-reviewed{suffix}', safe='')}"
    return Response(
        output.getvalue(),
        media_type="application/octet-stream",
        headers={"Content-Disposition": disposition},
    )


@contextmanager
def _on_disk(uploads: Sequence[UploadFile]) -> Iterator[list[Path]]:
    """Each under its own name, which can be a document's id, and which errors then quote."""
    with tempfile.TemporaryDirectory(prefix=_FOLDER_PREFIX) as folder:
        paths = []
        for number, upload in enumerate(uploads):
            name = re.sub(r"[\x00-\x1f/\\:]", "_", upload.filename or "")[-_LONGEST_NAME:]
            paths.append(path := Path(folder, str(number), name.strip(". ") or "upload"))
            path.parent.mkdir()
            with path.open("wb") as copy:
                shutil.copyfileobj(upload.file, copy)
        try:
            yield paths
        except InputError as error:
            raise type(error)(_by_own_names(str(error))) from error


def _by_own_names(message: str) -> str:
    """The message, less the folders that uploads were copied to."""
    start = re.escape(str(Path(tempfile.gettempdir(), _FOLDER_PREFIX)))
    return re.sub(rf"{start}\w+[/\\]\d+[/\\]", "", message)


def _bounded(documents: Iterator[Document]) -> Iterator[Document]:
    """A small gzipped file can hold any amount."""
    characters = 0
    for number, document in enumerate(documents, 1):
        characters += len(document.title) + len(document.text)
        if number > limits.UPLOAD_DOCUMENTS or characters > limits.UPLOAD_CHARACTERS:
            raise LimitError(
                f"a queue holds up to {limits.UPLOAD_DOCUMENTS:,} documents and "
                f"{limits.UPLOAD_CHARACTERS:,} characters; split the file"
            )
        yield document


def _saved_reviews(
    store: Store, documents: Sequence[Document]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """By position, the labels from an earlier sitting. Another file may use the same ids."""
    for start in range(0, len(documents), limits.BATCH_DOCUMENTS):
        batch = documents[start : start + limits.BATCH_DOCUMENTS]
        found = store.get([document.id for document in batch])
        for position, document in enumerate(batch, start):
            old = found.get(document.id)
            if old and old.indexing_method == REVIEWED and old.text_hash == document.text_hash:
                yield str(position), old.labels

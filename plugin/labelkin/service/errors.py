"""Errors as JSON: shaped like a search server's, or as problem+json under Annif's API."""

import logging
import traceback
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.types import Scope

from labelkin.service.json_http import JsonResponse
from labelkin_indexer import errors

PROBLEM = "application/problem+json"
_FRAMES = 15  # The innermost; the thirty around them are the framework's.

# The first that fits decides.
_KINDS: list[tuple[type[Exception], int, str]] = [
    (errors.LimitError, 413, "limit"),
    (errors.InputError, 400, "input"),
    (errors.NotFoundError, 404, "not_found"),
    (errors.NotTrainedError, 409, "not_trained"),
    (errors.BusyError, 503, "busy"),
    (errors.ClusterError, 503, "cluster"),
    (errors.StorageError, 500, "storage"),
    (errors.LabelkinError, 500, "internal"),
]
_KIND_OF_STATUS = {
    401: "token",
    403: "forbidden",
    404: "not_found",
    413: "limit",
    500: "internal",
}

logger = logging.getLogger("labelkin.service")


class ErrorCause(BaseModel):
    type: str
    reason: str


class Error(BaseModel):
    error: ErrorCause
    status: int


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's entries for these statuses, and for those that any request can get."""
    return {status: {"model": Error} for status in sorted({401, 403, *statuses})}


def is_annif(scope: Scope) -> bool:
    path: str = scope["path"]
    return path == "/v1" or path.startswith("/v1/")


def refusal(
    scope: Scope,
    status: int,
    reason: str,
    *,
    kind: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    reason = reason.encode(errors="replace").decode()
    if is_annif(scope):
        status = 503 if kind == "not_trained" else status  # As Annif itself answers.
        title = HTTPStatus(status).phrase
        problem = {"type": "about:blank", "title": title, "status": status, "detail": reason}
        return JsonResponse(problem, status, headers, PROBLEM)
    cause = {"type": kind or _KIND_OF_STATUS.get(status, "input"), "reason": reason}
    return JsonResponse({"error": cause, "status": status}, status, headers)


def log_fault(doing: str, error: BaseException) -> None:
    """Where it happened, without the message: that may quote a patient's record."""
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-_FRAMES))
    logger.error("%s while %s\n%s", type(error).__name__, doing, frames.rstrip())


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.LabelkinError)
    async def ours(request: Request, error: errors.LabelkinError) -> Response:
        _, status, kind = next(row for row in _KINDS if isinstance(error, row[0]))
        headers = {"Retry-After": "5"} if status == 503 else None
        return refusal(request.scope, status, str(error), kind=kind, headers=headers)

    @app.exception_handler(HTTPException)
    async def of_http(request: Request, error: HTTPException) -> Response:
        unrouted = error.detail == HTTPStatus.NOT_FOUND.phrase
        reason = "no such endpoint; /openapi.json lists them" if unrouted else error.detail
        return refusal(request.scope, error.status_code, reason, headers=error.headers)

    @app.exception_handler(RequestValidationError)
    async def of_shape(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            reason = "the body must be JSON; send the header Content-Type: application/json"
            return refusal(request.scope, 415, reason)
        return refusal(request.scope, 400, _one_line(error.errors()[0]))


def _one_line(fault: Mapping[str, Any]) -> str:
    place, *path = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"the body is not valid JSON: {fault['ctx']['error']}, at character {path[0]}"
    where = repr(".".join(map(str, path))[:80]) if path else f"the {place}"
    if fault["type"] == "extra_forbidden":
        return f"{where} is not a known key; /openapi.json lists them"
    if fault["type"] == "missing":
        return f"{where} is required"
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}"

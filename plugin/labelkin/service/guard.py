"""Who may ask, and how much they may send. Both are settled before a body is read."""

import re
from base64 import b64decode
from hmac import compare_digest

from fastapi import Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from labelkin.service import limits
from labelkin.service.errors import is_annif, refusal
from labelkin.service.settings import TOKEN_HEADER, TOKEN_VARIABLE, is_loopback

# The page must load in order to ask for the token, and a health probe carries none.
_PUBLIC = re.compile(r"/|/_health|/_static/.*")
_UPLOAD = re.compile(r"/[^/]+/_review/(read|export)")
_HOST = re.compile(r"(?:\[(.+)]|([^:]+))(?::\d+)?")


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        most = limits.UPLOAD_BYTES if _UPLOAD.fullmatch(scope["path"]) else limits.BODY_BYTES
        refused = self._refusal(scope, headers)
        if refused is None and int(headers.get("content-length", 0)) > most:
            refused = refusal(scope, 413, _too_large(most))
        return await (refused or self._app)(scope, _bounded(receive, most), send)

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        if self._token is None:
            reason = _why_foreign(headers)
            return refusal(scope, 403, reason) if reason else None
        if _PUBLIC.fullmatch(scope["path"]) or has_token(scope, self._token):
            return None
        reason = f"the token is missing or wrong; send the service's token in {TOKEN_HEADER}"
        return refusal(scope, 401, reason, headers={"WWW-Authenticate": TOKEN_HEADER})


def has_token(scope: Scope, token: str) -> bool:
    headers = Headers(scope=scope)
    offered = headers.get(TOKEN_HEADER, "").encode("latin-1")
    # Annif's clients and Prometheus can send no header of ours. Elsewhere, `Authorization` is
    # meant for the cluster.
    if not offered and (is_annif(scope) or scope["path"] == "/metrics"):
        offered = _secret_of(headers.get("authorization", ""))
    return compare_digest(offered, token.encode())


def _secret_of(authorization: str) -> bytes:
    """A bearer token, or the password of basic authentication."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return value.encode("latin-1")
    try:
        return b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _why_foreign(headers: Headers) -> str | None:
    """Any web page can make a browser call loopback, directly or under a name of its own."""
    host = headers.get("host", "")
    named = _HOST.fullmatch(host)
    if not (named and is_loopback(named[1] or named[2])):
        return f"with no token, only localhost is served; set {TOKEN_VARIABLE} for other names"
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return "pages from other origins may not call this service; call it from a server"
    return None


def _too_large(most: int) -> str:
    return f"the body is over the limit of {most // 2**20} MiB; send less at a time"


def _bounded(receive: Receive, most: int) -> Receive:
    """A chunked body states no length."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise HTTPException(413, _too_large(most))
        return message

    return counting

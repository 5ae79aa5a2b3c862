"""Requests to Elasticsearch or OpenSearch: a whole answer, or a ClusterError.

Each server's own client refuses the other server. Their REST API is the same in all that
labelkin needs, so this speaks it through the transport that lies under Elastic's client.
"""

import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import orjson
from elastic_transport import (
    ConnectionTimeout,
    SerializationError,
    Serializer,
    TlsError,
    Transport,
    TransportError,
)

from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores.cluster import access

T = TypeVar("T")
Json = dict[str, Any]

PASSING_STATUSES = frozenset({429, 502, 503, 504})

_LASTING_ERRORS = {"index_not_found_exception": 404, "security_exception": 403}
_BRIEF_SECONDS = 2  # Someone is waiting for the answer.
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 4
_JSON, _JSON_LINES = "application/json", "application/x-ndjson"
_is_long_work = ContextVar("is_long_work", default=False)


@contextmanager
def long_work() -> Iterator[None]:
    """Within it, this thread's reads wait out a restart too, as the writes that they serve do."""
    token = _is_long_work.set(True)
    try:
        yield
    finally:
        _is_long_work.reset(token)


class PassingError(ClusterError):
    """A failure that another try may not meet: overload, a lost connection, a missing shard."""


class RefusedError(ClusterError):
    """The server understood the request, and will not do it."""

    def __init__(self, message: str, status: int, kind: str) -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


class _Orjson(Serializer):
    def dumps(self, data: Any) -> bytes:
        return data if isinstance(data, bytes) else orjson.dumps(data)

    def loads(self, data: bytes) -> Any:
        try:
            return orjson.loads(data)
        except orjson.JSONDecodeError:
            return None  # A gateway's error page: its status is what counts.


class Connection:
    """Safe to share between threads. Requests go to the nodes in turn, and pass over dead ones."""

    def __init__(self, url: str, *, authorization: str | None) -> None:
        nodes = access.nodes_at(url)
        self.url = url
        self.authorization = authorization
        self._node_count = len(nodes)
        self._timeout = access.seconds("LABELKIN_TIMEOUT", 60)
        self._patience = access.seconds("LABELKIN_RETRY_SECONDS", 120)
        types = (_JSON, _JSON_LINES, "text/*", "application/*")
        self._transport = Transport(
            nodes, serializers=dict.fromkeys(types, _Orjson()), max_retries=0, meta_header=False
        )

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        patient: bool = False,
    ) -> Json:
        """The whole answer to a request that is safe to repeat. Bytes are sent as JSON Lines."""
        return self.retrying(lambda: self.attempt(method, path, body), patient=patient)

    def attempt(self, method: str, path: str, body: Json | bytes | None = None) -> Json:
        status, answer = self.exchange(method, path, body, self.authorization)
        return self.checked(status, answer)

    def exchange(
        self, method: str, path: str, body: Json | bytes | None, authorization: str | None
    ) -> tuple[int, Any]:
        """The status and JSON, whatever they are, from the first node that answers."""
        headers = {"accept": _JSON}
        if body is not None:
            headers["content-type"] = _JSON_LINES if isinstance(body, bytes) else _JSON
        if authorization:
            headers["authorization"] = authorization
        for _ in range(self._node_count):
            try:
                meta, answer = self._transport.perform_request(
                    method, path, body=body, headers=headers, request_timeout=self._timeout
                )
            except TransportError as error:
                failure = self._unreachable(error)
            else:
                return meta.status, answer
        raise failure

    def checked(self, status: int, answer: Any) -> Json:
        """The answer, or one search of a multi-search, unless it is an error or partial."""
        server = f"the search server at {self.url}"
        if status >= 300:
            kind, reason = cause_of(answer)
            said = f"{server} answered {status}{f' ({reason})' if reason else ''}"
            if status in PASSING_STATUSES:
                raise PassingError(f"{said}; try again when it is healthy")
            if status == 401:  # Its reason may quote the credentials.
                said = f"{server} did not accept the credentials; set {access.CREDENTIALS}"
            elif status == 403:
                said += "; check the user's privileges and the index's blocks"
            raise RefusedError(said, status, kind)
        if not isinstance(answer, dict):
            raise self._not_a_search_server()
        shards = answer.get("_shards", {})
        # A shard with no live copy is not always counted as failed.
        lacks_shard = "hits" in answer and shards.get("successful", 0) < shards.get("total", 0)
        if shards.get("failed") or lacks_shard or answer.get("timed_out"):
            raise PassingError(f"{server} answered only in part; try again when it is healthy")
        return answer

    def retrying(self, work: Callable[[], T], *, patient: bool) -> T:
        """Repeat work that meets passing failures: briefly, or for long enough for a restart."""
        patient = patient or _is_long_work.get()
        wait = self._patience if patient else min(self._patience, _BRIEF_SECONDS)
        pause, deadline = _FIRST_PAUSE_SECONDS, None
        while True:
            try:
                return work()
            except PassingError:
                deadline = deadline or time.monotonic() + wait
                if (left := deadline - time.monotonic()) <= 0:
                    raise
            time.sleep(min(left, pause * random.uniform(0.5, 1)))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def mappings(self, index: str, *, patient: bool = False) -> dict[str, Json]:
        """The mapping of each index that a name, alias or pattern stands for; maybe of none."""
        try:
            answer = self.request("GET", path_of(index, "_mapping"), patient=patient)
            return {name: entry["mappings"] for name, entry in answer.items()}
        except RefusedError as error:
            if error.kind == "index_not_found_exception":
                return {}
            raise self._not_a_search_server() if error.status == 404 else error from None
        except (KeyError, TypeError):
            raise self._not_a_search_server() from None

    def documents(self, wanted: list[Json]) -> list[Json]:
        """The latest version of each, or `found: false`, by `_index`, `_id` and `routing`."""

        def read() -> list[Json]:
            hits: list[Json] = self.attempt("POST", "/_mget", {"docs": wanted})["docs"]
            for hit in hits:
                if "error" in hit:  # An item has no status, but its type tells what lasts.
                    kind, _ = cause_of(hit)
                    self.checked(_LASTING_ERRORS.get(kind, 503), hit)
            return hits

        return self.retrying(read, patient=False)

    def close(self) -> None:
        self._transport.close()

    def _unreachable(self, error: TransportError) -> ClusterError:
        if isinstance(error, SerializationError):
            return self._not_a_search_server()
        if isinstance(error, ConnectionTimeout):
            return PassingError(
                f"the search server at {self.url} did not answer in {self._timeout:g} s; "
                "check its health, or raise LABELKIN_TIMEOUT"
            )
        if isinstance(error, TlsError) and "CERTIFICATE" in str(error.message):
            return ClusterError(
                f"the certificate of {self.url} is not trusted, or is for another host; "
                "set LABELKIN_CA_FILE to its authority's certificate"
            )
        return PassingError(
            f"cannot reach the search server at {self.url}; "
            "check that it is running, and whether it speaks http or https"
        )

    def _not_a_search_server(self) -> ClusterError:
        return ClusterError(
            f"{self.url} does not answer as Elasticsearch or OpenSearch does; check the URL"
        )


def path_of(index: str, action: str = "", parameters: Mapping[str, str] | None = None) -> str:
    """A request's path, in which the index's name can be nothing but a name."""
    name = quote(index, safe="") if index.strip(".") else index.replace(".", "%2E")
    path = f"/{name}/{action}" if action else f"/{name}"
    return f"{path}?{urlencode(parameters)}" if parameters else path


def json_lines(*values: object) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return b"".join(orjson.dumps(value, option=options) for value in values)


def cause_of(answer: Any) -> tuple[str, str]:
    """The type of the error in an answer or a bulk item, and its reason on one line."""
    error = answer.get("error") if isinstance(answer, dict) else None
    if not isinstance(error, dict):
        return "", ""
    error = (error.get("root_cause") or [error])[0]
    kind = str(error.get("type", ""))
    return kind, " ".join(str(error.get("reason") or kind).split())[:300]

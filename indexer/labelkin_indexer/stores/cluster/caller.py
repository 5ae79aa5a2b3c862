"""A search on someone else's behalf, with their credentials and never with ours."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores.cluster.connection import Connection, path_of


def search_as_caller(
    url: str,
    index: str,
    body: dict[str, Any],
    *,
    authorization: str | None,
    params: Mapping[str, str],
) -> tuple[int, Any]:
    """The server's own status and JSON, be they an error. ClusterError if it cannot be reached."""
    path = path_of(index, "_search", params)
    status, answer = _anonymous(url).exchange("POST", path, body, authorization)
    if answer is None and status in (401, 403):  # OpenSearch says this in plain text.
        reason = "the search server did not accept the credentials"
        answer = {"error": {"type": "security_exception", "reason": reason}, "status": status}
    if not isinstance(answer, dict):
        raise ClusterError(f"the search server at {url} answered {status}, and not in JSON")
    return status, answer


@cache
def _anonymous(url: str) -> Connection:
    return Connection(url, authorization=None)

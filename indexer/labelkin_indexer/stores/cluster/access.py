"""Where a cluster is and how to be let in. Secrets come from the environment, and stay there."""

import base64
import math
import os
import re
import ssl
from urllib.parse import urlsplit

from elastic_transport import NodeConfig

from labelkin_indexer.errors import InputError

CREDENTIALS = "LABELKIN_API_KEY, or LABELKIN_USERNAME and LABELKIN_PASSWORD"

_CONNECTIONS_PER_NODE = 40  # As many as the service has threads.
_DEFAULT_PORTS = {"http": 80, "https": 443}


def nodes_at(url: str) -> list[NodeConfig]:
    """One node for each of the URLs, which commas separate. No message repeats a secret."""
    if re.search("[@?#]", url):
        raise InputError(
            f"the URL would be stored, so it may hold no credentials or query; set {CREDENTIALS}"
        )
    return [_node(each) for each in dict.fromkeys(part.strip() for part in url.split(","))]


def authorization() -> str | None:
    """The `Authorization` header for the environment's credentials, if it has any."""
    key = os.environ.get("LABELKIN_API_KEY", "").strip()
    user, password = os.environ.get("LABELKIN_USERNAME"), os.environ.get("LABELKIN_PASSWORD")
    if key and (user or password):
        raise InputError(f"set {CREDENTIALS}, but not both")
    if bool(user) != bool(password):
        raise InputError("set both LABELKIN_USERNAME and LABELKIN_PASSWORD, or neither")
    if key and not re.fullmatch("[!-~]+", key):
        raise InputError("LABELKIN_API_KEY must be the key alone, encoded or as ID:KEY")
    if key:
        return f"ApiKey {_base64(key) if ':' in key else key}"
    return f"Basic {_base64(f'{user}:{password}')}" if user else None


def seconds(variable: str, default: float) -> float:
    written = os.environ.get(variable) or default
    try:
        if 0 < float(written) < math.inf:
            return float(written)
    except ValueError:
        pass
    raise InputError(f"{variable} must be a number of seconds above 0, not {written!r}")


def _node(url: str) -> NodeConfig:
    try:
        parts = urlsplit(url)
        scheme, host, port = parts.scheme, parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or scheme not in _DEFAULT_PORTS or re.search(r"\s", url):
        raise InputError(f"{url!r} is not a server's URL; write it as http://localhost:9200")
    return NodeConfig(
        scheme,
        host,
        port or _DEFAULT_PORTS[scheme],
        path_prefix=parts.path.rstrip("/"),
        connections_per_node=_CONNECTIONS_PER_NODE,
        ssl_context=_trust() if scheme == "https" else None,
    )


def _trust() -> ssl.SSLContext | None:
    path = os.environ.get("LABELKIN_CA_FILE")
    if not path:
        return None
    try:
        context = ssl.create_default_context(cafile=path)
    except OSError as error:
        raise InputError(
            f"cannot read certificates from {path}; LABELKIN_CA_FILE must name a PEM file"
        ) from error
    # Python 3.13's strict checks refuse the authority that Elasticsearch makes for itself.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _base64(secret: str) -> str:
    return base64.b64encode(os.fsencode(secret)).decode()

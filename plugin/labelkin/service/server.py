"""Starting the worker processes."""

from __future__ import annotations

import os
import socket
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING

import orjson
import uvicorn

from labelkin.folder import CollectionFolder
from labelkin.service.settings import TOKEN_VARIABLE, ServiceSettings
from labelkin_indexer.errors import InputError
from labelkin_indexer.stores.cluster.access import nodes_at

if TYPE_CHECKING:
    from fastapi import FastAPI

_SETTINGS_VARIABLE = "_LABELKIN_SERVICE_SETTINGS"

# One text is too little work to split, and idle pools spin on the cores of the other workers.
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s [%(process)d] %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "loggers": {
        "labelkin.service": {"handlers": ["stderr"], "level": "INFO"},
        "uvicorn": {"handlers": ["stderr"], "level": "WARNING"},
    },
    # The search clients log URLs and failed requests' bodies, which hold documents' words.
    "root": {"level": "CRITICAL"},
}


def serve(settings: ServiceSettings, *, workers: int) -> None:
    """Answer requests until interrupted. Call it before numpy is imported."""
    folders = [CollectionFolder(name, settings.home) for name in settings.names]
    _check_search(settings, folders)
    _check_address(settings)
    for variable in _THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")
    os.environ[_SETTINGS_VARIABLE] = orjson.dumps(asdict(settings) | {"token": None}).decode()
    os.environ[TOKEN_VARIABLE] = settings.token or ""
    with ExitStack() as stack:
        if workers > 1:
            metrics = tempfile.TemporaryDirectory(prefix="labelkin-metrics-")
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(metrics)
        uvicorn.run(
            f"{__name__}:worker_app",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=workers,
            log_config=_LOGGING,
            access_log=False,  # Its lines hold the query string.
            server_header=False,
            timeout_keep_alive=75,  # Longer than a proxy's, so the proxy closes first.
            timeout_worker_healthcheck=60,  # A worker is slow to answer while it loads a model.
        )


def worker_app() -> FastAPI:
    from labelkin.service.app import create_app
    from labelkin.service.caller_warnings import route_warnings

    route_warnings()
    told = orjson.loads(os.environ[_SETTINGS_VARIABLE])
    return create_app(ServiceSettings(**told | {"token": os.environ[TOKEN_VARIABLE] or None}))


def _check_search(settings: ServiceSettings, folders: list[CollectionFolder]) -> None:
    if settings.search_url and not settings.search_indices:
        raise InputError("--search-url has nothing to search; name an index with --search-index")
    if settings.search_url:
        nodes_at(settings.search_url)
    embedded = [folder.name for folder in folders if folder.settings.url is None]
    if settings.search_indices and embedded and not settings.search_url:
        raise InputError(f"{embedded[0]!r} is not on a cluster; give the index's --search-url")


def _check_address(settings: ServiceSettings) -> None:
    """Refuse now, and in one line, what uvicorn would refuse only after loading the models."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(
            f"cannot listen on {settings.url}: {cause}; choose another --port or --host"
        ) from error

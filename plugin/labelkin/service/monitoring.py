"""Prometheus metrics and the access log. Both know a request by its route, never by its content."""

import os
from http import HTTPMethod
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from labelkin.service.errors import log_fault, logger, refusal

_SECONDS = (0.005, 0.01, 0.015, 0.03, 0.06, 0.125, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"labelkin_{name}", meaning, labels, registry=registry)

        self.requests = counter("requests", "Requests answered.", "method", "route", "status")
        self.documents = counter("documents", "Documents given suggestions.", "collection")
        self.reviews = counter("reviews", "Reviews saved.", "collection")
        self.model_loads = counter("model_loads", "Models loaded by a worker.", "collection")
        self.seconds = Histogram(
            "labelkin_request_seconds",
            "Time from a request's arrival to the end of its answer.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )

    def exposition(self) -> bytes:
        """Summed over all the workers, whichever of them is asked."""
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        shared = CollectorRegistry()
        MultiProcessCollector(shared)  # type: ignore[no-untyped-call]
        return generate_latest(shared)


class Monitor:
    """Counts each request, and answers a fault itself, since uvicorn would log its message."""

    def __init__(self, app: ASGIApp, metrics: Metrics, access_log: bool) -> None:
        self._app = app
        self._metrics = metrics
        self._access_log = access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        except Exception as error:
            log_fault(f"answering {_route(scope)}", error)
            if not status:
                reason = f"an unexpected {type(error).__name__}; the service's log says where"
                await refusal(scope, 500, reason)(scope, receive, noting_status)
        return self._record(scope, status, perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = _route(scope)
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        if self._access_log:
            logger.info("%s %s %d %.1f ms", method, route, status, seconds * 1000)


def _route(scope: Scope) -> str:
    return getattr(scope.get("route"), "path", "other")

"""The application: routes inside the guard, inside the monitor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI

from labelkin import __version__
from labelkin.service import limits
from labelkin.service.context import Context
from labelkin.service.errors import PROBLEM, handle_errors, logger
from labelkin.service.guard import Guard
from labelkin.service.json_http import JsonResponse
from labelkin.service.monitoring import Metrics, Monitor
from labelkin.service.routes import annif, labels, review, search, status, suggestions
from labelkin.service.served import ServedCollections
from labelkin.service.settings import TOKEN_HEADER, ServiceSettings


class _Service(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """FastAPI's description, with the token, and with errors as they are really sent."""
        if self.openapi_schema:
            return self.openapi_schema
        schema = super().openapi()
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                operation["responses"].pop("422", None)
                for code, answer in operation["responses"].items():
                    if path.startswith("/v1/") and int(code) >= 400:
                        answer["content"] = {PROBLEM: answer["content"]["application/json"]}
        components = schema["components"]
        del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
        components["securitySchemes"] = {
            "token": {"type": "apiKey", "in": "header", "name": TOKEN_HEADER}
        }
        schema["security"] = [{"token": []}, {}]
        return schema


def create_app(settings: ServiceSettings) -> FastAPI:
    metrics = Metrics()
    collections = ServedCollections(settings, metrics)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with collections.kept_current():
            served = ", ".join(collections.names()) or "no collection yet"
            logger.info("serving %s at %s", served, settings.url)
            yield

    app = _Service(
        title="labelkin",
        summary="Suggests labels from a controlled vocabulary, and says why.",
        version=__version__,
        lifespan=lifespan,
        default_response_class=JsonResponse,
        generate_unique_id_function=lambda route: route.name,
        form_limits={"max_part_size": limits.BODY_BYTES},
        # These pages load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        # An exception's message, or a refused value, may quote a document.
        telemetry={"logs": False, "tracing": False},
    )
    app.state.context = Context(settings, collections, metrics)
    app.mount("/_static", review.PageFiles())
    for routes in (suggestions, labels, search, review, annif, status):
        app.include_router(routes.router)
    handle_errors(app)
    app.add_middleware(Guard, settings.token)
    app.add_middleware(Monitor, metrics, settings.access_log)
    return app

"""What every endpoint can reach."""

from dataclasses import dataclass

from fastapi import Request
from starlette.exceptions import HTTPException

from labelkin.service.monitoring import Metrics
from labelkin.service.served import Served, ServedCollections
from labelkin.service.settings import ServiceSettings


@dataclass(frozen=True)
class Context:
    settings: ServiceSettings
    collections: ServedCollections
    metrics: Metrics

    def for_writing(self, name: str) -> Served:
        if not self.settings.takes_feedback:
            reason = "this service saves no reviews; start it with `labelkin serve --feedback`"
            raise HTTPException(403, reason)
        return self.collections[name]


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context

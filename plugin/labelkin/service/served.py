"""The collections that a worker serves, kept current by a thread of their own."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING, Unpack

from labelkin.folder import CollectionFolder
from labelkin.labels import Completer
from labelkin.reviewing import feedback
from labelkin.service import limits
from labelkin.service.errors import log_fault, logger
from labelkin.service.gathering import Gatherer
from labelkin.service.monitoring import Metrics
from labelkin.service.settings import ServiceSettings
from labelkin.suggesting import SuggestOptions, related, suggest_many
from labelkin_indexer.document import Document
from labelkin_indexer.errors import LabelkinError, NotFoundError, NotTrainedError
from labelkin_ranker.suggestions import DocumentSuggestions, RelatedLabel

if TYPE_CHECKING:
    from labelkin_ranker.model import Model

POLL_SECONDS = 1.0
_SHORT_CHARACTERS = 10_000  # A longer text goes alone, so that it holds up no other.


class Served:
    """One collection. Requests see a new model only once `refresh` has loaded and warmed it."""

    def __init__(self, folder: CollectionFolder, metrics: Metrics) -> None:
        self.folder = folder
        self.name = folder.name
        self.ready_model: Model | None = None
        self._metrics = metrics
        self._completer: Completer | None = None
        self._gatherer: Gatherer[Document, DocumentSuggestions] = Gatherer()
        self._completing = threading.Lock()
        self._made = self._made_at()

    def model(self) -> Model:
        """With none ready, asking the folder either loads the first or says why it cannot."""
        return self.ready_model or self.folder.models.current()

    def related(self, label_id: str, limit: int) -> list[RelatedLabel]:
        """None from a model that lacks the label, or has no label vectors."""
        if self.ready_model is not None:
            with suppress(NotFoundError):
                return related(self.folder, label_id, limit=limit, model=self.ready_model)
        return []

    def completer(self) -> Completer:
        with self._completing:
            vocabulary = self.folder.vocabulary
            if self._completer is None or self._completer.vocabulary is not vocabulary:
                self._completer = Completer(vocabulary)
                self._completer.rank_by(self.frequency)
            return self._completer

    def frequency(self, label_id: str) -> int:
        return self.ready_model.frequency(label_id) if self.ready_model else 0

    def suggest(
        self, documents: Sequence[Document], **options: Unpack[SuggestOptions]
    ) -> list[DocumentSuggestions]:
        limits.check_batch(documents)
        checked = list(map(limits.check_text, documents))

        def work(batch: list[Document]) -> list[DocumentSuggestions]:
            return list(suggest_many(self.folder, batch, model=self.model(), **options))

        if len(checked) == 1 and len(checked[0].title + checked[0].text) <= _SHORT_CHARACTERS:
            found = [self._gatherer.answer(checked[0], repr(sorted(options.items())), work)]
        else:
            found = work(checked)
        self._metrics.documents.labels(self.name).inc(len(found))
        return found

    def save_review(self, document: Document) -> Document:
        stored = feedback(self.folder, limits.check_text(document))
        self._metrics.reviews.labels(self.name).inc()
        return stored

    def refresh(self) -> None:
        completer = self.completer()
        with suppress(NotTrainedError):
            if (model := self.folder.models.current()) is not self.ready_model:
                self._warm(model)
                self.ready_model = model
                completer.rank_by(self.frequency)
                self._metrics.model_loads.labels(self.name).inc()
                logger.info("%s: model %s is ready", self.name, model.id)

    @property
    def is_gone(self) -> bool:
        """Deleted, and perhaps made again under the same name."""
        return self._made_at() != self._made

    def _made_at(self) -> int | None:
        try:
            return (self.folder.path / "collection.json").stat().st_mtime_ns
        except FileNotFoundError:
            return None

    def _warm(self, model: Model) -> None:
        """Do once whatever a model leaves for its first text: imports, compiling, tables."""
        names = ". ".join(label.name for label in islice(model.vocabulary.values(), 20))
        list(suggest_many(self.folder, [Document(text=names)], model=model, limit=5, explain=True))
        model.vocabulary.resolve("")
        model.vocabulary.children("")


class ServedCollections:
    def __init__(self, settings: ServiceSettings, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._served: dict[str, Served] = {}
        self._faults: dict[str, str] = {}
        self._opening = threading.Lock()

    def names(self) -> list[str]:
        chosen = self._settings.names
        names = CollectionFolder.names(self._settings.home)
        return [name for name in names if not chosen or name in chosen]

    def __getitem__(self, name: str) -> Served:
        return self._served.get(name) or self._open(name)

    def __iter__(self) -> Iterator[Served]:
        """One collection that cannot be opened must not hide the others."""
        for name in self.names():
            with suppress(LabelkinError):
                yield self[name]

    def fault_of(self, name: str) -> str | None:
        """Why the collection's newest model could not be made ready, if it could not."""
        return self._faults.get(name)

    @contextmanager
    def kept_current(self) -> Iterator[None]:
        """Load every model now, and each new one as it appears."""
        stopped = threading.Event()

        def poll() -> None:
            while not stopped.wait(POLL_SECONDS):
                self._refresh()

        self._refresh()
        polling = threading.Thread(target=poll, name="model-poll", daemon=True)
        polling.start()
        try:
            yield
        finally:
            stopped.set()
            polling.join()
            for served in self._served.values():
                served.folder.close()

    def _open(self, name: str) -> Served:
        names = self.names()
        if name not in names:
            remedy = f"there is {', '.join(names)}" if names else "make one with `labelkin index`"
            raise NotFoundError(f"no collection named {name[:80]!r} is served; {remedy}")
        with self._opening:
            if name not in self._served:
                folder = CollectionFolder(name, self._settings.home)
                self._served[name] = Served(folder, self._metrics)
            return self._served[name]

    def _refresh(self) -> None:
        for name, served in list(self._served.items()):
            if served.is_gone:
                del self._served[name]  # Not closed: a request may still be reading from it.
        for name in self.names():
            try:
                self[name].refresh()
                self._faults.pop(name, None)
            except Exception as error:  # Whatever went wrong, the last model goes on answering.
                self._report_once(name, error)

    def _report_once(self, name: str, error: Exception) -> None:
        is_ours = isinstance(error, LabelkinError)
        fault = str(error) if is_ours else f"its model raised {type(error).__name__}; see the log"
        if self._faults.get(name) == fault:
            return
        self._faults[name] = fault
        if is_ours:
            logger.warning("%s: %s", name, error)
        else:
            log_fault(f"loading {name}", error)

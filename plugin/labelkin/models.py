"""A collection's models: which one is current, and how a new one takes its place."""

from __future__ import annotations

import shutil
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from labelkin.folder import CollectionFolder, StoredVocabulary, storage_errors
from labelkin_indexer.durable import write_atomically
from labelkin_indexer.errors import LabelkinError, NotTrainedError, StorageError
from labelkin_ranker.manifest import read_manifest

if TYPE_CHECKING:
    from labelkin_ranker.model import Model


class Models:
    """`models/current` names the model that answers. The one before it is kept too, for the
    processes that have not yet noticed the change."""

    def __init__(self, folder: CollectionFolder) -> None:
        self._folder = folder
        self._path = folder.path / "models"
        self._loading = threading.Lock()
        self._loaded: tuple[str, StoredVocabulary, Model] | None = None

    def current_id(self) -> str | None:
        try:
            model_id = (self._path / "current").read_bytes().decode(errors="replace").strip()
        except FileNotFoundError:
            return None
        return model_id

    def manifest(self) -> dict[str, Any]:
        return read_manifest(self._path / self._trained_id())

    def current(self) -> Model:
        """While one thread loads a new model, the others go on with the old one."""
        loaded = self._loaded
        if not self._loading.acquire(blocking=loaded is None):
            assert loaded is not None
            return loaded[2]
        try:
            wanted = self._trained_id(), self._folder.stored_vocabulary()
            loaded = self._loaded
            if loaded is None or loaded[0] != wanted[0] or loaded[1] is not wanted[1]:
                loaded = self._loaded = *wanted, self._load(*wanted)
            return loaded[2]
        finally:
            self._loading.release()

    def publish(self, model: Model) -> None:
        """Store the model whole, and only then switch to it. The caller holds the `train` lock."""
        from labelkin_ranker.model_files import save_model

        stored = self._folder.stored_vocabulary()
        is_prepared = model.context.labels.names.whole_vocabulary is stored.vocabulary
        previous = self.current_id()
        with storage_errors(self._path):
            try:
                save_model(model, self._path / model.id, stored.stamp if is_prepared else "")
                write_atomically(self._path / "current", f"{model.id}\n".encode())
            except BaseException:
                if self.current_id() != model.id:
                    shutil.rmtree(self._path / model.id, ignore_errors=True)
                raise
        self._keep_only({model.id, previous or model.id})

    def _keep_only(self, model_ids: set[str]) -> None:
        """Also clears what killed trainings left. What fails now is tried after the next one."""
        for path in self._path.iterdir():
            if path.is_dir() and path.name not in model_ids:
                shutil.rmtree(path, ignore_errors=True)
        with suppress(LabelkinError, OSError):
            self._folder.store.keep_label_vectors(model_ids)

    def _trained_id(self) -> str:
        model_id, name = self.current_id(), self._folder.name
        if model_id is None:
            raise NotTrainedError(f"{name!r} has no model yet; run `labelkin train {name}`")
        if not model_id.replace("-", "").isalnum():
            raise StorageError(f"{self._path / 'current'} is damaged; train again")
        return model_id

    def _load(self, model_id: str, stored: StoredVocabulary) -> Model:
        from labelkin_ranker.model_files import load_model

        folder = self._folder
        return load_model(
            self._path / model_id, folder.store, folder.analyzer, stored.vocabulary, stored.stamp
        )

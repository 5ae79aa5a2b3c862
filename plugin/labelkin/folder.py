"""A collection's folder: its settings, vocabulary, store, models and locks."""

from __future__ import annotations

import hashlib
import os
import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import orjson
import platformdirs
from filelock import FileLock, Timeout

from labelkin_indexer import analysis
from labelkin_indexer.durable import write_atomically
from labelkin_indexer.errors import BusyError, InputError, NotFoundError, StorageError
from labelkin_indexer.languages import iso_code
from labelkin_indexer.stores import Store
from labelkin_indexer.vocabulary import Vocabulary

if TYPE_CHECKING:
    from labelkin.models import Models

FORMAT_VERSION = 1

# A name is also a folder, a part of a URL and a part of a search server's index name.
_NAME = re.compile(r"(?!v1$|metrics$)(?!.*-labels-)[a-z0-9][a-z0-9_-]{0,63}")

Home = str | os.PathLike[str] | None


def home_folder(home: Home = None) -> Path:
    chosen = home or os.environ.get("LABELKIN_HOME") or platformdirs.user_data_dir("labelkin")
    return Path(chosen).expanduser().absolute()


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`collection.json`. `url` may list several nodes, with commas; it holds no credentials."""

    format: int = FORMAT_VERSION
    analysis: int = analysis.VERSION
    language: str
    url: str | None = None
    shards: int | None = None
    replicas: int | None = None
    owner: str | None = None  # Marks the indices that are this collection's, and no namesake's.


@dataclass(frozen=True)
class StoredVocabulary:
    """`vocabulary.json`. One that is not `from_files` grows with the documents' labels."""

    vocabulary: Vocabulary
    from_files: bool
    stamp: str = ""  # The file's digest, by which a model knows the vocabulary that it has seen.


class CollectionFolder:
    """Safe to share between threads. It notices a vocabulary that another process saved."""

    def __init__(self, name: str, home: Home = None) -> None:
        self.name = name
        self.path = _path(name, home)
        if not self.exists(name, home):
            known = ", ".join(self.names(home))
            remedy = f"there is {known}" if known else f"make it with `labelkin index {name} FILE`"
            raise NotFoundError(f"no collection is named {name!r}; {remedy}")
        self.settings = _read_settings(self.path / "collection.json")
        self.analyzer = analysis.analyzer_for(self.settings.language)
        self._opening = threading.RLock()
        self._store: Store | None = None
        self._models: Models | None = None
        self._vocabulary: tuple[object, StoredVocabulary] | None = None

    @classmethod
    def create(cls, name: str, settings: Settings, home: Home = None) -> Self:
        path = _path(name, home)
        if path.exists():
            raise InputError(f"{path} exists already; choose another name, or delete it first")
        analyzer = analysis.analyzer_for(settings.language)
        if settings.url is not None:
            settings = replace(settings, owner=secrets.token_hex(8))
        record = asdict(settings) | {"language": iso_code(analyzer.language)}
        with storage_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if settings.url is not None:
                from labelkin_indexer.stores.cluster import ClusterStore

                ClusterStore.create(
                    name,
                    settings.url,
                    analyzer,
                    shards=settings.shards,
                    replicas=settings.replicas,
                    owner=settings.owner,
                ).close()
            elif settings.shards is not None or settings.replicas is not None:
                raise InputError("shards and replicas are for a cluster; give its --url too")
            draft = Path(tempfile.mkdtemp(prefix=f".{name}.", dir=path.parent))
            draft.chmod(path.parent.stat().st_mode & 0o777)
            write_atomically(draft / "collection.json", orjson.dumps(record))
            draft.rename(path)
        return cls(name, home)

    @staticmethod
    def exists(name: str, home: Home = None) -> bool:
        return bool(_NAME.fullmatch(name)) and (_path(name, home) / "collection.json").is_file()

    @staticmethod
    def names(home: Home = None) -> list[str]:
        folders = (path.parent.name for path in home_folder(home).glob("*/collection.json"))
        return sorted(filter(_NAME.fullmatch, folders))

    @property
    def store(self) -> Store:
        with self._opening:
            if self._store is None:
                self._store = self._open_store()
            return self._store

    @property
    def models(self) -> Models:
        from labelkin.models import Models

        with self._opening:
            if self._models is None:
                self._models = Models(self)
            return self._models

    @property
    def vocabulary(self) -> Vocabulary:
        return self.stored_vocabulary().vocabulary

    def stored_vocabulary(self) -> StoredVocabulary:
        path = self.path / "vocabulary.json"
        with self._opening:
            status = path.stat() if path.exists() else None
            stamp = status and (status.st_ino, status.st_mtime_ns, status.st_size)
            if self._vocabulary is None or self._vocabulary[0] != stamp:
                empty = StoredVocabulary(Vocabulary(), from_files=False)
                self._vocabulary = stamp, _read_vocabulary(path) if status else empty
            return self._vocabulary[1]

    def save_vocabulary(self, stored: StoredVocabulary) -> None:
        """The caller holds the `index` lock."""
        record = {"from_files": stored.from_files} | stored.vocabulary.to_json()
        with storage_errors(self.path):
            write_atomically(self.path / "vocabulary.json", orjson.dumps(record))

    @contextmanager
    def lock(self, work: Literal["index", "train"], wait: float = 0) -> Iterator[None]:
        """One `index` and one `train` may run at a time. A killed holder's lock frees itself."""
        lock = FileLock(self.path / f"{work}.lock")
        with storage_errors(self.path):
            try:
                lock.acquire(timeout=wait)
            except Timeout as error:
                raise BusyError(
                    f"another process is running `{work}` on {self.name!r}; wait for it to end"
                ) from error
        try:
            yield
        finally:
            lock.release()

    def remove(self) -> None:
        with self.lock("index"), self.lock("train"), storage_errors(self.path):
            if self.settings.url is not None:
                self.store.destroy()
            self.close()
            # Renamed first, so that a kill leaves no half of a collection under its name.
            removed = Path(tempfile.mkdtemp(prefix=f".{self.name}.", dir=self.path.parent))
            self.path.rename(removed / self.name)
        shutil.rmtree(removed)

    def close(self) -> None:
        with self._opening:
            if self._store is not None:
                self._store.close()
            self._store = self._models = None

    def _open_store(self) -> Store:
        settings = self.settings
        if settings.url is None:
            from labelkin_indexer.stores.embedded import EmbeddedStore

            return EmbeddedStore(self.path, self.analyzer)
        from labelkin_indexer.stores.cluster import ClusterStore

        return ClusterStore(
            self.name,
            settings.url,
            self.analyzer,
            shards=settings.shards,
            replicas=settings.replicas,
            owner=settings.owner,
        )


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"cannot write to {path}: {error.strerror or error}; "
            "check the disk's free space and the folder's permissions"
        ) from error


def _path(name: str, home: Home) -> Path:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a collection; use up to 64 lower-case letters, digits, - and _, "
            "but not `v1`, `metrics` or `-labels-`"
        )
    return home_folder(home) / name


@contextmanager
def _stored_json(path: Path, remedy: str) -> Iterator[tuple[Any, bytes]]:
    try:
        content = path.read_bytes()
        yield orjson.loads(content), content
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StorageError(f"{path} is unreadable or damaged; {remedy}") from error


def _read_settings(path: Path) -> Settings:
    with _stored_json(path, "restore it from a backup, or remove its folder") as (record, _):
        if record["format"] > FORMAT_VERSION or record["analysis"] > analysis.VERSION:
            raise StorageError(
                f"{path.parent} was written by a newer labelkin, in format {record['format']}; "
                f"this one reads up to format {FORMAT_VERSION}: upgrade labelkin"
            )
        return Settings(**record)


def _read_vocabulary(path: Path) -> StoredVocabulary:
    with _stored_json(path, "remove it, and index again with the same --vocabulary") as (
        record,
        content,
    ):
        stamp = hashlib.sha1(content, usedforsecurity=False).hexdigest()
        return StoredVocabulary(Vocabulary.from_json(record), record["from_files"], stamp)

"""`info`. It reads the manifest alone, and so loads no model."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from labelkin.folder import CollectionFolder


@dataclass(frozen=True, kw_only=True)
class Quality:
    """Over held-out `documents`: MAP over the best 25, and micro measures at the cutoff."""

    documents: int
    map: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """It was trained on `documents` labelled texts, of which `sampled` were held in memory, on
    `history` label sets without text, and on `labels` labels."""

    id: str
    trained_at: str
    preset: str
    seed: int
    sources: tuple[str, ...]
    documents: int
    sampled: int
    history: int
    labels: int
    code_depth: int | None
    threshold: float | None
    held_out: Quality

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class CollectionInfo:
    """`url` is None for the embedded store, and `model` before the first training."""

    name: str
    folder: str
    language: str
    url: str | None
    documents: int
    labels: int
    system: str | None
    model: ModelInfo | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def info(folder: CollectionFolder) -> CollectionInfo:
    return CollectionInfo(
        name=folder.name,
        folder=str(folder.path),
        language=folder.settings.language,
        url=folder.settings.url,
        documents=folder.store.count(),
        labels=len(folder.vocabulary),
        system=folder.vocabulary.system,
        model=model_info(folder.models.manifest()) if folder.models.current_id() else None,
    )


def model_info(manifest: Mapping[str, Any]) -> ModelInfo:
    summary = manifest["summary"]
    return ModelInfo(
        id=manifest["id"],
        trained_at=manifest["trained_at"],
        preset=manifest["preset_name"],
        seed=summary["seed"],
        sources=tuple(manifest["preset"]["sources"]),
        documents=summary["documents"],
        sampled=summary["sampled"],
        history=summary["history"],
        labels=summary["labels"],
        code_depth=manifest["code_depth"],
        threshold=summary["threshold"],
        held_out=Quality(**summary["held_out"]),
    )

"""A model's folder: `manifest.json`, and one `.npy` file an array. See docs/storage.md."""

import os
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.durable import checksum, sync_folder
from labelkin_indexer.errors import LabelkinError, StorageError
from labelkin_indexer.stores import LabelVectors, Store
from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Context
from labelkin_ranker.evidence import LABEL_VECTORS
from labelkin_ranker.held_out import HeldOut
from labelkin_ranker.labels import LabelNames, LabelSpace
from labelkin_ranker.lexicon import Lexicon
from labelkin_ranker.manifest import read_manifest, write_manifest
from labelkin_ranker.model import Model
from labelkin_ranker.presets import Preset

_PLAIN_PARTS = ("first_pass", "learner", "cutoff", "familiarity", "specialists")


def save_model(model: Model, folder: Path, vocabulary_stamp: str) -> None:
    """Write the folder, and put the label vectors in the store. The manifest comes last."""
    labels = model.context.labels
    parts: dict[str, Arrays] = {
        **{f"prepared.{name}": arrays for name, arrays in model.prepared.items()},
        **{f"fitted.{name}": arrays for name, arrays in model.fitted.items()},
        **{name: getattr(model, name) for name in _PLAIN_PARTS},
        "lexicon": model.context.lexicon.arrays,
        "held_out": model.held_out.arrays,
        "labels": {"frequencies": model.frequencies},
    }
    folder.mkdir(parents=True)
    files, vectors = {}, None
    for part, arrays in parts.items():
        for name, array in arrays.items():
            if name == LABEL_VECTORS and vectors is None:
                vectors = {"part": part, "dimension": array.shape[1]}
                _put_vectors(model, array)
            else:
                path = folder / f"{part}.{name}.npy"
                files[path.name] = {"part": part, "name": name, "crc32": _write(path, array)}
    write_manifest(
        folder,
        {
            "id": model.id,
            "trained_at": model.trained_at.isoformat(),
            "preset_name": model.preset.name,
            "preset": model.preset.to_json(),
            "summary": model.summary,
            "features": list(model.features),
            "code_depth": labels.names.code_depth,
            "only_trained": labels.only_trained,
            "vocabulary": vocabulary_stamp,
            "label_vectors": vectors,
            "files": files,
            "labels": labels.ids[: labels.trained],
        },
    )
    sync_folder(folder.parent)


def load_model(
    folder: Path, store: Store, analyzer: Analyzer, vocabulary: Vocabulary, vocabulary_stamp: str
) -> Model:
    manifest = read_manifest(folder)
    parts: dict[str, dict[str, Array]] = defaultdict(dict)
    for file, entry in manifest["files"].items():
        parts[entry["part"]][entry["name"]] = _read(folder / file, entry["crc32"])
    preset = Preset.from_json(manifest["preset_name"], manifest["preset"])
    names = LabelNames(vocabulary, manifest["code_depth"])
    labels = LabelSpace(names, manifest["labels"], only_trained=manifest["only_trained"])
    if vectors := manifest["label_vectors"]:
        parts[vectors["part"]][LABEL_VECTORS] = _get_vectors(store, manifest, labels)
    is_prepared = manifest["vocabulary"] == vocabulary_stamp
    return Model(
        id=manifest["id"],
        trained_at=datetime.fromisoformat(manifest["trained_at"]),
        preset=preset,
        context=Context(store, analyzer, labels, Lexicon(parts["lexicon"])),
        features=tuple(manifest["features"]),
        prepared={
            name: parts[f"prepared.{name}"] if is_prepared else source.prepare(labels, analyzer)
            for name, source in preset.sources.items()
        },
        fitted={name: parts[f"fitted.{name}"] for name in preset.sources},
        frequencies=parts["labels"]["frequencies"],
        held_out=HeldOut(parts["held_out"]),
        summary=manifest["summary"],
        first_pass=parts["first_pass"],
        learner=parts["learner"],
        cutoff=parts["cutoff"],
        familiarity=parts["familiarity"],
        specialists=parts["specialists"],
    )


def _write(path: Path, array: Array) -> str:
    if array.dtype.hasobject:
        raise LabelkinError(f"{path.stem} holds Python objects; a source may store only numbers")
    with path.open("wb") as file:
        np.save(file, np.ascontiguousarray(array), allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())
    return checksum(path)


def _read(path: Path, crc32: str) -> Array:
    if not path.is_file() or checksum(path) != crc32:
        raise StorageError(f"the model file {path} is missing or damaged; train again")
    # Copy-on-write pages are shared between processes like read-only ones, and to numba such an
    # array has the same type as in training, so nothing is compiled twice.
    return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))


def _put_vectors(model: Model, vectors: Array) -> None:
    rows = np.flatnonzero(vectors.any(axis=1))
    ids = [model.context.labels.ids[row] for row in rows]
    model.context.store.put_label_vectors(model.id, LabelVectors(ids, vectors[rows]))


def _get_vectors(store: Store, manifest: Mapping[str, Any], labels: LabelSpace) -> Array:
    stored = store.label_vectors(manifest["id"])
    vectors = np.zeros((labels.row_count, manifest["label_vectors"]["dimension"]), np.float32)
    vectors[[labels.numbers[label_id] for label_id in stored.ids]] = stored.vectors
    return vectors

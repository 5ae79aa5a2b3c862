"""The embedded store's label vectors: a memory-mapped array and a list of ids for each model."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import orjson

from labelkin_indexer.durable import checksum, replacing, write_atomically
from labelkin_indexer.errors import StorageError
from labelkin_indexer.stores import LabelVectors


class VectorFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._latest: tuple[str, LabelVectors] | None = None

    def put(self, model_id: str, vectors: LabelVectors) -> None:
        self._folder.mkdir(exist_ok=True)
        array = self._folder / f"{model_id}.npy"
        with replacing(array) as file:
            np.save(file, vectors.vectors)
        listing = {"ids": list(vectors.ids), "checksum": checksum(array)}
        write_atomically(self._folder / f"{model_id}.json", orjson.dumps(listing))

    def get(self, model_id: str) -> LabelVectors:
        latest = self._latest
        if latest is None or latest[0] != model_id:
            latest = self._latest = model_id, self._read(model_id)
        return latest[1]

    def keep(self, model_ids: Collection[str]) -> None:
        for path in self._folder.glob("*"):
            if path.stem not in model_ids:
                path.unlink(missing_ok=True)

    def _read(self, model_id: str) -> LabelVectors:
        array = self._folder / f"{model_id}.npy"
        damaged = StorageError(f"the label vectors in {array} are missing or damaged; train again")
        try:
            listing = orjson.loads(array.with_suffix(".json").read_bytes())
            if listing["checksum"] != checksum(array):
                raise damaged
            return LabelVectors(listing["ids"], np.asarray(np.load(array, mmap_mode="r")))
        except (OSError, ValueError, KeyError) as error:
            raise damaged from error

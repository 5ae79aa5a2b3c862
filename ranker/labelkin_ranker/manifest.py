"""A model's manifest, which can be read without loading the model."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from labelkin_indexer.durable import write_atomically
from labelkin_indexer.errors import StorageError

FORMAT_VERSION = 1


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    content = {"format": FORMAT_VERSION, **manifest}
    signed = {"crc32": _checksum(content), **content}
    write_atomically(folder / "manifest.json", orjson.dumps(signed, option=orjson.OPT_INDENT_2))


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    damaged = StorageError(f"the model file {path} is missing or damaged; train again")
    try:
        manifest: dict[str, Any] = orjson.loads(path.read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise StorageError(
                f"the model in {folder} was written by a newer labelkin, in format "
                f"{manifest['format']}; upgrade labelkin, or train again"
            )
        if manifest.pop("crc32") != _checksum(manifest):
            raise damaged
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged from error
    return manifest


def _checksum(content: Mapping[str, Any]) -> str:
    # The standard library's spelling of JSON stays the same from release to release.
    return f"{zlib.crc32(json.dumps(content).encode()):08x}"

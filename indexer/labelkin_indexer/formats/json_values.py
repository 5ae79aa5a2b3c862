"""JSON values from a file, one at a time, within the limits."""

from collections.abc import Iterator
from typing import Any

import orjson

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import limits
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.records import Rejected


def object_lines(file: InputFile) -> Iterator[dict[str, Any] | Rejected]:
    """The object on each line. `file.original` is the line."""
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        file.position, file.original = f"line {number}", line
        try:
            yield parse_object(line)
        except InputError as error:
            yield file.rejected(error, line.rstrip("\r\n"))


def parse_object(text: str) -> dict[str, Any]:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "depth limit" in error.msg or "recursion" in error.msg:
            raise limits.nested_too_deeply() from error
        raise InputError(f"not valid JSON at column {error.colno}: {error.msg}") from error
    if not isinstance(value, dict):
        raise InputError('a record must be a JSON object, such as {"id": "1", "text": "…"}')
    if text.count("[") + text.count("{") > limits.MAX_NESTING:
        _check_nesting(value)
    return value


def _check_nesting(value: object) -> None:
    level = [value]
    for _ in range(limits.MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]  # type: ignore[attr-defined]
        if not level:
            return
    raise limits.nested_too_deeply()

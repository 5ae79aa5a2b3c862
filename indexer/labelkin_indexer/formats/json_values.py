"""JSON values from a file, one at a time, within the limits."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import orjson

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats import limits
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.records import Rejected

_NOT_AN_OBJECT = 'a record must be a JSON object, such as {"id": "1", "text": "…"}'
_BLOCK_CHARACTERS = 1 << 18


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
    containers = text.count("[") + text.count("{")
    if containers + text.count(",") > limits.MAX_RECORD_PARTS:
        raise limits.record_too_large()
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "depth limit" in error.msg or "recursion" in error.msg:
            raise limits.nested_too_deeply() from error
        raise InputError(f"not valid JSON at column {error.colno}: {error.msg}") from error
    if not isinstance(value, dict):
        raise InputError(_NOT_AN_OBJECT)
    if containers > limits.MAX_NESTING:
        _check_nesting(value)
    return value


def _check_nesting(value: object) -> None:
    level: list[Any] = [value]
    for _ in range(limits.MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
        if not level:
            return
    raise limits.nested_too_deeply()


def listed_objects(file: InputFile, keys: Collection[str]) -> Iterator[dict[str, Any] | Rejected]:
    """The objects of a JSON array, or of an array under one of `keys`; else the file's object.

    The file may be far larger than memory, and may hold several such values.
    """
    import ijson

    text = _Utf8(file)
    events = ijson.basic_parse(text, multiple_values=True, use_float=True)
    try:
        file.position = "record 1"
        for number, value in enumerate(_records(events, keys), 1):
            text.unparsed = 0
            yield value if isinstance(value, dict) else file.rejected(_NOT_AN_OBJECT, repr(value))
            file.position = f"record {number + 1}"
    except (ijson.JSONError, UnicodeError) as error:
        said = (
            error.args[0].decode(errors="replace") if type(error.args[0]) is bytes else str(error)
        )
        reason = said.partition("\n")[0].strip(" .")
        raise InputError(f"the JSON is malformed or cut short ({reason})") from error


_Events = Iterator[tuple[str, Any]]


def _records(events: _Events, keys: Collection[str]) -> Iterator[object]:
    for event, value in events:
        if event == "start_array":
            yield from _items(events)
        elif event != "start_map":
            yield value
        else:
            whole, has_list = {}, False
            for event, key in events:
                if event == "end_map":
                    break
                first = next(events)
                if key in keys and first[0] == "start_array":
                    has_list = True
                    yield from _items(events)
                else:
                    whole[key] = _value(first, events)
            if not has_list:
                yield whole


def _items(events: _Events) -> Iterator[object]:
    for first in events:
        if first[0] == "end_array":
            return
        yield _value(first, events)


def _value(first: tuple[str, Any], events: _Events) -> object:
    from ijson import ObjectBuilder

    builder, depth = ObjectBuilder(), 0
    event, value = first
    for _ in range(limits.MAX_RECORD_PARTS):
        builder.event(event, value)
        depth += event.startswith("start") - event.startswith("end")
        if depth == 0:
            return builder.value
        if depth >= limits.MAX_NESTING:
            raise limits.nested_too_deeply()
        event, value = next(events)
    raise limits.record_too_large()


class _Utf8:
    """The file's text as the UTF-8 that ijson takes. `unparsed` counts since the last record."""

    def __init__(self, file: InputFile) -> None:
        self._blocks = file.blocks(_BLOCK_CHARACTERS)
        self._is_at_start = True
        self.unparsed = 0

    def read(self, size: int) -> bytes:
        block = next(self._blocks, "") if size else ""
        if block and self._is_at_start:
            # BioASQ's early training sets open with {'articles'=[, which is not JSON.
            block = re.sub(r"""^\s*\{\s*['"](\w+)['"]\s*[=:]""", r'{"\1":', block)
            self._is_at_start = False
        self.unparsed += len(block)
        if self.unparsed > limits.MAX_RECORD_BYTES:
            raise limits.record_too_large()
        return block.encode(errors="replace")

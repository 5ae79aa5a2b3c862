"""The cells of an Excel workbook, as text."""

import shutil
import tempfile
import warnings
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

from labelkin_indexer.errors import InputError, LabelkinError
from labelkin_indexer.formats import limits
from labelkin_indexer.formats.files import InputFile


def is_workbook(file: InputFile) -> bool:
    has_parts = b"[Content_Types].xml" in file.head or b"xl/" in file.head
    return file.head.startswith(b"PK\x03\x04") and (has_parts or file.suffix == ".xlsx")


def sheets(file: InputFile) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows. A formula gives the value that was saved with it."""
    import openpyxl

    # A zip archive is read from its end, which a pipe does not allow.
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    weakref.finalize(file, copy.close)
    shutil.copyfileobj(file.stream, copy)
    with _damage():
        size = copy.tell()
        expanded = sum(part.file_size for part in zipfile.ZipFile(copy).infolist())
        if expanded > max(limits.FREE_EXPANSION_BYTES, limits.MAX_EXPANSION * size):
            raise limits.expands_too_much()
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = openpyxl.load_workbook(copy, read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs state a wrong size.
            yield sheet.title, _rows(sheet)


def _rows(sheet: Any) -> Iterator[list[str]]:
    with _damage():
        for values in sheet.iter_rows(values_only=True):
            cells = [_text(value) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            yield cells


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # Excel saves a carriage return within a cell in this form.
    return "" if value is None else str(value).replace("_x000D_", "\r")


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except LabelkinError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part makes it hit.
        raise InputError(f"not a readable .xlsx workbook ({error}); save it again") from error

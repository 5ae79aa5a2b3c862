"""What a user can say about how to read files."""

import io
from dataclasses import dataclass

from labelkin_indexer import icd
from labelkin_indexer.errors import InputError


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    """One field for each flag. None leaves the matter to the file."""

    input_format: str | None = None
    encoding: str | None = None
    id_field: str | None = None
    title_field: str | None = None
    text_field: str | None = None
    labels_field: str | None = None
    group_field: str | None = None
    encounter_field: str | None = None
    code_system: str | None = None

    def __post_init__(self) -> None:
        if self.code_system not in (None, *icd.SYSTEMS):
            raise InputError(f"{self.code_system!r} is no code system; use icd9cm or icd10cm")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(
                f"{self.encoding!r} is no text encoding; try utf-8, cp1252, latin-1 or utf-16"
            ) from error

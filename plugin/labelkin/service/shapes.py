"""The JSON that several endpoints take and give. Answers are described here, not built here."""

from typing import Annotated, Any, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from labelkin.service import limits
from labelkin.suggesting import SuggestOptions
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_ranker.suggestions import Evidence

# JSON Schema counts 5.0 as an integer, and some languages cannot write it otherwise.
Whole = Annotated[
    int,
    BeforeValidator(
        lambda value: int(value) if type(value) is float and value.is_integer() else value
    ),
]
_SELECTOR = "Label ids or names; `LABEL+` for a subtree; or tree numbers, such as `C04`."


class Options(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    limit: Annotated[Whole, Field(ge=1, le=limits.LABELS)] | None = Field(
        None, description="The best this many, selected or not. Without it: the selected labels."
    )
    threshold: Annotated[float, Field(ge=0, le=1)] | None = Field(
        None, description="The least score, in place of the model's own cutoff."
    )
    include: str | list[str] = Field([], description=f"Only these. {_SELECTOR}")
    exclude: str | list[str] = Field([], description=f"Never these. {_SELECTOR}")
    billable_only: bool = Field(False, description="Only labels that may be assigned.")
    prefer_specific: bool = Field(False, description="No label beside a narrower one.")

    def options(self) -> SuggestOptions:
        given = {name: getattr(self, name) for name in self.model_fields_set & _OPTIONS}
        listed = {name: [value] if type(value) is str else value for name, value in given.items()}
        return cast(SuggestOptions, listed)


_OPTIONS = frozenset(Options.model_fields)


class Text(BaseModel):
    """A document, as in JSON Lines."""

    model_config = ConfigDict(strict=True)

    id: str | Whole | None = Field(None, description="A document is never its own neighbour.")
    title: str | None = None
    text: str | None = None
    abstract: str | None = Field(None, description="Another name for `text`.")
    journal: str | None = None
    year: Annotated[Whole, Field(ge=0, le=9999)] | None = None
    group: str | None = None
    notes: list[dict[str, Any]] | None = Field(None, description="Each `name`, `start`, `end`.")

    def record(self) -> dict[str, Any]:
        if self.text and self.abstract:
            raise InputError("'abstract' is another name for 'text'; give only one of them")
        return {
            name: getattr(self, name) for name in ("title", "journal", "year", "group", "notes")
        } | {
            "id": "" if self.id is None else str(self.id),
            "text": self.text or self.abstract,
        }

    def document(self) -> Document:
        return Document.from_json(self.record())


class SuggestedLabel(BaseModel):
    id: str
    name: str
    score: float = Field(ge=0, le=1, description="The probability that the label belongs.")
    selected: bool = Field(description="Whether the cutoff assigns it.")
    conflicts: list[str] = Field([], description="Selected labels that it may not stand beside.")
    evidence: Evidence | None = None

"""How ICD codes are written."""

import re

ICD9 = "icd9cm"
ICD10 = "icd10cm"
SYSTEMS = (ICD9, ICD10)

# Each shape is the category, then what follows the dot.
_SHAPES = {
    ICD9: re.compile(r"(E\d{3}|V\d\d|\d{3})\.?(\d{0,2})"),
    ICD10: re.compile(r"([A-Z][0-9A][0-9A-Z])\.?([0-9A-Z]{0,4})"),
}


def dotted(code: str, system: str) -> str | None:
    """The code as its publisher writes it (`e119 ` is E11.9), or None if it is not of `system`."""
    code = code.strip().upper()
    if len(code) > 5 and code[:4].isdigit():  # A data frame saves 4019 as 4019.0.
        code = code.removesuffix(".0")
    shape = _SHAPES[system].fullmatch(code)
    return ".".join(filter(None, shape.groups())) if shape else None


def truncated(code: str, depth: int) -> str:
    """The first `depth` characters, not counting the dot, and never less than the category."""
    category, _, detail = code.partition(".")
    return ".".join(filter(None, (category, detail[: max(0, depth - len(category))])))


def broader(code: str) -> list[str]:
    """The shorter codes that `code` refines, nearest first: S02.0X, S02.0 and S02 for S02.0XX."""
    category, _, detail = code.partition(".")
    return [truncated(code, len(category) + kept) for kept in reversed(range(len(detail)))]

"""The checks that a part's settings need beyond their types."""

from labelkin_indexer.errors import InputError


def require_counts(part: object, *names: str) -> None:
    for name in names:
        if (value := getattr(part, name)) < 1:
            raise InputError(f"{name} must be a whole number from 1, not {value}")


def require_shares(part: object, *names: str) -> None:
    for name in names:
        if not 0 <= (value := getattr(part, name)) <= 1:
            raise InputError(f"{name} must be from 0 to 1, not {value}")


def require_positive(part: object, *names: str) -> None:
    for name in names:
        if (value := getattr(part, name)) <= 0:
            raise InputError(f"{name} must be greater than 0, not {value}")

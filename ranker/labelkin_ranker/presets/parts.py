"""Builds a source, learner or cutoff from a table of settings, and checks each one's type."""

import pkgutil
from collections.abc import Mapping
from dataclasses import fields
from importlib import import_module
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from labelkin_indexer.errors import InputError

T = TypeVar("T")


def configured(kind: type[T], settings: Mapping[str, Any], where: str) -> T:
    hints = get_type_hints(kind)
    known = [each.name for each in fields(kind)]  # type: ignore[arg-type]
    for name, value in settings.items():
        if name not in known:
            remedy = f"it has {', '.join(known)}" if known else "it has none"
            raise InputError(f"{where} has no setting {name!r}; {remedy}")
        if not _fits(value, hints[name]):
            raise InputError(f"{where}.{name} must be {_described(hints[name])}, not {value!r}")
    return kind(**{k: tuple(v) if isinstance(v, list) else v for k, v in settings.items()})


def part_named(package: str, table: Mapping[str, Any], where: str) -> Any:
    """The class `BoostedTrees` of the module `boosted_trees`, say, with the table's settings."""
    settings = dict(table)
    name = settings.pop("name", None)
    modules = [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]
    if name in modules and (kind := _class_in(package, name)):
        return configured(kind, settings, where)
    known = [each for each in modules if hasattr(_class_in(package, each), "fit")]
    raise InputError(f"{where}.name must be one of {', '.join(known)}, not {name!r}")


def name_of(part: object) -> str:
    return type(part).__module__.rpartition(".")[2]


def _class_in(package: str, module: str) -> Any:
    kind = getattr(import_module(f"{package}.{module}"), module.title().replace("_", ""), None)
    return kind if hasattr(kind, "fit") else None


def _fits(value: object, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return value in arguments
    if origin is UnionType:
        return any(_fits(value, each) for each in arguments)
    if origin is tuple:
        return isinstance(value, list | tuple) and all(_fits(v, arguments[0]) for v in value)
    if hint in (int, float):
        return isinstance(value, int | hint) and not isinstance(value, bool) and value >= 0
    return hint not in (str, bool, NoneType) or isinstance(value, hint)


def _described(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return "one of " + ", ".join(map(str, arguments))
    if origin is UnionType:
        return _described(arguments[0])
    words = {int: "a whole number from 0", float: "a number from 0", bool: "true or false"}
    return "a list" if origin is tuple else words.get(hint, "a string")

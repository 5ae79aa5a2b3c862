"""Presets: named, typed choices of sources, learner and cutoff. Each is a TOML file here."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Self

from labelkin_indexer.errors import InputError
from labelkin_ranker.cutoffs import Cutoff
from labelkin_ranker.evidence import EvidenceSource, source_named
from labelkin_ranker.learners import Learner
from labelkin_ranker.limits import require_counts, require_shares
from labelkin_ranker.presets.parts import configured, name_of, part_named
from labelkin_ranker.sampling import Sampling

_FOLDER = Path(__file__).parent
_PARTS = {"first_pass": "learners", "learner": "learners", "cutoff": "cutoffs"}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings that belong to no one part.

    The learner sees the features that match a pattern of `features` and none of `without`.
    The first pass trains on a `negative_share` of the false candidates, and at most `survivors`
    candidates pass it. The learner also trains on a `title_share` of
    the documents cut to their titles, and sees a `bare_share` without journal and year.
    A text with under this `off_topic_share` of the usual familiarity gets no label selected.
    """

    features: tuple[str, ...] = ("*",)
    without: tuple[str, ...] = ()
    survivors: int = 128
    negative_share: float = 0.15
    title_share: float = 0.15
    bare_share: float = 0.4
    off_topic_share: float = 0.33

    def __post_init__(self) -> None:
        require_counts(self, "survivors")
        require_shares(self, "negative_share", "title_share", "bare_share", "off_topic_share")

    def uses(self, feature: str) -> bool:
        return _matches(feature, self.features) and not _matches(feature, self.without)


@cache
def _matches(feature: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(feature, pattern) for pattern in patterns)


@dataclass(frozen=True, kw_only=True)
class Preset:
    """`groups` gives names to lists of features, for ablation."""

    name: str
    sources: Mapping[str, EvidenceSource]
    first_pass: Learner | None
    learner: Learner
    cutoff: Cutoff
    options: Options = field(default_factory=Options)
    sampling: Sampling = field(default_factory=Sampling)
    groups: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_json(cls, name: str, record: Mapping[str, Any]) -> Self:
        sections = ("sources", *_PARTS, "options", "sampling", "groups")
        for section, table in record.items():
            if section not in sections or not isinstance(table, Mapping):
                raise InputError(f"a preset has the tables {', '.join(sections)}, not {section!r}")
        if not all(record.get(section) for section in ("sources", "learner", "cutoff")):
            raise InputError("a preset needs a learner, a cutoff and at least one source")
        sources = {}
        for source, settings in record["sources"].items():
            if not isinstance(settings, Mapping):
                raise InputError(f"sources.{source} must be a table, or false to leave it out")
            sources[source] = configured(source_named(source), settings, f"sources.{source}")
        parts = {
            part: part_named(f"labelkin_ranker.{package}", record[part], part)
            for part, package in _PARTS.items()
            if part in record
        }
        return cls(
            name=name,
            sources=sources,
            first_pass=parts.get("first_pass"),
            learner=parts["learner"],
            cutoff=parts["cutoff"],
            options=configured(Options, record.get("options", {}), "options"),
            sampling=configured(Sampling, record.get("sampling", {}), "sampling"),
            groups=record.get("groups", {}),
        )

    def to_json(self) -> dict[str, Any]:
        """Every setting, so that a model does not change when a default does."""
        parts = {section: getattr(self, section) for section in _PARTS}
        return {
            "sources": {name: _settings(source) for name, source in self.sources.items()},
            **{
                key: {"name": name_of(part)} | _settings(part)
                for key, part in parts.items()
                if part
            },
            "options": asdict(self.options),
            "sampling": asdict(self.sampling),
            "groups": dict(self.groups),
        }

    def overridden(self, changes: Mapping[str, Any]) -> Self:
        """With these settings, nested as in a TOML file. `false` in place of a table removes it."""
        return self.from_json(self.name, _merged(self.to_json(), changes))


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_preset(name_or_file: str | os.PathLike[str]) -> Preset:
    """A built-in preset, or a TOML file that changes the one that it `extends`."""
    if name_or_file in preset_names():
        return Preset.from_json(str(name_or_file), _read(_FOLDER / f"{name_or_file}.toml"))
    path = Path(name_or_file)
    if not path.is_file():
        known = ", ".join(preset_names())
        raise InputError(f"no preset or file is named {str(path)!r}; give a TOML file, or {known}")
    changes = _read(path)
    base = changes.pop("extends", "default")
    try:
        if base not in preset_names():
            raise InputError(f"`extends` must be one of {', '.join(preset_names())}, not {base!r}")
        return Preset.from_json(path.name, _merged(load_preset(base).to_json(), changes))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error


def _settings(part: Any) -> dict[str, Any]:
    return asdict(part)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, change in changes.items():
        old = base.get(key)
        if change is False and not isinstance(old, bool):
            merged.pop(key, None)
        elif isinstance(change, Mapping) and isinstance(old, Mapping):
            # Another learner or cutoff shares no settings with the old one.
            is_same_part = change.get("name", old.get("name")) == old.get("name")
            merged[key] = _merged(old, change) if is_same_part else change
        else:
            merged[key] = change
    return merged

"""The codes that an Excludes1 note cites, such as `(A04.0-A04.4)` or `(E08-E13 with .44)`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from labelkin_indexer.vocabulary import Label

_CODE = r"\b[A-Z][0-9A][0-9A-Z](?:\.[0-9A-Z]{1,4})?(?![0-9A-Za-z])"
_CITATION = re.compile(rf"({_CODE})(?:\.?-?\s?-\s?({_CODE}))?")
_PLACES = {
    "4th": 3,
    "fourth": 3,
    "5th": 4,
    "fifth": 4,
    "6th": 5,
    "sixth": 5,
    "7th": 6,
    "seventh": 6,
}


class CodeOrder:
    """The tabular list's own order, in which C7A follows C75, settles what a range holds."""

    def __init__(self, labels: Sequence[Label]) -> None:
        """`labels` has each label right before its descendants."""
        self._ids = [label.id for label in labels]
        self._place = {label_id: place for place, label_id in enumerate(self._ids)}
        self._end = list(range(1, len(labels) + 1))
        for place in reversed(range(len(labels))):
            for parent in labels[place].parents:
                above = self._place[parent]
                self._end[above] = max(self._end[above], self._end[place])

    def cited(self, notes: Iterable[str]) -> tuple[str, ...]:
        """The fewest labels that, with their descendants, are what the notes cite."""
        found: list[str] = []
        for brackets in (each for note in notes for each in re.findall(r"\(([^()]*)\)", note)):
            codes, has_condition, condition = brackets.partition("with")
            pattern = _condition(condition) if has_condition else re.compile("")
            for first, last in _CITATION.findall(codes) if pattern else ():
                found += self._within(first, last or first, pattern)
        return tuple(dict.fromkeys(found))

    def _within(self, first: str, last: str, pattern: re.Pattern[str] | None) -> Iterator[str]:
        place, stop = self._span(first, last)
        while place < stop:
            label_id = self._ids[place]
            is_cited = pattern and "-" not in label_id and pattern.match(label_id.replace(".", ""))
            if is_cited and self._end[place] <= stop:
                yield label_id
                place = self._end[place]
            else:
                place += 1

    def _span(self, first: str, last: str) -> tuple[int, int]:
        if first in self._place and last in self._place:
            return self._place[first], self._end[self._place[last]]
        # A range may start or end at a code that is not in use.
        inside = [
            place
            for place, code in enumerate(self._ids)
            if first <= code and code[: len(last)] <= last and "-" not in code
        ]
        return (inside[0], inside[-1] + 1) if inside else (0, 0)


def _condition(text: str) -> re.Pattern[str] | None:
    """What codes, less their dot, start with. None if unclear: better no flag than a false one."""
    if details := re.fullmatch(r"[\s,-]*(?:\.\d+[\s,-]*)+", text):
        return re.compile(f"...(?:{'|'.join(re.findall(r'[0-9]+', details[0]))})")
    if final := re.search(r"final characters -(\d\d)", text):
        return re.compile(f"....{final[1]}")
    placed = re.fullmatch(r"\s*(\w+)(?: to \w+)?[ -]characters? ([0-9A-Z]+)\s*", text)
    if placed and placed[1] in _PLACES:
        return re.compile("." * _PLACES[placed[1]] + placed[2])
    return None

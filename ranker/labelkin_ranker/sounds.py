"""A word's rough sound, which is the same across spellings, endings and related languages.

Medical words are mostly Greek and Latin, so `neumonía` and `pneumonia` share one, as do
`esophagus` and `esophageal`.
"""

import re

_LETTERS = str.maketrans("ykqzvj", "iccsbi", "h")
_START = re.compile(r"^(?:e(?=s[cfmpt])|p(?=[ns]))")
_DOUBLED = re.compile(r"(.)(?=\1)")
_ENDING = re.compile(r"(?<=...)(?:(?:[aeiou]+[ls]?|s|[iu]um|um|ic[ao]?s?|ical)$)")
_LENGTH = 8


def sound_of(word: str) -> str:
    """`word` is in lower case and has no accents."""
    if len(word) < 4 or not word.isalpha():
        return word
    spelt = word.replace("ph", "f").replace("qu", "c").replace("tion", "cion").translate(_LETTERS)
    spelt = _DOUBLED.sub("", _START.sub("", spelt.replace("nm", "m")))
    return _ENDING.sub("", spelt)[:_LENGTH]

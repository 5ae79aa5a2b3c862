"""The languages' codes and function words."""

import re

ISO_CODES = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german",
    "el": "greek", "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian",
    "eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish",
    "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian",
    "lt": "lithuanian", "ne": "nepali", "nl": "dutch", "no": "norwegian", "nb": "norwegian",
    "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian",
    "st": "sesotho", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip

_FUNCTION_WORDS = {
    "english": """a about after also an and any are as at be been being between both but by can
        could did do does during each for from had has have he her his how however if in into is
        it its may of on or our s she such than that the their them then there these they this
        those through thus to upon was we were what when where whether which while who whom
        with within would""",
    "spanish": """a al ante como con cual cuando de del desde donde durante e el ella en entre
        era es esta estaba estas este esto estos fue fueron ha había han hasta la las le lo los
        mediante o para pero por que se ser sido sobre son su sus tras u un una unas uno unos y""",
}
# In any other language every word is a term, and its idf gives it the weight it deserves.
STOP_WORDS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}


def snowball_name(language: str) -> str:
    """`english` for `en`, `en-GB` or `English`."""
    name = language.strip().lower()
    return ISO_CODES.get(re.split("[-_]", name)[0], name)


def iso_code(language: str) -> str:
    """`en` for `english`; a Snowball name with no code stays as it is."""
    name = snowball_name(language)
    return next((code for code, each in ISO_CODES.items() if each == name), name)

"""The hierarchy that a flat list of ICD codes implies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from labelkin_indexer import icd
from labelkin_indexer.languages import STOP_WORDS
from labelkin_indexer.vocabulary import Label

_CHAPTERS = {
    icd.ICD9: {
        "001-139": "Infectious and parasitic diseases",
        "140-239": "Neoplasms",
        "240-279": "Endocrine, nutritional and metabolic diseases, and immunity disorders",
        "280-289": "Diseases of the blood and blood-forming organs",
        "290-319": "Mental disorders",
        "320-389": "Diseases of the nervous system and sense organs",
        "390-459": "Diseases of the circulatory system",
        "460-519": "Diseases of the respiratory system",
        "520-579": "Diseases of the digestive system",
        "580-629": "Diseases of the genitourinary system",
        "630-679": "Complications of pregnancy, childbirth, and the puerperium",
        "680-709": "Diseases of the skin and subcutaneous tissue",
        "710-739": "Diseases of the musculoskeletal system and connective tissue",
        "740-759": "Congenital anomalies",
        "760-779": "Certain conditions originating in the perinatal period",
        "780-799": "Symptoms, signs, and ill-defined conditions",
        "800-999": "Injury and poisoning",
        "V01-V91": "Factors influencing health status and contact with health services",
        "E000-E999": "External causes of injury and poisoning",
    },
    icd.ICD10: {
        "A00-B99": "Certain infectious and parasitic diseases",
        "C00-D49": "Neoplasms",
        "D50-D89": "Diseases of the blood and blood-forming organs and certain disorders "
        "involving the immune mechanism",
        "E00-E89": "Endocrine, nutritional and metabolic diseases",
        "F01-F99": "Mental, Behavioral and Neurodevelopmental disorders",
        "G00-G99": "Diseases of the nervous system",
        "H00-H59": "Diseases of the eye and adnexa",
        "H60-H95": "Diseases of the ear and mastoid process",
        "I00-I99": "Diseases of the circulatory system",
        "J00-J99": "Diseases of the respiratory system",
        "K00-K95": "Diseases of the digestive system",
        "L00-L99": "Diseases of the skin and subcutaneous tissue",
        "M00-M99": "Diseases of the musculoskeletal system and connective tissue",
        "N00-N99": "Diseases of the genitourinary system",
        "O00-O9A": "Pregnancy, childbirth and the puerperium",
        "P00-P96": "Certain conditions originating in the perinatal period",
        "Q00-QA0": "Congenital malformations, deformations and chromosomal abnormalities",
        "R00-R99": "Symptoms, signs and abnormal clinical and laboratory findings, "
        "not elsewhere classified",
        "S00-T88": "Injury, poisoning and certain other consequences of external causes",
        "U00-U85": "Codes for special purposes",
        "V00-Y99": "External causes of morbidity",
        "Z00-Z99": "Factors influencing health status and contact with health services",
    },
}
_NAMES_COMPARED = 12
_MOST = 0.6
_LOOSE_ENDS = STOP_WORDS["english"] | {"due", "other", "unspecified", "without", "not", "specified"}


def with_hierarchy(labels: Iterable[Label], system: str) -> list[Label]:
    """Every code gets a parent. No code that is added, or that others refine, is billable."""
    known = {label.id: label for label in labels}
    orphans = [c for c, label in known.items() if not label.parents and icd.dotted(c, system) == c]
    implied: dict[str, list[str]] = defaultdict(list)
    for code in orphans:
        # An X only holds a place: S02.0XXA hangs from S02.0.
        for above in icd.broader(code):
            if above not in known and not above.endswith("X"):
                implied[above].append(known[code].name)
    for code, names in implied.items():
        known[code] = Label(code, _shared_words(names) or code, assignable=False)
    for code in (*orphans, *implied):
        parent = next((each for each in icd.broader(code) if each in known), None)
        if parent is None and (parent := _chapter(code, system)):
            known.setdefault(parent, Label(parent, _CHAPTERS[system][parent], assignable=False))
        known[code] = replace(known[code], parents=(parent,) if parent else ())
    refined = {up for code, label in known.items() if label.assignable for up in icd.broader(code)}
    return [
        replace(label, assignable=False) if label.assignable and code in refined else label
        for code, label in known.items()
    ]


def _chapter(code: str, system: str) -> str | None:
    category = code.partition(".")[0]
    for span in _CHAPTERS[system]:
        first, last = span.split("-")
        if len(first) == len(category) and first <= category <= last:
            return span
    return None


def _shared_words(names: Sequence[str]) -> str:
    """A name for a category that no file names: the first words that most of its codes share.

    They come from the last code, which as a rule is the category's `unspecified` one.
    """
    sample = [_spaced(name) for name in names[:: len(names) // _NAMES_COMPARED + 1]]
    words = re.finditer(r"[\w'-]+", names[-1])
    telling = [word for word in words if word[0].lower() not in _LOOSE_ENDS]
    for at, first in enumerate(telling):
        found = ""
        for last in telling[at:]:
            phrase = names[-1][first.start() : last.end()]
            if sum(_spaced(phrase) in name for name in sample) < _MOST * len(sample):
                break
            found = phrase
        if found:
            return found[0].upper() + found[1:]
    return ""


def _spaced(name: str) -> str:
    """So that `type I` is not found in `type II`."""
    return f" {name.lower().replace(',', '')} "

import random

import numpy as np
import pytest

from labelkin import Label, Vocabulary
from labelkin_indexer.analysis import analyzer_for
from labelkin_ranker.arrays import Ragged
from labelkin_ranker.labels import LabelNames, LabelSpace
from labelkin_ranker.matching import (
    PhraseIndex,
    best_overlaps,
    find_matches,
    partial_matches,
    phrase_words,
)
from labelkin_ranker.phrases import phrase_arrays, vocabulary_phrases
from labelkin_ranker.texts import analyse


def prepared(names, text, key="stems", language="en"):
    analyzer = analyzer_for(language)
    labels = LabelSpace(LabelNames(Vocabulary(Label(name, name) for name in names)), [])
    arrays = phrase_arrays(vocabulary_phrases(labels), labels, analyzer, key)
    texts = analyse([("", text)], analyzer)
    return arrays, texts, phrase_words(texts, arrays, key), PhraseIndex.load(arrays)


def matches(names, text, field="gaps", **options):
    arrays, *rest = prepared(names, text, **options)
    found = find_matches(*rest)
    labels = arrays["labels"][found.phrases]
    return dict(zip((names[n] for n in labels), getattr(found, field).tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "text", "gap"),
    [
        ("Anemia, Sickle Cell", "Children with sickle cell anaemia", 0),
        ("Lung Neoplasms", "a neoplasm of the left lung", 1),
        ("Essential (primary) hypertension", "essential hypertension", 0),
        ("Pneumonia, unspecified organism", "pneumonia", 0),
        ("Type 2 diabetes mellitus without complications", "diabetes mellitus type 2", 0),
        ("Vitamin A", "vitamin A levels", 0),
        ("Vitamin A", "vitamin D levels", None),
        ("Lung Neoplasms", "The lung is clear. A neoplasm of the skin.", None),
        ("WHO", "as the WHO says", 0),
        ("WHO", "those who smoke", None),
    ],
)
def test_a_phrase_is_its_words_within_one_sentence(name, text, gap):
    assert matches([name], text).get(name) == gap


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("Pneumonia", "neumonía", "es"),
        ("Hypothyroidism", "hipotiroidismo", "es"),
        ("Stenosis", "estenosis", "es"),
        ("Esophagus", "esophageal", "en"),
    ],
)
def test_sounds_match_where_stems_do_not(name, text, language):
    assert matches([name], text, language=language) == {}
    assert matches([name], text, key="sounds", language=language) == {name: 0}


def test_a_match_inside_a_longer_one_is_covered():
    found = matches(["Anemia", "Sickle Cell Anemia"], "sickle cell anemia", "covered")
    assert found == {"Anemia": 1, "Sickle Cell Anemia": 0}


def test_an_acronym_is_verbatim_only_in_capitals():
    assert matches(["AIDS"], "AIDS care", "verbatim") == {"AIDS": 1}
    assert matches(["AIDS"], "hearing aids", "verbatim") == {"AIDS": 0}


def test_an_abbreviation_that_the_text_defines_counts_its_uses():
    text = "Rheumatoid arthritis (RA) is common. RA hurts, and RA lasts."
    assert matches(["Rheumatoid Arthritis"], text, "aliases") == {"Rheumatoid Arthritis": 3}


def test_matches_are_the_phrases_whose_words_share_a_sentence():
    chance = random.Random(0)
    words = [f"w{letter}{letter}x" for letter in "bcdfghjklmnp"]
    names = sorted(
        {" ".join(sorted(chance.sample(words, chance.randint(1, 4)))) for _ in range(200)}
    )
    sentences = [chance.choices(words, k=6) for _ in range(12)]
    expected = {name for name in names for own in sentences if {*name.split()} <= {*own}}
    assert matches(names, ". ".join(map(" ".join, sentences))).keys() == expected


def test_overlap_is_the_weighted_share_of_a_phrase_anywhere_in_the_text():
    names = ["red green blue", "cyan pink teal"]  # Each word is in one phrase: equal weights.
    _, texts, numbers, index = prepared(names, "Blue. Pink. Red.")
    words = Ragged(texts.starts, numbers)
    shares = best_overlaps(words, texts.title_lengths, np.array([0, 2]), np.array([0, 1]), index)
    assert shares[0] == pytest.approx([2 / 3, 1 / 3])
    _, texts, numbers, index = prepared(names, "Blue. Green. Red. Pink.")
    assert partial_matches(Ragged(texts.starts, numbers), index, 0.6)[0].tolist() == [0]

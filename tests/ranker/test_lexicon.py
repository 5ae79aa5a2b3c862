import numpy as np
import pytest

from labelkin_indexer.analysis import analyzer_for
from labelkin_ranker.lexicon import Lexicon, terms_of
from labelkin_ranker.marks import marks_of
from labelkin_ranker.texts import analyse

ENGLISH = analyzer_for("en")


def spelt(texts, terms):
    return sorted(
        (kind, " ".join(texts.written[token] for token in texts.tokens[first : last + 1]), count)
        for kind, first, last, count in zip(
            terms.kinds.tolist(), terms.firsts, terms.lasts, terms.counts.tolist(), strict=True
        )
    )


def test_terms_are_words_pairs_within_a_sentence_and_title_words():
    texts = analyse([("gout", "pain of gout. pains")], ENGLISH)
    assert spelt(texts, terms_of(texts)) == [
        (0, "gout", 2),
        (0, "pain", 2),
        (1, "pain of gout", 1),
        (2, "gout", 1),
    ]


def test_ages_in_one_band_make_one_term():
    keys = [{*terms_of(analyse([("", f"{age} years")], ENGLISH)).keys} for age in (47, 52, 7)]
    assert keys[0] == keys[1] != keys[2]


def test_a_term_stands_at_an_unmarked_occurrence_if_it_has_one():
    texts = analyse([("", "No fever. Fever. No fever.")], ENGLISH)
    assert (0, "Fever", 3) in spelt(texts, terms_of(texts, marks_of(texts, ENGLISH)))


def test_vectors_are_sublinear_tf_idf_of_known_terms():
    lexicon = Lexicon.fit(analyse([("", "gout"), ("", "gout"), ("", "gout. asthma")], ENGLISH))
    vectors = lexicon.vectors_of(analyse([("", "gout. gout. asthma. malaria")], ENGLISH))
    assert vectors.columns.tolist() == [0, 1]
    gout, asthma = (1 + np.log(2)) * (1 + np.log(4 / 4)), 1 + np.log(4 / 2)
    assert vectors.weights[0] / vectors.weights[1] == pytest.approx(gout / asthma, rel=1e-5)

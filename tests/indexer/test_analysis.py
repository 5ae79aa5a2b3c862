import pytest
import Stemmer

from labelkin import Document, InputError
from labelkin_indexer.analysis import TOKEN, analyzer_for


def terms(text, language="en", title=""):
    return analyzer_for(language).terms(Document(title=title, text=text))


def test_terms_are_stems_without_stop_words_and_the_title_counts_twice():
    assert terms("The cells were dividing.", title="Tumors") == ["tumor", "tumor", "cell", "divid"]


def test_short_and_non_ascii_tokens_count():
    assert terms("UK MS T4 IL-2 β-blocker") == ["uk", "ms", "t4", "il", "2", "beta", "blocker"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("haemorrhage", "hemorrhage"),
        ("oesophagus", "esophagus"),
        ("diarrhoea", "diarrhea"),
        ("tumours", "tumor"),
        ("randomised", "randomized"),
        ("Sjo\u0308gren", "Sjogren"),
        ("ﬁbrosis", "FIBROSIS"),
    ],
)
def test_spellings_of_one_word_give_one_term(one, other):
    assert terms(one) == terms(other)


def test_a_wrapped_line_and_a_decimal_point_end_no_sentence():
    tokens = TOKEN.findall("Dose of 2.5\nmg daily.\nNo fever")
    assert tokens == ["Dose", "of", "2.5", "mg", "daily", ".", "\n", "No", "fever"]


def test_a_word_keeps_its_combining_marks():
    assert TOKEN.findall("हिंदी भाषा") == ["हिंदी", "भाषा"]


@pytest.mark.parametrize("language", Stemmer.algorithms())
def test_every_snowball_language_is_taken(language):
    assert len(terms("insulin 42", language)) == 2


def test_a_language_is_named_by_code_or_in_english():
    assert terms("las neumonías", "es-MX") == terms("neumonía", "Spanish") == ["neumon"]
    with pytest.raises(InputError, match="unknown language 'klingon'"):
        analyzer_for("klingon")

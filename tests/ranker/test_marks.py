import pytest

from labelkin_indexer.analysis import analyzer_for
from labelkin_ranker.marks import mark_names, marks_of
from labelkin_ranker.texts import analyse

ENGLISH = [
    ("No fever, chills or cough.", "cough", "negated"),
    ("Fever but no cough.", "Fever", ""),
    ("Denies fever but has a cough.", "cough", ""),
    ("No fever. Cough at night.", "Cough", ""),
    ("Asthma (no wheeze today) and gout.", "gout", ""),
    ("Gout, and pneumonia was ruled out.", "pneumonia", "negated"),
    ("Gout, and pneumonia was ruled out.", "Gout", ""),
    ("Pneumonia cannot be ruled out.", "Pneumonia", "hypothetical"),
    ("Return if you have a fever.", "fever", "hypothetical"),
    ("Family history of diabetes.", "diabetes", "family"),
    ("No family history of diabetes.", "diabetes", "negated family"),
    ("Her mother has gout and the patient has asthma.", "asthma", ""),
    ("No change in the edema.", "edema", ""),
    ("Gram negative sepsis.", "sepsis", ""),
    ("Denies any\nchest pain.", "pain", "negated"),
]
SPANISH = [
    ("Sin fiebre ni tos.", "tos", "negated"),
    ("Dolor abdominal sin fiebre.", "Dolor", ""),
    ("No tiene fiebre pero refiere tos.", "tos", ""),
    ("Se descartó la neumonía.", "neumonía", "negated"),
    ("No se puede descartar neumonía.", "neumonía", "hypothetical"),
    ("Ante la sospecha de linfoma.", "linfoma", "hypothetical"),
    ("Antecedentes familiares de diabetes.", "diabetes", "family"),
    ("Linfoma no Hodgkin difuso.", "difuso", ""),
]


@pytest.mark.parametrize(
    ("language", "text", "word", "expected"),
    [("en", *case) for case in ENGLISH]
    + [("es", *case) for case in SPANISH]
    + [("fi", "No niin, kuume.", "kuume", "")],
)
def test_a_trigger_marks_its_scope_and_no_more(language, text, word, expected):
    analyzer = analyzer_for(language)
    texts = analyse([("", text)], analyzer)
    position = texts.tokens.tolist().index(texts.written.index(word))
    assert mark_names(marks_of(texts, analyzer)[position]) == tuple(expected.split())


def test_a_scope_ends_with_its_document():
    analyzer = analyzer_for("en")
    texts = analyse([("", "No fever"), ("Asthma", "gout"), ("Ruled out", "")], analyzer)
    marked = [texts.written[token] for token in texts.tokens[marks_of(texts, analyzer) > 0]]
    assert marked == ["fever"]

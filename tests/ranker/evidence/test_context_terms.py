import pytest

from labelkin import Document, InputError, LabelkinWarning
from labelkin_ranker.evidence.context_terms import ContextTerms

TEXT = "A heart attack in a patient with asthma."
MENTIONED = {"Myocardial Infarction", "Asthma"}


def with_context(value):
    return Document(id="7", text=TEXT, metadata={"context": value})


def test_the_context_terms_are_the_labels_that_the_text_names(flagged):
    found = flagged(ContextTerms(), Document(text=TEXT), Document(text="Nothing of note."))
    assert found == [MENTIONED, set()]


@pytest.mark.parametrize(
    "value",
    [
        ["D001241", "anemia, sickle cell", "No Such Heading"],
        "D001241|Anemia, Sickle Cell",
        "Aspirin; Anemia, Sickle Cell;",
    ],
)
def test_a_documents_own_field_stands_in_place_of_its_mentions_alone(flagged, value):
    found = flagged(ContextTerms(), with_context(value), Document(text=TEXT))
    assert found == [{"Aspirin", "Anemia, Sickle Cell"}, MENTIONED]


def test_an_empty_list_means_none_and_an_empty_cell_means_unknown(flagged):
    assert flagged(ContextTerms(), with_context([]), with_context("")) == [set(), MENTIONED]


def test_the_field_can_be_another_or_none(flagged):
    document = Document(text=TEXT, metadata={"context": ["Mice"], "metamap": ["Insulin"]})
    assert flagged(ContextTerms(field="metamap"), document) == [{"Insulin"}]
    assert flagged(ContextTerms(field=""), document) == [MENTIONED]


def test_a_field_of_another_vocabularys_ids_gets_a_warning(flagged):
    with pytest.warns(LabelkinWarning, match="'context' names no label"):
        flagged(ContextTerms(), with_context(["C0004057"]))


def test_a_field_of_another_shape_is_refused_with_the_documents_id(flagged):
    with pytest.raises(InputError, match="'context' of document '7' must be a list of labels"):
        flagged(ContextTerms(), with_context({"ward": 3}))

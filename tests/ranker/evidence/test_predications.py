import pytest

from labelkin import Document, InputError
from labelkin_ranker.evidence.predications import Predications


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("Aspirin prevents heart attack.", {"Aspirin", "Myocardial Infarction"}),
        ("Pneumonia was usually treated with penicillins.", {"Pneumonia", "Penicillins"}),
        ("Insulin-induced hypertension", {"Insulin", "Hypertension"}),
        ("Asthma accompanies diabetes.", {"Asthma", "Diabetes Mellitus"}),
        ("In mice, salbutamol relieved asthma but not pneumonia.", {"Albuterol", "Asthma"}),
        ("Aspirin and heart attack.", set()),
        ("Aspirin inhibitors in asthma.", set()),
        ("We gave aspirin. It prevents asthma.", set()),
        ("Aspirin prevents it. Asthma is common.", set()),
        ("Asthma worsens asthma.", set()),
        ("Prevents asthma", set()),
        ("Aspirin reduced costs, waiting times, staff turnover and asthma.", set()),
        ("Treated, and reduced.", set()),
    ],
)
def test_it_finds_the_nearest_mentions_around_a_verb(flagged, text, arguments):
    assert flagged(Predications(), Document(text=text)) == [arguments]


def test_reach_is_the_most_words_between_a_mention_and_its_verb(flagged):
    document = Document(text="Aspirin very often prevents the asthma.")
    assert flagged(Predications(reach=2), document) == [{"Aspirin", "Asthma"}]
    assert flagged(Predications(reach=1), document) == [set()]


def test_a_statement_does_not_run_from_one_document_into_the_next(flagged):
    documents = Document(text="Aspirin prevents"), Document(title="Asthma")
    assert flagged(Predications(), *documents) == [set(), set()]


@pytest.mark.parametrize(
    "value",
    [
        [["Insulin", "TREATS", "D003920"]],
        [{"subject": "insulin", "predicate": "TREATS", "object": "Diabetes"}],
        ["Insulin|TREATS|Diabetes"],
        "Insulin | TREATS | Diabetes; Diabetes|PROCESS_OF|No Such Heading",
    ],
)
def test_a_documents_own_field_stands_in_place_of_the_patterns(flagged, value):
    document = Document(text="Aspirin causes asthma.", metadata={"predications": value})
    assert flagged(Predications(), document) == [{"Insulin", "Diabetes Mellitus"}]


@pytest.mark.parametrize("value", [3, ["Insulin", "TREATS", "Diabetes"], [{"subject": "Insulin"}]])
def test_a_field_of_another_shape_is_refused(flagged, value):
    document = Document(id="7", text="Asthma", metadata={"predications": value})
    with pytest.raises(InputError, match="'predications' of document '7' must be a list of"):
        flagged(Predications(), document)

import pytest

from labelkin import Document, InputError, LimitError, Note, Span


def test_json_gives_the_document_back():
    document = Document(
        id="1",
        text="Fever. Cough.",
        labels=("R50.9",),
        qualifiers={"R50.9": ("etiology",)},
        spans=(Span("R50.9", "Fever", ((0, 5),)),),
        notes=(Note("triage", 0, 6), Note("ward", 7, 13)),
        group="p7",
        year=2020,
        metadata={"ward": {"floor": 3}},
    )
    assert document.to_json()["ward"] == {"floor": 3}
    assert Document.from_json(document.to_json()) == document
    assert [document.note_at(offset) for offset in (0, 6, 7)] == ["triage", None, "ward"]


@pytest.mark.parametrize(
    ("field", "value"),
    [("title", 3), ("labels", "D1"), ("labels", [1]), ("year", True), ("spans", [{}])],
)
def test_a_wrong_type_is_named(field, value):
    with pytest.raises(InputError, match=field):
        Document.from_json({field: value})


def test_duplicates_differ_only_in_case_and_spacing():
    one = Document(title="Sea  Sickness", text="At sea.")
    assert one.text_hash == Document(text="sea sickness\nat sea.").text_hash
    assert one.text_hash != Document(text="sea sickness on land.").text_hash


def test_an_id_that_no_server_could_store_is_refused():
    with pytest.raises(LimitError, match="512 bytes"):
        Document(id="é" * 257)

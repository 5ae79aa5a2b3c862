import random

import pytest

from labelkin import Collection, Document, Label, Note, Vocabulary

NAMES = {
    "E10.9": "Type 1 diabetes mellitus without complications",
    "E11.9": "Type 2 diabetes mellitus without complications",
    "I10": "Essential hypertension",
    "J18.9": "Pneumonia, unspecified organism",
    "J45.909": "Unspecified asthma, uncomplicated",
    "M10.9": "Gout, unspecified",
    "N39.0": "Urinary tract infection, site not specified",
    "R50.9": "Fever, unspecified",
}
RARE = [f"{start}{end}osis" for start in ("bra", "cle", "dri", "flo", "gru") for end in "bdgmnprt"]
CODES = Vocabulary(
    [
        *(Label(code, name, parents=(code[:3],) * ("." in code)) for code, name in NAMES.items()),
        *(Label(f"K{number:02}.1", name) for number, name in enumerate(RARE)),
        Label("E10", "Juvenile diabetes", assignable=False, excludes=("E11",)),
        Label("E11", "Adult diabetes", assignable=False),
        Label("B54", "Unspecified malaria"),  # No record has it.
    ],
    system="icd10cm",
)
SAID = {code: name.split(",")[0].split(" without")[0].lower() for code, name in NAMES.items()}


def records(count):
    chance = random.Random(0)
    for number in range(count):
        *true, absent = chance.sample(sorted(SAID), 3)
        sentences = [f"Treated for {SAID[code]}." for code in true] + [f"Denies {SAID[absent]}."]
        if number < len(RARE):
            sentences.append(f"Treated for {RARE[number]}.")
            true.append(f"K{number:02}.1")
        chance.shuffle(sentences)
        labels = (*true, "E11") if "E11.9" in true else tuple(true)
        yield Document(
            id=str(number), text=" ".join(sentences), labels=labels, group=str(number // 2)
        )


def indexed(home):
    collection = Collection.create("icd", home=home)
    collection.index(records(160), vocabulary=CODES)
    return collection


@pytest.fixture(scope="module")
def icd(tmp_path_factory):
    with indexed(tmp_path_factory.mktemp("icd")) as collection:
        collection.train()
        yield collection


def codes(suggestions):
    return {suggestion.id for suggestion in suggestions}


def test_a_denied_diagnosis_is_not_selected(icd):
    assert codes(icd.suggest("Treated for gout. Denies fever. Treated for pneumonia.")) == {
        "M10.9",
        "J18.9",
    }


def test_a_code_never_seen_in_training_is_selected_by_its_description(icd):
    assert "B54" in codes(icd.suggest("Treated for malaria. Treated for gout. Denies fever."))


def test_the_last_note_of_a_long_record_counts_and_is_named(icd):
    first, last = (
        "Treated for gout.\n\n" + "Slept well tonight. " * 33_000,
        "Treated for pneumonia.",
    )
    notes = Note("Nursing", 0, len(first)), Note("Discharge", len(first), len(first + last))
    [answer] = icd.suggest_many([Document(text=first + last, notes=notes)], limit=5, explain=True)
    evidence = {each.id: each.evidence for each in answer.labels}
    [mention] = evidence["J18.9"].mentions
    assert (mention.note, mention.start) == ("Discharge", len(first) + len("Treated for "))


def test_codes_that_exclude_each_other_are_flagged_and_categories_can_be_left_out(
    icd, run, monkeypatch
):
    text = (
        "Treated for type 1 diabetes mellitus. Treated for type 2 diabetes mellitus. Denies gout."
    )
    assert "E11" in codes(icd.suggest(text))
    billable = {each.id: each.conflicts for each in icd.suggest(text, billable_only=True)}
    assert billable == {"E10.9": ("E11.9",), "E11.9": ("E10.9",)}
    monkeypatch.setenv("LABELKIN_HOME", icd.info().folder.removesuffix("icd"))
    assert "may not be assigned with E10.9" in run("suggest", "icd", text).stdout


def test_codes_are_cut_to_a_depth_and_rare_ones_left_out(home):
    with indexed(home) as collection:
        assert collection.train(code_depth=4, min_frequency=2).labels == len(NAMES) + 1
        text = f"Treated for asthma. Treated for malaria. Treated for {RARE[0]}."
        found = codes(collection.suggest(text, limit=50))
        assert "J45.9" in found
        assert not found & {"J45.909", "B54", "K00.1"}
        record = Document(id="x", text="Treated for asthma. Denies gout.", labels=("j45909",))
        assert collection.evaluate([record]).to_json()["map"] == 1

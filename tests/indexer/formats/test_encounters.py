import base64
import json

import pytest

from labelkin import Document, InputError, LabelkinWarning, Note, read_documents
from labelkin_indexer import icd

NOTES = """ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,CATEGORY,ISERROR,TEXT
1,7,100,2101-10-21,,Discharge summary,,"Went home,
well."
2,8,200.0,2101-01-01,,Radiology,,Clear.
3,7,100,2101-10-21,2101-10-21 08:00:00,Nursing,,Septic.
4,7,100,2101-10-20,,Nursing,1,Wrong patient.
"""
CODES = """ROW_ID,SUBJECT_ID,HADM_ID,SEQ_NUM,ICD9_CODE
1,7,100,10,E8490
2,7,100,2,0389
3,9,300,1,V3000
4,9,300,,
"""
MIXED = "subject_id,hadm_id,seq_num,icd_code,icd_version\n1,10,1,V01,9\n2,20,1,V011,10\n"


def test_notes_and_codes_are_joined_by_encounter(saved):
    assert list(read_documents(saved(NOTES, "n.csv.gz"), saved(CODES, "c.csv"))) == [
        Document(
            id="100",
            text="Septic.\n\nWent home,\nwell.",
            labels=("038.9", "E849.0"),
            notes=(Note("Nursing 3", 0, 7), Note("Discharge summary 1", 9, 25)),
            group="7",
        ),
        Document(id="200", text="Clear.", notes=(Note("Radiology 2", 0, 6),), group="8"),
        Document(id="300", labels=("V30.00",), group="9"),
    ]


def test_any_two_tables_join_on_a_named_column(saved):
    notes = saved("Fall;Befund\n1;Eins\n1;Zwei\n", "n.csv")
    codes = saved("Fall,Diagnose\n1,e119\n1,I10\n", "c.csv")
    options = {"text_field": "Befund", "labels_field": "Diagnose", "code_system": "icd10cm"}
    [document] = read_documents(notes, codes, encounter_field="Fall", **options)
    assert (document.text, document.labels) == ("Eins\n\nZwei", ("E11.9", "I10"))


def test_naming_the_encounter_as_the_id_loses_no_note(documents_in):
    assert len(documents_in(NOTES, id_field="hadm_id")[0].notes) == 2


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("2020-02-01", "2020-1-13"),
        ("01/02/2020", "13/01/2020"),
        ("2/1/20", "1/13/20"),
        ("01.02.2020", "02.01.2020"),
        ("1 Feb 2020", '"January 13, 2020"'),
        ("43862", "43843.5"),
        ("1/13/2020 1:00 PM", "1/13/2020 11:00 AM"),
    ],
)
def test_notes_stand_in_the_order_of_their_dates(documents_in, later, earlier):
    [document] = documents_in(f"encounter_id,date,text\n1,{later},B\n1,{earlier},A\n")
    assert document.text == "A\n\nB"


def test_ambiguous_dates_leave_the_rows_order_and_say_so(documents_in):
    with pytest.warns(LabelkinWarning, match="day or month first"):
        [document] = documents_in("encounter_id,date,text\n1,02/01/2020,B\n1,01/02/2020,A\n")
    assert document.text == "B\n\nA"


def test_icd_9_and_icd_10_are_never_mixed(documents_in):
    with pytest.raises(InputError, match=r"never mixed.*--code-system"):
        documents_in(MIXED)
    with pytest.warns(LabelkinWarning, match="codes that are icd10cm, not icd9cm: 1"):
        assert documents_in(MIXED, code_system="icd9cm") == [
            Document(id="10", labels=("V01",), group="1")
        ]


def test_the_vocabulary_chooses_the_system(documents_in, vocabulary_in):
    icd10 = vocabulary_in("A000    Cholera\nV011XXA Pedestrian injured\n")
    with pytest.warns(LabelkinWarning, match="not icd10cm"):
        assert [each.labels for each in documents_in(MIXED, vocabulary=icd10)] == [("V01.1",)]
    with pytest.raises(InputError, match="'ICD9 codes' is not of icd10cm"):
        documents_in("id,text,ICD9 codes\n1,x,V011\n", vocabulary=icd10)


@pytest.mark.parametrize(
    ("written", "system", "code"),
    [
        ("4019", icd.ICD9, "401.9"),
        ("401.9", icd.ICD9, "401.9"),
        ("4019.0", icd.ICD9, "401.9"),
        ("250.0", icd.ICD9, "250.0"),
        ("V3000", icd.ICD9, "V30.00"),
        ("E8490", icd.ICD9, "E849.0"),
        ("0389", icd.ICD9, "038.9"),
        ("e11.9", icd.ICD10, "E11.9"),
        ("E119 ", icd.ICD10, "E11.9"),
        ("4019", icd.ICD10, None),
    ],
)
def test_a_code_is_written_as_its_publisher_writes_it(written, system, code):
    assert icd.dotted(written, system) == code


def note(id_, text, date, kind="text/plain; charset=utf-8", **more):
    attachment = {"contentType": kind, "data": base64.b64encode(text.encode()).decode()}
    return {
        "resourceType": "DocumentReference",
        "id": id_,
        "type": {"coding": [{"display": "Progress note"}]},
        "date": date,
        "subject": {"reference": "Patient/p"},
        "context": {"encounter": [{"reference": "https://example.org/Encounter/e/_history/2"}]},
        "content": [{"attachment": attachment}],
    } | more


def condition(code, **more):
    codings = [
        {"system": "http://snomed.info/sct", "code": "44054006"},
        {"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": code},
    ]
    own = {"code": {"coding": codings}, "encounter": {"reference": "urn:uuid:e"}}
    return {"resourceType": "Condition"} | own | more


RESOURCES = [
    {"resourceType": "Patient", "id": "p"},
    condition("E119"),
    condition("I10", verificationStatus={"coding": [{"code": "refuted"}]}),
    note("b", "<p>Later &amp; <b>é</b></p><script>x</script>", "2020-01-01T09:00:00Z", "text/html"),
    note("a", "First", "2020-01-01T10:00:00+05:00"),
    note("c", "Wrong", "2020-01-01", status="entered-in-error"),
]
BUNDLE = {"resourceType": "Bundle", "entry": [{"resource": each} for each in RESOURCES]}


@pytest.mark.parametrize(
    "content",
    [json.dumps(BUNDLE), json.dumps(BUNDLE, indent=1), "\n".join(map(json.dumps, RESOURCES))],
    ids=["bundle", "indented bundle", "ndjson"],
)
def test_fhir_notes_and_conditions_are_joined(documents_in, content):
    notes = (Note("Progress note a", 0, 5), Note("Progress note b", 7, 16))
    assert documents_in(content) == [
        Document(id="e", text="First\n\nLater & é", labels=("E11.9",), notes=notes, group="p")
    ]


def test_fhir_notes_with_no_text_are_counted_and_damaged_ones_refused(documents_in):
    with pytest.warns(LabelkinWarning, match="no text inside, such as PDFs: 1"):
        assert documents_in(json.dumps(note("a", "%PDF", "2020", "application/pdf"))) == []
    damaged = note("a", "x", "2020", content=[{"attachment": {"data": "!!"}}])
    with pytest.raises(InputError, match="line 1: the note's data is not base64"):
        documents_in(json.dumps(damaged), "notes.ndjson")

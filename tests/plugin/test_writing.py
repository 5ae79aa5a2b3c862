import csv
import io
import json
from dataclasses import replace

import pytest
import rispy

from labelkin import Document, DocumentSuggestions, InputError, Suggestion
from labelkin.writing import OUTPUT_FORMATS, own_format, write_reviewed, write_suggestions
from tests.support import citations
from tests.support.citations import CSV, DOCUMENTS, MEDLINE, RIS, XML

LABELS = (
    Suggestion(id="D006801", name="Humans", score=0.9, selected=True),
    Suggestion(id="D000368", name="Aged", score=0.5, selected=True),
)


@pytest.fixture
def mesh(vocabulary_in):
    return vocabulary_in(citations.VOCABULARY)


@pytest.fixture
def written(saved, mesh):
    def written(content, format):
        def suggest(documents):  # It reads ahead, as a batching model does.
            return iter([DocumentSuggestions(id=d.id, labels=LABELS) for d in documents])

        output = io.BytesIO()
        source = content if isinstance(content, list) else saved(content)
        write_suggestions([source], suggest, output, format=format, vocabulary=mesh)
        return output.getvalue().decode()

    return written


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_ris_comes_back_with_the_headings_that_it_lacked(written, newline):
    expected = RIS.replace("Humans\n", "Humans\nKW  - Aged\n")
    expected = expected.replace("*Asthma\n", "*Asthma\nKW  - Humans\nKW  - Aged\n")
    assert written(RIS.replace("\n", newline), "ris") == expected.replace("\n", newline)


def test_medline_comes_back_with_the_headings_in_their_place(written):
    bare = MEDLINE.replace("MH  - *Asthma\n", "")
    expected = bare.replace("Humans\n", "Humans\nMH  - Aged\n")
    expected = expected.replace("SO  - Inv Lungs", "MH  - Humans\nMH  - Aged\nSO  - Inv Lungs")
    assert written(bare, "medline") == expected


def test_a_table_comes_back_with_three_more_columns(written):
    once = written('PMID;Own;Title\n1.0;"a;b";T\n', "csv")
    assert once == (
        "PMID;Own;Title;suggested_ids;suggested_names;suggested_scores\n"
        '1.0;"a;b";T;D006801|D000368;Humans|Aged;0.9000|0.5000\n'
    )
    assert written(once, "csv") == once


@pytest.mark.parametrize("format", ["ris", "medline"])
def test_records_are_built_from_any_other_input(written, documents_in, mesh, format):
    assert documents_in(written(XML, format), vocabulary=mesh) == [
        replace(DOCUMENTS[0], labels=(*DOCUMENTS[0].labels, "D000368")),
        replace(DOCUMENTS[1], labels=("D001249", "D006801", "D000368")),
    ]


def test_another_program_reads_our_ris(written):
    assert rispy.loads(written(XML, "ris"))[1]["keywords"] == ["*Asthma", "Humans", "Aged"]


def test_bioasq_gets_its_submission(written):
    labels = ["D006801", "D000368"]
    assert json.loads(written(XML, "bioasq")) == {
        "documents": [{"pmid": 9000001, "labels": labels}, {"pmid": 9000002, "labels": labels}]
    }
    assert json.loads(written([], "bioasq")) == {"documents": []}


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_a_cell_never_becomes_a_formula(written, cell):
    [_, row] = csv.reader(io.StringIO(written([Document(id="-5", text=cell)], "csv")))
    assert (row[0], row[2][0]) == ("-5", "'")


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_no_output_carries_control_codes(written, format):
    codes = "\x1b\x07\x9b\u202e"
    for source in ([Document(id=f"1{codes}", title=codes)], RIS.replace("old", codes)):
        assert not set(codes) & set(written(source, format))


@pytest.mark.parametrize("format", ["ris", "medline"])
def test_a_text_cannot_pass_for_tags(written, documents_in, format):
    text = "a\nER  - \n\nTY  - JOUR\nPMID- 2\nMH  - Cats\nKW  - Cats"
    [document] = documents_in(written([Document(id="1", text=text)], format))
    assert (document.id, document.labels) == ("1", ("Humans", "Aged"))


def test_an_unknown_format_is_refused(written):
    with pytest.raises(InputError, match="choose one of jsonl, csv"):
        written(RIS, "pdf")


def test_own_format_gives_a_file_back(saved):
    formats = [own_format(saved(each)) for each in (RIS, MEDLINE, CSV, XML)]
    assert formats == ["ris", "medline", "csv", "jsonl"]


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (RIS, ".ris"),
        (MEDLINE, ".nbib"),
        (CSV, ".csv"),
        (XML, ".xml"),
        (json.dumps([each.to_json() for each in DOCUMENTS]), ".jsonl"),
    ],
    ids=lambda value: value[:6],
)
def test_a_reviewed_file_reads_as_its_final_labels(saved, documents_in, mesh, content, suffix):
    output, final = io.BytesIO(), ("D000368", "D001241")
    assert write_reviewed([saved(content)], {0: final}, output, vocabulary=mesh) == suffix
    assert documents_in(output.getvalue(), vocabulary=mesh) == [
        replace(DOCUMENTS[0], labels=final),
        DOCUMENTS[1],
    ]


def test_a_reviewed_table_gets_a_column_of_labels(saved, mesh):
    output = io.BytesIO()
    write_reviewed([saved("id\ttext\n1\ta\n2\tb\n")], {1: ["D000368"]}, output, vocabulary=mesh)
    assert output.getvalue() == b"id\ttext\tlabels\n1\ta\t\n2\tb\tD000368\n"

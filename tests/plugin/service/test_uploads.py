"""The two calls behind the review page's queue."""

import gzip
import json
import tempfile

import pytest

from labelkin import read_documents
from labelkin.service import limits

TABLE = "PMID;Title;Shelf;MeSH Terms\n1;Wheeze;A4;Asthma\n2;Cough;B2;Pneumonia|Mice\n"
RIS = (
    "TY  - JOUR\nTI  - Wheeze\nKW  - Asthma\nER  - \n\n"
    "TY  - JOUR\nTI  - Cough\nKW  - Pneumonia\nKW  - Mice\nER  - \n"
)
MEDLINE = (
    "PMID- 1\nTI  - Wheeze\nMH  - Asthma\n\nPMID- 2\nTI  - Cough\nMH  - Pneumonia\nMH  - Mice\n"
)
JSON_LINES = """{"title": "Wheeze", "labels": ["Asthma"]}
{"title": "Cough", "labels": ["Pneumonia", "Mice"]}
"""


def send(service, call, name, content, **fields):
    return service.post(f"/toy/_review/{call}", files={"files": (name, content)}, data=fields)


def test_a_file_becomes_documents_with_named_labels(shared_service):
    read = send(shared_service, "read", "a.csv.gz", gzip.compress(TABLE.encode())).json()
    assert [(doc["id"], doc["title"]) for doc in read["docs"]] == [("1", "Wheeze"), ("2", "Cough")]
    assert read["names"] == {"D001249": "Asthma", "D011014": "Pneumonia", "D051379": "Mice"}


@pytest.mark.parametrize(
    ("suffix", "content"),
    [(".csv", TABLE), (".ris", RIS), (".nbib", MEDLINE), (".jsonl", JSON_LINES)],
    ids=["table", "ris", "medline", "jsonl"],
)
def test_an_export_is_the_file_with_the_final_labels(
    shared_service, toy, tmp_path, suffix, content
):
    final = json.dumps({0: ["D000755", "D006801"]})
    answer = send(shared_service, "export", f"día 1{suffix}", content, labels=final)
    assert answer.headers["content-disposition"].endswith(f"''d%C3%ADa%201-reviewed{suffix}")
    (path := tmp_path / f"back{suffix}").write_bytes(answer.content)
    assert [(doc.title, doc.labels) for doc in read_documents(path, vocabulary=toy.vocabulary)] == [
        ("Wheeze", ("D000755", "D006801")),
        ("Cough", ("D011014", "D051379")),
    ]


def test_columns_and_encoding_can_be_named(shared_service):
    content = "Nr,Résumé\n1,Asthme sévère\n".encode("cp1252")
    assert send(shared_service, "read", "a.csv", content).status_code == 400
    answer = send(shared_service, "read", "a.csv", content, encoding="cp1252", text_field="Résumé")
    assert answer.json()["docs"][0]["text"] == "Asthme sévère"


@pytest.mark.parametrize("name", ["notes.jsonl", "../notes.jsonl", "é" * 300 + "notes.jsonl"])
def test_an_error_names_the_file_and_nothing_is_left(shared_service, tmp_path, monkeypatch, name):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    reason = send(shared_service, "read", name, '{"text": "a"}\n{"text": ').json()["error"][
        "reason"
    ]
    assert "notes.jsonl" in reason
    assert "line 2" in reason
    assert "scratch" not in reason
    assert list(scratch.iterdir()) == []


def test_a_queue_past_the_limit_is_refused(shared_service, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_DOCUMENTS", 1)
    assert send(shared_service, "read", "a.csv", TABLE).status_code == 413
    assert send(shared_service, "export", "a.csv", TABLE, labels="{}").status_code == 413

"""Seeded: each parser gives back what was written, and raises nothing but our own errors."""

import csv
import io
import json
import textwrap
import warnings
from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labelkin import Document, LabelkinError, read_documents, read_vocabulary
from tests.indexer.formats import test_encounters as clinical
from tests.indexer.formats import test_vocabularies as vocabularies
from tests.support import citations

seeded = settings(
    derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)

words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
tricky = st.sampled_from(["AU  - ", "ER  -", "PMID-", '"', "id,text", "<i>", "&amp;", ";", "|"])
prose = st.lists(words | tricky, min_size=1, max_size=12).map(
    lambda w: " ".join(" ".join(w).split())
)
names = st.from_regex(r"[A-Z][a-zé]{2,6}(, [a-z]{3,5})?", fullmatch=True)
citation = st.builds(
    Document,
    id=st.integers(1, 10**8).map(str),
    title=prose,
    text=prose,
    labels=st.lists(names, unique=True, max_size=3).map(tuple),
)


def as_medline(documents):
    def lines(tag, value):
        whole = {"break_long_words": False, "break_on_hyphens": False}
        return f"{tag:4}- " + "\n      ".join(textwrap.wrap(value, 20, **whole)) + "\n"

    return "\n".join(
        "".join(
            [lines("PMID", d.id), lines("TI", d.title), lines("AB", d.text)]
            + [lines("MH", label) for label in d.labels]
        )
        for d in documents
    )


def as_ris(documents):
    return "".join(
        f"TY  - JOUR\nAN  - {d.id}\nTI  - {d.title}\nAB  - {d.text}\n"
        + "".join(f"KW  - {label}\n" for label in d.labels)
        + "ER  - \n"
        for d in documents
    )


def as_xml(documents):
    def record(d):
        inside = f"<ArticleTitle>{escape(d.title)}</ArticleTitle>"
        inside += f"<Abstract><AbstractText>{escape(d.text)}</AbstractText></Abstract>"
        labels = "".join(f"<DescriptorName>{label}</DescriptorName>" for label in d.labels)
        return citations.article(d.id, inside, after=f"<MeshHeadingList>{labels}</MeshHeadingList>")

    return citations.article_set(*map(record, documents))


def as_table(delimiter):
    def write(documents):
        content = io.StringIO()
        rows = [[d.id, d.title, d.text, "|".join(d.labels)] for d in documents]
        csv.writer(content, delimiter=delimiter).writerows(
            [["id", "title", "text", "labels"], *rows]
        )
        return content.getvalue()

    return write


WRITERS = {
    "medline": as_medline,
    "ris": as_ris,
    "xml": as_xml,
    "csv": as_table(","),
    "tsv": as_table("\t"),
    "semicolons": as_table(";"),
    "jsonl": lambda documents: "\n".join(json.dumps(d.to_json()) for d in documents),
    "json": lambda documents: json.dumps([d.to_json() for d in documents], indent=1),
}


@pytest.mark.parametrize("kind", WRITERS)
@seeded
@given(documents=st.lists(citation, min_size=1, max_size=3, unique_by=lambda d: d.id))
def test_documents_read_back_as_written(documents_in, kind, documents):
    assert documents_in(WRITERS[kind](documents)) == documents


VOCABULARY_LINES = {
    "mesh-ascii": lambda number, name: f"*NEWRECORD\nMH = {name}\nUI = D{number:06}\n\n",
    "mesh-trees": lambda number, name: f"{name};A01.{number}\n",
    "icd-lists": lambda number, name: f"A{number}    {name}\n",
    "annif": lambda number, name: f"<http://example.org/{number}>\t{name}\n",
}


@pytest.mark.parametrize("kind", VOCABULARY_LINES)
@seeded
@given(written=st.lists(names, min_size=1, max_size=5, unique=True))
def test_names_read_back_as_written(vocabulary_in, kind, written):
    content = "".join(VOCABULARY_LINES[kind](100 + at, name) for at, name in enumerate(written))
    labels = vocabulary_in(content).values()
    assert [label.name for label in labels if label.assignable] == written


SAMPLES = {
    read_documents: {
        "pubmed-xml": citations.XML,
        "medline": citations.MEDLINE,
        "ris": citations.RIS,
        "table": citations.CSV,
        "notes": clinical.NOTES,
        "codes": clinical.CODES,
        "fhir": json.dumps(clinical.BUNDLE),
        "jsonl": WRITERS["jsonl"](citations.DOCUMENTS),
        "json": WRITERS["json"](citations.DOCUMENTS),
        "annif": "A text\t<http://example.org/a>\nMore\t<http://example.org/b>\n",
        "xlsx": citations.workbook(citations.ROWS),
    },
    read_vocabulary: {
        "mesh-xml": vocabularies.MESH_XML,
        "mesh-ascii": vocabularies.MESH_ASCII,
        "mesh-trees": vocabularies.MESH_TREES,
        "vocabulary-table": citations.VOCABULARY,
        "tabular": vocabularies.TABULAR,
        "index": vocabularies.INDEX,
        "icd-lists": "0010  Cholera\n0011  Cholera, other\nV01   Contact\n",
        "turtle": vocabularies.TURTLE,
        "rdf": vocabularies.RDF_XML,
        "exported": '{"labelkin_vocabulary":1,"labels":1}\n{"id":"a","name":"b","parents":["c"]}',
    },
}
insertions = st.sampled_from([b"", *(bytes([byte]) for byte in b'"\n\r\0\t,;<>[]{}-9\xff')])
edits = st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 30), insertions), max_size=4)


@pytest.mark.parametrize(
    ("read", "kind"), [(read, kind) for read, samples in SAMPLES.items() for kind in samples]
)
@seeded
@given(edits=edits)
def test_a_damaged_file_raises_only_our_own_error(saved, read, kind, edits):
    sample = SAMPLES[read][kind]
    content = bytearray(sample.encode() if isinstance(sample, str) else sample)
    for place, length, inserted in edits:
        start = place % (len(content) + 1)
        content[start : start + length] = inserted
    message = ""
    with warnings.catch_warnings(action="ignore"):
        try:
            list(read(saved(bytes(content))))
        except LabelkinError as error:
            message = str(error)
    assert "\n" not in message

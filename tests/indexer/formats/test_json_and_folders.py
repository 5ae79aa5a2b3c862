import json
from itertools import count, islice

import pytest

from labelkin import Document, InputError, LabelkinWarning, Span, read_documents
from labelkin.reading import documents_of

CAT, DOG = "http://example.org/cat", "http://example.org/dog"


def test_json_lines_take_the_usual_names_and_keep_the_rest(documents_in):
    spans = [{"label": "a", "text": "x", "offsets": [[0, 1]]}]
    record = {"PMID": 7, "abstract": "x", "labels": ["a", 5], "year": "2020", "spans": spans}
    assert documents_in(json.dumps(record | {"source": {"n": 1}}) + "\n\n", "a.jsonl.gz") == [
        Document(
            id="7",
            text="x",
            labels=("a", "5"),
            year=2020,
            spans=(Span("a", "x", ((0, 1),)),),
            metadata={"source": {"n": 1}},
        )
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "2", "text": "cut', "not valid JSON"),
        ("[1]", "a record must be a JSON object"),
        ('{"text": ["a"]}', "'text' must be a string"),
        ('{"text": "a", "labels": [null]}', "'labels' must be a list of strings"),
        ('{"text": "a", "year": 99999999999}', "'year' must be a year"),
        ('{"id": "2", "Inhalt": "a"}', "found no field of text or labels among 'id', 'Inhalt'"),
    ],
)
def test_a_bad_line_is_named(documents_in, line, message):
    with pytest.raises(InputError, match=f"input, line 2: {message}"):
        documents_in('{"id": "1", "text": "a"}\n' + line)


def test_a_named_field_may_be_missing_from_some_records_but_not_all(documents_in):
    content = '{"text": "a"}\n{"text": "b", "tags": ["x"]}\n'
    assert [each.labels for each in documents_in(content, labels_field="tags")] == [(), ("x",)]
    with pytest.raises(InputError, match="no field is named 'tagz'"):
        documents_in(content, labels_field="tagz")


ARTICLE = '{"pmid": "3", "title": "T", "abstractText": "é", "meshMajor": ["Mice"], "year": "1983"}'


@pytest.mark.parametrize(
    "form", ['{"articles": [\n%s]}', "{'articles'=[\n%s]}", '{"documents":[%s]}', "[\n%s\n]"]
)
def test_bioasq_and_json_arrays(documents_in, form):
    expected = [Document(id="3", title="T", text="é", labels=("Mice",), year=1983)] * 2
    content = form % f"{ARTICLE},\n{ARTICLE}"
    assert documents_in(content) == expected
    assert documents_in(content.encode("latin-1"), encoding="latin-1") == expected
    with pytest.raises(InputError, match="input, record 2: the JSON is malformed or cut short"):
        documents_in(content[:-20])


@pytest.mark.parametrize(
    "content",
    [
        f"Pets\t<{CAT}> <{DOG}>\n",
        f'My corpus\n"Pets"\t"<{CAT}> <{DOG}>"\n',
        f"text,subject_uris\nPets,{CAT} {DOG}\n",
        json.dumps({"text": "Pets", "subjects": [{"uri": CAT}, {"uri": DOG}]}),
    ],
)
def test_annifs_short_texts(documents_in, content):
    [document] = documents_in(content)
    assert (document.text, document.labels) == ("Pets", (CAT, DOG))
    assert document.id == Document(text="Pets").text_hash


def test_a_folder_of_texts_with_annifs_subject_files(saved, tmp_path):
    saved("Date, Title\r\nCats purr.\r\n", "corpus/a.txt")
    saved(f"<{CAT}>\tcats\n", "corpus/a.tsv")
    saved("Dogs bark.", "corpus/more/b.1.txt")
    saved("dogs\nAged, 80 and over\n", "corpus/more/b.1.key")
    subjects = [{"uri": DOG, "label": "dogs"}]
    record = {"text": "Woof", "metadata": {"title": "T"}, "subjects": subjects}
    saved(json.dumps(record, indent=1), "corpus/z.json")
    saved("hidden", "corpus/.c.txt")
    saved(b"%PDF\0\0\0\0", "corpus/a.pdf")
    with pytest.warns(LabelkinWarning, match="passed over .* a.pdf"):
        documents = list(read_documents(tmp_path / "corpus"))
    assert documents == [
        Document(id="a", text="Date, Title\nCats purr.", labels=(CAT,), label_names={CAT: "cats"}),
        Document(id="more/b.1", text="Dogs bark.", labels=("dogs", "Aged, 80 and over")),
        Document(id="z", title="T", text="Woof", labels=(DOG,), label_names={DOG: "dogs"}),
    ]


def test_a_missing_file_is_refused_before_any_is_read(saved, tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: no such file"):
        read_documents(saved('{"text": "a"}'), tmp_path / "absent.csv")


def test_an_endless_iterable_is_streamed():
    texts = (f"text {number}" for number in count())
    assert [each.text for each in islice(documents_of([texts], None), 2)] == ["text 0", "text 1"]


def test_options_are_checked(saved):
    path = saved("Only words.")
    assert next(read_documents(path, input_format="text")).text == "Only words."
    with pytest.raises(TypeError, match="colour"):
        read_documents(path, colour="red")
    with pytest.raises(InputError, match="'zip' is no text encoding"):
        read_documents(path, encoding="zip")
    with pytest.raises(InputError, match="no format is named 'pdf'; use one of annif, "):
        list(read_documents(path, input_format="pdf"))

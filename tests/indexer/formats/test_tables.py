import pytest

from labelkin import Document, InputError
from tests.support import citations

CLEAN = [Document(id="12345", title="T", text="Some text", labels=("a", "b"))]


@pytest.mark.parametrize(
    "content",
    [
        "id,title,text,labels\n12345,T,Some text,a|b\n",
        'PMID;TITLE;abstract;mesh_terms\n12345;T;Some text;"a; b"\n',
        "pmid\tTitle\tAbstract\tMeSH Terms\n12345\tT\tSome text\ta; b\n",
        "My search, March\n\nid,title,text,labels\n,,,\n-,-,-,-\n12345,T,Some text,a|b\n\n",
        "sep=;\nid;title;text;labels;;\n12345,0;T;Some text;a|b;;\n",
        ' id , title , text , labels\n12345.0, T , "Some text", a | b\n',
        "labels,text,title,id\n\"['a', 'b']\",Some text,T,1.2345E+04\nlabels,text,title,id\n",
        'id,title,text,labels\n12345,T\0,Some text,"a\nb"',
        citations.workbook(
            [["Read me"]],
            [
                ["A title"],
                [],
                ["ID", "Title", "Text", "Labels"],
                [12345.0, "T", "Some text", "a|b"],
            ],
        ),
    ],
    ids=range(9),
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(documents_in, content):
    assert documents_in(content) == CLEAN


def test_other_column_names_are_given_as_options(documents_in):
    content = "Nr,Kopf,Inhalt,Schlagworte\n12345,T,Some text,a|b\n"
    with pytest.raises(InputError, match=r"'Nr', 'Kopf', 'Inhalt', 'Schlagworte'.*--text-field"):
        documents_in(content, "a.csv")
    fields = {"id_field": "nr", "title_field": "Kopf", "text_field": "Inhalt"}
    assert documents_in(content, labels_field="Schlagworte", **fields) == CLEAN
    with pytest.raises(InputError, match="no column is named 'Tags'; give --labels-field one of"):
        documents_in(content, labels_field="Tags", **fields)


def test_other_columns_are_kept_as_metadata(documents_in):
    [document] = documents_in("id,text,DOI,Empty,patient_id\n1,x,10.1/a,,7.0\n")
    assert (document.metadata, document.group) == ({"DOI": "10.1/a"}, "7")


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_long_cell_with_line_breaks_is_read_whole(documents_in, delimiter):
    text = 'a "line", of\ttext\n' * 12_000 + "end"
    quoted = text.replace('"', '""')
    content = f'id{delimiter}text\n1{delimiter}"{quoted}"\n2{delimiter}x\n'
    assert [each.text for each in documents_in(content)] == [text, "x"]


def test_two_stray_quotes_swallow_no_row(documents_in):
    assert [each.text for each in documents_in('id\ttext\n1\t"a\n2\t5"\n')] == ['"a', '5"']


def test_tabs_need_no_quoting(documents_in):
    texts = ['"Never closed', 'A 5" nail', '"Quoted" at first', '"Open again']
    content = "id\ttext\tlabels\n" + "".join(f"1\t{text}\ta\n" for text in texts)
    assert [each.text for each in documents_in(content)] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,text,labels\n1,a,x\n2,Hello, world,x\n",
            "line 3: the row has 4 cells and the header 3",
        ),
        ("id,text,labels\n1,cut sh", "line 2: the row has 2 cells"),
        ("id,text\n1.23457E+11,x\n", "line 2: a spreadsheet rounded the id"),
        ("id,text,Text\n1,a,b\n", "several columns are named 'text'"),
        (b"id,text\n1,a\n2,M\xe9ni\xe8re\n", "input, line 3: the text is not UTF-8.*--encoding"),
        ("id,text\n1,a\n".encode("utf-16"), "input: the text is not UTF-8.*--encoding"),
        (citations.workbook(citations.ROWS)[:-200], "not a readable .xlsx workbook"),
        ("", "input: the file is empty"),
        (b"\0\1\2" * 100, "no format that labelkin knows"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_safely_is_refused_with_the_cause(documents_in, content, message):
    with pytest.raises(InputError, match=message):
        documents_in(content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(documents_in, encoding):
    content = "id\ttext\n1\tMénière’s\n".encode(encoding)
    assert documents_in(content, encoding=encoding)[0].text == "Ménière’s"


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("HUMANS; oldest old; acetylsalicylic acid", ("D006801", "D000369", "D001241")),
        ("Aged, 80 and over", ("D000369",)),
        ("Aged, Aged, 80 and over,Humans", ("D000368", "D000369", "D006801")),
        ("D006801,D000368 D001241", ("D006801", "D000368", "D001241")),
        ("Humans|Unheard, of|humans", ("D006801", "Unheard, of")),
        ("*Aspirin/therapeutic use", ("D001241",)),
        ("<http://id.nlm.nih.gov/mesh/2024/D006801>", ("D006801",)),
    ],
)
def test_labels_become_the_vocabularys_ids(documents_in, vocabulary_in, cell, labels):
    mesh = vocabulary_in(citations.VOCABULARY)
    assert documents_in(f'text,labels\nx,"{cell}"\n', vocabulary=mesh)[0].labels == labels


def test_ids_are_opaque_outside_mesh(documents_in):
    assert documents_in("text,labels\nx,*a/blood|b.1*\n")[0].labels == ("*a/blood", "b.1*")

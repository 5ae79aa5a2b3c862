import gzip
import io

import pytest
import rispy

from labelkin import Document, InputError, read_documents
from tests.support import citations
from tests.support.citations import MEDLINE, RIS, article, article_set, deletion, headings

TEXTS = {"xml": citations.XML, "medline": MEDLINE, "ris": RIS, "csv": citations.CSV}
SAVED_AS = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.fixture
def mesh(vocabulary_in):
    return vocabulary_in(citations.VOCABULARY)


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("saving", SAVED_AS)
def test_the_same_citations_give_the_same_documents(documents_in, mesh, kind, saving):
    assert documents_in(SAVED_AS[saving](TEXTS[kind]), vocabulary=mesh) == citations.DOCUMENTS


def test_a_workbook_gives_them_too(documents_in, mesh):
    assert documents_in(citations.workbook(citations.ROWS), vocabulary=mesh) == citations.DOCUMENTS


def test_markup_gives_all_of_its_text_in_order(documents_in):
    inside = """<ArticleTitle><i>E. coli</i> and Ca<sup>2+</sup></ArticleTitle><Abstract>
        <AbstractText>Let <m:math xmlns:m="urn:m"><m:mi>x</m:mi><m:mo>=</m:mo><m:mn>1</m:mn>
        </m:math> hold.</AbstractText><AbstractText><b>Only</b></AbstractText><AbstractText/>
        <AbstractText Label="UNLABELLED">Last<!-- no --> one.</AbstractText></Abstract>"""
    [document] = documents_in(article_set(article(1, inside)))
    assert (document.title, document.text) == ("E. coli and Ca2+", "Let x=1 hold. Only Last one.")


def test_a_book_has_its_title_and_abstract_and_no_journal(documents_in):
    book = """<PubmedBookArticle><BookDocument><PMID>7</PMID><Book><BookTitle>Whole</BookTitle>
        <PubDate><Year>1993</Year></PubDate></Book><ArticleTitle>Part</ArticleTitle>
        <Abstract><AbstractText>About.</AbstractText></Abstract></BookDocument>
        </PubmedBookArticle>"""
    assert documents_in(article_set(book)) == [
        Document(id="7", title="Part", text="About.", year=1993)
    ]


def test_a_cited_pmid_is_never_the_id(documents_in):
    cited = "<CommentsCorrectionsList><PMID>99</PMID></CommentsCorrectionsList>"
    assert [each.id for each in documents_in(article_set(article(1, after=cited)))] == ["1"]
    with pytest.raises(InputError, match="line 2: the citation has no PMID"):
        documents_in(article_set(article("", after=cited)))


def test_machine_indexing_and_the_names_of_headings_are_kept(documents_in):
    xml = article(1, after=headings("D000001"), attributes='IndexingMethod="Automated"')
    [document] = documents_in(article_set(xml))
    assert document.is_machine_indexed
    assert document.label_names == {"D000001": "Name of D000001"}


def titled(pmid, title, revised=None, **options):
    date = f"<DateRevised><Year>{revised}</Year><Month>1</Month><Day>2</Day></DateRevised>"
    return article(
        pmid, f"<ArticleTitle>{title}</ArticleTitle>", after=date * bool(revised), **options
    )


def test_the_newest_version_wins_and_deletions_apply_in_order(saved):
    first = article_set(
        titled(1, "second version", version=2),
        titled(1, "first version"),
        titled(2, "old"),
        titled(3, "deleted"),
        titled(4, "revised later", 2024),
        deletion(5),
    )
    second = article_set(titled(2, "new"), titled(4, "stale", 2020), titled(5, "back"), deletion(3))
    read = read_documents(saved(first, "a"), saved(second, "b"))
    assert [each.title for each in read] == ["second version", "new", "revised later", "back"]


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16"])
def test_xml_declares_its_own_encoding(documents_in, encoding):
    xml = f'<?xml version="1.0" encoding="{encoding}"?>{article_set(titled(1, "Ménière"))}'
    assert documents_in(xml.encode(encoding))[0].title == "Ménière"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (citations.XML[:-60], r"input, line \d+: the XML is malformed or cut short"),
        (RIS[:-20], "input, line 12: the record has no `ER  -` line"),
        (MEDLINE[:-30], "input, line 15: the record ends before its SO line"),
        (citations.CSV[:-12], "input, line 3: a quote is misplaced or never closed"),
        (MEDLINE.replace("PMID- 9000002\n", ""), "input, line 15: the record has no PMID"),
        (gzip.compress(citations.XML.encode())[:-30], "input: the gzip data is cut short"),
    ],
    ids=["xml", "ris", "medline", "csv", "no PMID", "gzip"],
)
def test_a_damaged_file_is_named_with_the_place(documents_in, content, message):
    with pytest.raises(InputError, match=message):
        documents_in(content)


@pytest.mark.parametrize(
    ("between", "joined"),
    [
        ("      \n      two", "one two"),
        ("\n      two", "one two"),
        ("      AU  - two", "one AU - two"),
        ("AU - two", "one AU - two"),
    ],
)
@pytest.mark.parametrize(
    "form", ["PMID- 1\nAB  - one\n{}\n", "TY  - JOUR\nAB  - one\n{}\nER  - \n"]
)
def test_a_field_goes_on_past_a_line_that_is_blank_or_like_a_tag(
    documents_in, form, between, joined
):
    assert [each.text for each in documents_in(form.format(between))] == [joined]


def test_a_tag_pasted_from_a_web_page_is_still_a_tag(documents_in):
    assert documents_in("PMID- 1\nTI  - T\nAB\xa0\xa0–\xa0Text\n")[0].text == "Text"


def test_endnote_lists_keywords_under_one_tag(documents_in):
    ris = "Exported today\n\nTY - JOUR\nKW - Humans\nHIV/AIDS\n*Mice/Genetics\nMice/blood\nER -"
    [document] = documents_in(ris)
    assert (document.labels, document.major) == (("Humans", "HIV/AIDS", "Mice"), ("Mice",))
    assert document.qualifiers == {"Mice": ("genetics", "blood")}


def test_real_ris_reads_as_rispy_reads_it(real_data):
    for path in (real_data / "formats" / "ris").iterdir():
        theirs = rispy.load(io.StringIO(path.read_text("utf-8-sig")))
        expected = [(each["title"].split(), each.get("abstract", "").split()) for each in theirs]
        ours = [(each.title.split(), each.text.split()) for each in read_documents(path)]
        assert ours == expected


def test_every_real_export_is_recognised(real_data):
    marks = {"medline": "PMID- ", "pubmed_xml": "</Pubmed", "bioasq": '"pmid"'}
    for kind, mark in marks.items():
        for path in (real_data / "formats" / kind).iterdir():
            documents = list(read_documents(path))
            assert 0 < len(documents) <= path.read_text().count(mark)
            assert all(each.id.isdigit() and each.year for each in documents)

"""Two invented citations in each of the formats that carry citations, and their vocabulary."""

import io

import openpyxl

from labelkin import Document

VOCABULARY = """id\tname\tsynonyms\ttree_numbers
D006801\tHumans\t\tB01
D000368\tAged\tElderly\tM01
D000369\tAged, 80 and over\tOldest Old\tM01.080
D001241\tAspirin\tAcetylsalicylic Acid\tD02
D001249\tAsthma\t\tC08
"""

DOCUMENTS = [
    Document(
        id="9000001",
        title="Aspirin in the very old.",
        text="AIM: To test β-blockers, and aspirin. RESULTS: IL-2 fell.",
        labels=("D000369", "D001241", "D006801"),
        major=("D001241",),
        qualifiers={"D001241": ("adverse effects", "therapeutic use")},
        journal="Invented medicine",
        year=2017,
    ),
    Document(
        id="9000002",
        title="Asthma.",
        labels=("D001249",),
        major=("D001249",),
        journal="Invented lungs",
        year=1998,
    ),
]


def article(pmid, inside="<ArticleTitle>T</ArticleTitle>", *, after="", version=1, attributes=""):
    """A PubmedArticle with `inside` in its Article, and `after` behind that."""
    return f"""<PubmedArticle><MedlineCitation {attributes}><PMID Version="{version}">{pmid}</PMID>
        <Article>{inside}</Article>{after}</MedlineCitation></PubmedArticle>"""


def article_set(*records):
    return "<PubmedArticleSet>\n" + "\n".join(records) + "\n</PubmedArticleSet>\n"


def headings(*ids):
    names = (f'<DescriptorName UI="{each}">Name of {each}</DescriptorName>' for each in ids)
    inside = "".join(f"<MeshHeading>{name}</MeshHeading>" for name in names)
    return f"<MeshHeadingList>{inside}</MeshHeadingList>"


def deletion(*pmids):
    return f"<DeleteCitation>{''.join(f'<PMID>{each}</PMID>' for each in pmids)}</DeleteCitation>"


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


XML = '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n' + article_set(
    article(
        9000001,
        """<Journal><JournalIssue><PubDate><MedlineDate>Summer 2017</MedlineDate></PubDate>
        </JournalIssue><Title>Invented medicine</Title></Journal>
        <ArticleTitle>Aspirin in the <i>very</i> old.</ArticleTitle>
        <Abstract><AbstractText Label="AIM">To test &#x3b2;-blockers, and aspirin.</AbstractText>
        <AbstractText Label="RESULTS">IL-2 fell.</AbstractText>
        <CopyrightInformation>Not text.</CopyrightInformation></Abstract>""",
        after="""<MeshHeadingList>
        <MeshHeading><DescriptorName UI="D000369">Aged, 80 and over</DescriptorName></MeshHeading>
        <MeshHeading><DescriptorName UI="D001241" MajorTopicYN="N">Aspirin</DescriptorName>
          <QualifierName MajorTopicYN="N">adverse effects</QualifierName>
          <QualifierName MajorTopicYN="Y">therapeutic use</QualifierName></MeshHeading>
        <MeshHeading><DescriptorName UI="D006801">Humans</DescriptorName></MeshHeading>
        </MeshHeadingList>""",
    ),
    article(
        9000002,
        """<Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>
        </JournalIssue><Title>Invented lungs</Title></Journal>
        <ArticleTitle>Asthma.</ArticleTitle>""",
        after="""<MeshHeadingList><MeshHeading>
        <DescriptorName UI="D001249" MajorTopicYN="Y">Asthma</DescriptorName>
        </MeshHeading></MeshHeadingList>""",
    ),
)

MEDLINE = """PMID- 9000001
OWN - NLM
DP  - 2017 Summer
TI  - Aspirin in the very old.
AB  - AIM: To test β-blockers, and aspirin. RESULTS:
      IL-2 fell.
JT  - Invented medicine
MH  - Aged, 80 and over
MH  - Aspirin/adverse effects/*therapeutic
      use
MH  - Humans
EDAT- 2017/07/01 00:00
SO  - Inv Med. 2017.

PMID- 9000002
OWN - NLM
DP  - 1998 Dec-1999 Jan
TI  - Asthma.
JT  - Invented lungs
MH  - *Asthma
SO  - Inv Lungs. 1998.

"""

RIS = """TY  - JOUR
TI  - Aspirin in the very old.
T2  - Invented medicine
AB  - AIM: To test β-blockers, and aspirin. RESULTS: IL-2 fell.
PY  - 2017
AN  - 9000001
KW  - Aged, 80 and over
KW  - Aspirin/adverse effects/*therapeutic use
KW  - Humans
ER  -

TY  - JOUR
T1  - Asthma.
JF  - Invented lungs
Y1  - 1998/12//
UR  - https://pubmed.ncbi.nlm.nih.gov/9000002/
KW  - *Asthma
ER  -

"""

ROWS = [
    ["PMID", "Title", "Abstract", "MeSH Terms", "Journal/Book", "Publication Year"],
    [
        9000001,
        DOCUMENTS[0].title,
        DOCUMENTS[0].text,
        "Aged, 80 and over; Aspirin/adverse effects/*therapeutic use; Humans",
        "Invented medicine",
        2017,
    ],
    [9000002, "Asthma.", "", "*Asthma", "Invented lungs", 1998],
]
CSV = "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS)

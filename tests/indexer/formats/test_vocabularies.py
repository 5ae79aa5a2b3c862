import pytest

from labelkin import InputError, Label, read_vocabulary
from tests.support import citations

MESH_XML = """<?xml version="1.0"?><!DOCTYPE DescriptorRecordSet SYSTEM "desc.dtd">
<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D000368</DescriptorUI><DescriptorName><String>Aged</String>
  </DescriptorName><TreeNumberList><TreeNumber>M01</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><SeeRelatedList><DescriptorUI>D999999</DescriptorUI></SeeRelatedList>
  <DescriptorUI>D000369</DescriptorUI>
  <DescriptorName><String>Aged, 80 and over</String></DescriptorName>
  <TreeNumberList><TreeNumber>M01.080</TreeNumber></TreeNumberList>
  <ConceptList><Concept><TermList><Term><String>Aged, 80 and over</String></Term>
  <Term><String>Oldest Old</String></Term></TermList></Concept></ConceptList></DescriptorRecord>
</DescriptorRecordSet>"""
MESH_ASCII = """*NEWRECORD\nRECTYPE = D\nMH = Aged\nMN = M01\nUI = D000368\n
*NEWRECORD\nRECTYPE = D\nMH = Aged, 80 and over\nPRINT ENTRY = Oldest Old|T100|NON
MN = M01.080\nUI = D000369\n"""
MESH_TABLE = """MeSH, March\nID;Name;Synonyms;Tree numbers
D000368;Aged;;M01\nD000369;Aged, 80 and over;Oldest Old;M01.080\n"""
MESH_TREES = "Aged;M01\nAged, 80 and over;M01.080\n"


def diag(code, name, inside=""):
    return f"<diag><name>{code}</name><desc>{name}</desc>{inside}</diag>"


def notes(kind, *texts):
    return f"<{kind}>{''.join(f'<note>{text}</note>' for text in texts)}</{kind}>"


SEVENTHS = """<sevenChrDef><extension char="A">initial encounter</extension>
    <extension char="S">sequela</extension></sevenChrDef>"""
NO_SEQUELA = notes("notes", "7th character S does not apply to codes with 6th character 7 - death")
EXCLUDES = notes("excludes1", "diabetes (any) (E10-E11 with .4-)", "injury (S02.-, S06.0-S06.9)")
TABULAR = f"""<ICD10CM.tabular><chapter><name>4</name><desc>Endocrine (E00-E89)</desc>
<section id="E08-E13"><desc>Diabetes (E08-E13)</desc>
{diag("E10", "Type 1", diag("E10.4", "Type 1, nerves") + diag("E10.9", "Type 1, plain"))}
{diag("E11", "Type 2", notes("excludes1", "type 1 (E10.-)") + diag("E11.4", "Type 2, nerves"))}
</section><section id="E20"><desc>Glands (E20)</desc>
{diag("E20", "Gland", notes("inclusionTerm", "Tetany") + EXCLUDES + notes("excludes2", "(E10.9)"))}
</section></chapter><chapter><name>19</name><desc>Injury (S00-T88)</desc>
<section id="S00-S09"><desc>Head (S00-S09)</desc>
{diag("S02", "Fracture", SEVENTHS + diag("S02.0", "Fracture of vault"))}
{diag("S06", "Brain", SEVENTHS + NO_SEQUELA + diag("S06.1X7", "Fatal edema"))}
</section></chapter></ICD10CM.tabular>"""
INDEX = """<ICD10CM.index><indexHeading><head col="2">Assault (any)</head></indexHeading><letter>
<mainTerm><title>Diabetes, diabetic<nemod>(sugar)</nemod></title><code>E11.-</code>
<term><title>with</title><term><title>neuritis</title><code>E11.4</code></term></term></mainTerm>
<mainTerm><title>Blow</title><cell col="2">S02.0</cell><cell col="3">--</cell><code>Z99</code>
</mainTerm></letter></ICD10CM.index>"""

ICD9 = [("4010", "Malignant hypertension"), ("4019", "Unspecified hypertension")]
ICD9 += [("38600", "Ménière's disease"), ("E8490", "Home accidents")]

SKOS = "http://www.w3.org/2004/02/skos/core#"
TURTLE = f"""@prefix skos: <{SKOS}> . @prefix x: <http://example.org/> .
x:all a skos:ConceptScheme; skos:prefLabel "Scheme" .
x:pet a skos:Concept; skos:prefLabel "pets"; skos:narrower x:cat .
x:cat a skos:Concept; skos:prefLabel "kissat"@fi, "cats"@en-GB;
  skos:altLabel "moggies", "kisut"@fi .
x:old a skos:Concept; skos:prefLabel "old"; <http://www.w3.org/2002/07/owl#deprecated> true .
"""
RDF_XML = f"""<!DOCTYPE rdf:RDF [<!ENTITY x "http://example.org/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{SKOS}">
<Concept rdf:about="&x;pet"><prefLabel>pets</prefLabel></Concept>
<Concept rdf:about="&x;cat"><prefLabel xml:lang="en">cats</prefLabel>
<prefLabel xml:lang="fi">kissat</prefLabel><altLabel>moggies</altLabel>
<broader rdf:resource="&x;pet"/></Concept></rdf:RDF>"""
CAT, PET = "http://example.org/cat", "http://example.org/pet"


@pytest.mark.parametrize(
    "files", [[MESH_XML], [MESH_ASCII], [MESH_TABLE], [MESH_TREES, MESH_ASCII]], ids=range(4)
)
def test_each_form_of_mesh_gives_the_same_labels(vocabulary_in, files):
    mesh = vocabulary_in(*files)
    uri = "http://id.nlm.nih.gov/mesh/D000369"
    assert (mesh.system, list(mesh)) == ("mesh", ["D000368", "D000369"])
    assert mesh["D000369"] == Label(
        "D000369", "Aged, 80 and over", ("Oldest Old",), uri, ("D000368",), ("M01.080",)
    )


def test_the_tree_file_alone_serves_citations_by_their_names(vocabulary_in, documents_in):
    trees = vocabulary_in(MESH_TREES)
    assert trees.parents("Aged, 80 and over") == ["Aged"]
    labels = documents_in(citations.XML, vocabulary=trees)[0].labels
    assert labels == ("Aged, 80 and over", "D001241", "D006801")


def test_a_later_file_renames_and_adds(vocabulary_in):
    mesh = vocabulary_in(MESH_XML, "id,name,synonyms\nD000368,Older People,Seniors\n")
    assert (mesh["D000368"].name, mesh["D000368"].synonyms) == ("Older People", ("Aged", "Seniors"))
    assert mesh["D000368"].tree_numbers == ("M01",)


def test_the_tabular_list_gives_hierarchy_and_billable_codes(vocabulary_in):
    codes = vocabulary_in(TABULAR)
    assert codes.system == "icd10cm"
    assert codes.ancestors("S02.0XXA") == ["S02.0", "S02", "S00-S09", "S00-T88"]
    assert codes.ancestors("E20") == ["E20-E20", "E00-E89"]
    assert codes["S02.0XXS"].name == "Fracture of vault, sequela"
    assert codes["E20"].synonyms == ("Tetany",)
    assert [code for code in codes if codes[code].assignable] == (
        "E10.4 E10.9 E11.4 E20 S02.0XXA S02.0XXS S06.1X7A".split()
    )


def test_excludes1_is_expanded_to_labels(vocabulary_in):
    codes = vocabulary_in(TABULAR)
    assert codes["E20"].excludes == ("E10.4", "E11.4", "S02", "S06.1X7")
    assert codes.conflicts(["E10.9", "E11.4"]) == {"E10.9": ("E11.4",), "E11.4": ("E10.9",)}
    assert codes.conflicts(["E10.9", "E20"]) == {"E10.9": (), "E20": ()}


def test_the_index_adds_synonyms_but_no_codes(vocabulary_in):
    codes = vocabulary_in(INDEX, TABULAR)
    assert codes["E11.4"].synonyms == ("Diabetes, with neuritis",)
    assert (codes["E11"].name, codes["E11"].assignable) == ("Type 2", False)
    assert codes["S02.0"].synonyms == ("Blow, Assault",)
    assert "Z99" not in codes


def test_the_order_and_codes_files_agree(vocabulary_in):
    rows = [("S02", 0, "Fracture"), ("S020", 0, "Fracture"), ("S020XXA", 1, "Fracture, first")]
    order = "".join(f"00001 {code:7} {flag} {'Short':60} {name}\n" for code, flag, name in rows)
    for codes in (vocabulary_in(order), vocabulary_in("S020XXA Fracture, first\n")):
        assert codes["S02.0XXA"] == Label("S02.0XXA", "Fracture, first", parents=("S02.0",))
        above = codes.ancestors("S02.0XXA")
        assert above == ["S02.0", "S02", "S00-T88"]
        assert not any(codes[each].assignable for each in above)


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{code:5} {name}\r\n" for code, name in ICD9).encode("latin-1"),
        citations.workbook([["DIAGNOSIS CODE", "LONG DESCRIPTION", "SHORT DESCRIPTION"], *ICD9]),
        "ICD9_CODE,SHORT_TITLE,LONG_TITLE\n" + "".join(f"{c},x,{name}\n" for c, name in ICD9),
        "icd_code,icd_version,long_title\nV01,10,x\n" + "".join(f"{c},9,{n}\n" for c, n in ICD9),
    ],
    ids=["CMS text", "CMS workbook", "MIMIC-III", "MIMIC-IV"],
)
def test_icd_9_gets_its_implied_categories(vocabulary_in, content):
    codes = vocabulary_in(content, code_system="icd9cm")
    assert [code for code in codes if codes[code].assignable] == "401.0 401.9 386.00 E849.0".split()
    assert codes["386.00"].name == "Ménière's disease"
    assert codes["401"] == Label("401", "Hypertension", parents=("390-459",), assignable=False)
    assert codes.ancestors("E849.0") == ["E849", "E000-E999"]
    assert codes.resolve("e8490") == "E849.0"


def test_a_plain_table_of_codes_matches_with_or_without_the_dot(vocabulary_in):
    codes = vocabulary_in("id,name\nE11.9,Diabetes\n4019,Hypertension\n1.1,Other\n")
    assert [codes.resolve(each) for each in ("e119", "401.9", "11")] == ["E11.9", "4019", None]


@pytest.mark.parametrize("content", [TURTLE, RDF_XML], ids=["turtle", "xml"])
def test_skos_counts_labels_with_no_language(vocabulary_in, content):
    assert list(vocabulary_in(content).values()) == [
        Label(CAT, "cats", ("moggies",), CAT, (PET,)),
        Label(PET, "pets", uri=PET),
    ]
    assert vocabulary_in(content, language="finnish")[CAT].name == "kissat"


@pytest.mark.parametrize(
    "content", [f"<{CAT}>\tcats\t12\n", f"uri,notation,label_fi,label_en\n{CAT},12,kissat,cats\n"]
)
def test_annifs_vocabularies(vocabulary_in, content):
    assert list(vocabulary_in(content).values()) == [Label(CAT, "cats", uri=CAT)]


def test_our_table_may_quote_nothing(vocabulary_in):
    table = vocabulary_in('id\tname\tparents\tassignable\na/*\t"5" nail\t\tno\nb\t"B\ta/*\n')
    assert list(table.values()) == [
        Label("a/*", '"5" nail', assignable=False),
        Label("b", '"B', parents=("a/*",)),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([TABULAR, "4019  Hypertension\n"], "vocabulary1 is icd9cm, but .*vocabulary0 is icd10cm"),
        (["icd_code,icd_version,long_title\nV01,9,a\nV01,10,b\n"], "--code-system"),
        ([INDEX], "only adds synonyms"),
        (["0010  Cholera\n38600 Ménière\n"], "line 2: .*--encoding utf-8"),
        ([MESH_ASCII[:-10]], "line 7: the record lacks its MH or its UI"),
        (["*NEWRECORD\nRECTYPE = Q\nSH = blood\n"], "holds no headings"),
        ([TURTLE[:-9]], "the RDF is malformed or cut short"),
        (["id,name\n"], "holds no label"),
        (["id,name\n,x\n"], "line 2: the label has no id"),
        (["id,Wort\n1,x\n"], "needs the columns 'id' and 'name'; found 'id', 'Wort'"),
        ([""], "the file is empty"),
    ],
    ids=range(11),
)
def test_a_bad_vocabulary_is_refused_with_the_cause(vocabulary_in, files, message):
    with pytest.raises(InputError, match=message):
        vocabulary_in(*files)


def test_the_real_tabular_list_implies_the_published_codes(real_data):
    """The order file is a year older: that year, 487 codes came and 28 went."""
    folder = real_data / "icd"
    tabular = read_vocabulary(folder / "icd10cm-tabular-2026.xml.gz")
    derived = {code for code, label in tabular.items() if label.assignable}
    listed = read_vocabulary(folder / "icd10cm-order-2025.txt.gz")
    published = {code for code, label in listed.items() if label.assignable}
    assert (len(derived - published), len(published - derived)) == (487, 28)

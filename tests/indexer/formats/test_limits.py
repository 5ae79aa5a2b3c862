import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from labelkin import InputError, LimitError, read_documents, read_vocabulary
from tests.support.citations import article, article_set

MEGABYTE = 1 << 20
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
import labelkin
try:
    list(labelkin.read_documents(sys.argv[1]))
except labelkin.LimitError as error:
    print(error)
"""


def zip_bomb():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 40 * MEGABYTE)
    return content.getvalue()


OVER_A_LIMIT = {
    "long line": (lambda: b'{"text": "' + b"a" * 40 * MEGABYTE, "limit of 32 MB"),
    "long text": (lambda: b'{"text": "' + b"a" * 11_000_000 + b'"}', "10,000,000 characters"),
    "many values": (lambda: b'{"x": [' + b"[]," * 9_000_000 + b"1]}", "1,000,000 parts"),
    "long value": (lambda: b'[{"text": "' + b"a" * 40 * MEGABYTE, "limit of 32 MB"),
    "open quote": (lambda: b'id,text\n1,"' + (b"a" * 999 + b"\n") * 40_000, "limit of 32 MB"),
    "many tags": (lambda: b"<PubmedArticleSet>" + b"<a/>" * 7_000_000, "1,000,000 parts"),
    "many lines": (lambda: b"PMID- 1\nTI  - a\n" + b"\n" * 9_000_000, "1,000,000 parts"),
    "deep line": (lambda: b'{"x": ' + b"[" * 101 + b"]" * 101 + b"}", "100 levels"),
    "very deep line": (lambda: b'{"x": ' + b"[" * 9999 + b"]" * 9999 + b"}", "100 levels"),
    "deep array": (lambda: b'[{"x": ' + b"[" * 100_000, "100 levels"),
    "deep XML": (lambda: b"<PubmedArticleSet>" + b"<a>" * 100_000, "256 levels"),
    "gzip bomb": (
        lambda: gzip.compress(b'{"text": "a"}' + b"\n" * 50 * MEGABYTE) * 100,
        "250 times",
    ),
    "zip bomb": (zip_bomb, "250 times"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("kind", OVER_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_memory_cap(saved, kind):
    content, message = OVER_A_LIMIT[kind]
    path = saved(content())
    result = subprocess.run(
        [sys.executable, "-c", CAPPED, path],
        capture_output=True,
        text=True,
        env={"OPENBLAS_NUM_THREADS": "1"},  # openpyxl imports numpy, whose threads take room.
    )
    path.unlink()
    assert message in result.stdout, result.stderr


def test_a_record_of_100_000_words_is_far_within_the_limits(documents_in):
    [document] = documents_in('{"text": "%s"}' % ("fever, " * 100_000), "notes.jsonl.gz")
    assert len(document.text.split()) == 100_000


def test_a_long_id_is_refused(documents_in):
    with pytest.raises(LimitError, match=r"line 1: .*512 bytes"):
        documents_in('{"id": "%s", "text": "a"}' % ("x" * 513))


BOMB = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize("padding", ["", f"<!--{'x' * 70_000}-->"], ids=["plain", "late"])
@pytest.mark.parametrize("kind", ["bomb", "external"])
def test_entities_are_never_resolved(saved, kind, padding):
    secret = saved("classified", "secret")
    entities = BOMB if kind == "bomb" else f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">'
    body = article_set(article(1, "<ArticleTitle>&e9;</ArticleTitle>"))
    path = saved(f"<!DOCTYPE PubmedArticleSet [{padding}{entities}]>{body}")
    with pytest.raises(InputError, match="entit"):
        list(read_documents(path, input_format="pubmed-xml" if padding else None))
    rdf = '<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">&e9;</RDF>'
    with pytest.raises(InputError, match=r"(?i)entity"):
        read_vocabulary(saved(f"<!DOCTYPE RDF [{entities}]>{rdf}"))


def test_an_external_dtd_is_not_loaded(saved, documents_in):
    dtd = saved('<!ENTITY e "classified">', "own.dtd")
    body = article_set(article(1, "<ArticleTitle>&e;</ArticleTitle>"))
    [document] = documents_in(f'<!DOCTYPE PubmedArticleSet SYSTEM "{dtd.as_uri()}">{body}')
    assert document.title == "&e;"

import gzip
import json
import re
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from labelkin import BusyError, Collection, Document, InputError, Label, LabelkinWarning, Vocabulary
from labelkin.folder import CollectionFolder
from tests.indexer.formats.test_encounters import CODES, NOTES
from tests.indexer.formats.test_vocabularies import TABULAR
from tests.support import citations, corpus
from tests.support.citations import article, article_set, deletion, headings

GOOD = '{"id": "1", "text": "one", "labels": ["a"]}\n'


@pytest.fixture
def empty():
    with Collection.create("c") as collection:
        yield collection


def stored(collection):
    return {document.id: document for document in collection.export()}


def test_index_ends_with_counts_and_a_second_run_changes_nothing(run, saved, home):
    more = '{"id": "3", "text": "x"}\n{"id": "4", "text": "y", "labels": ["Unheard", "Asthma"]}\n'
    files = [saved(citations.RIS, "a"), saved(more, "b")]
    arguments = ["index", "c", *files, "--vocabulary", saved(citations.VOCABULARY, "v")]
    first = run(*arguments)
    assert "4 added, 0 replaced, 0 deleted, 0 unchanged, 1 without labels" in first.stdout
    assert "Labels: 5 added, 1 unknown" in first.stdout
    assert first.stderr.count("Unheard") == 1
    written = (home / "c" / "vocabulary.json").stat().st_mtime_ns
    assert "Nothing changed: c holds 4 documents and 5 labels." in run(*arguments).stdout
    assert (home / "c" / "vocabulary.json").stat().st_mtime_ns == written
    assert '"labels":["Unheard","D001249"]' in run("export", "c").stdout


def test_standard_input_may_be_gzipped(run):
    result = run("index", "c", "-", "--format", "json", stdin=gzip.compress(citations.XML.encode()))
    assert json.loads(result.stdout)["added"] == 2


def test_update_files_apply_in_order(empty, saved):
    def cited(pmid, label, **options):
        return article(pmid, after=headings(label), **options)

    empty.index(saved(article_set(cited(1, "a"), cited(2, "a"), cited(3, "a", version=2))))
    saved(
        article_set(cited(1, "b"), cited(3, "b"), cited(4, "b"), deletion(2)), "updates/n1.xml.gz"
    )
    saved(article_set(article(5)), "updates/n2.xml.gz")
    saved("checksum", "updates/n2.xml.gz.md5")
    folder = saved(article_set(deletion(4, 99)), "updates/n3.xml.gz").parent
    report = empty.index(folder)
    assert (report.added, report.replaced, report.deleted, report.superseded) == (1, 1, 1, 2)
    assert {k: d.labels for k, d in stored(empty).items()} == {"1": ("b",), "3": ("a",), "5": ()}
    assert not empty.index(folder).has_changes


def test_a_bad_record_changes_nothing(empty, saved):
    empty.index(saved(GOOD))
    before = stored(empty)
    with pytest.raises(InputError, match=r"input, line 3: not valid JSON.*--skip-invalid"):
        empty.index(saved(GOOD.replace('"a"', '"new"') + GOOD.replace("1", "2") + "{cut"))
    assert (stored(empty), list(empty.vocabulary)) == (before, ["a"])


def test_skip_invalid_writes_the_rejects(run, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved("id,text,labels\n1,a,x\n2,b,c,x\n3,d,x\n", "in.csv")
    result = run("index", "c", "in.csv", "--skip-invalid")
    assert "2 added" in result.stdout
    assert "c.rejects.jsonl" in result.stderr
    reject = json.loads((tmp_path / "c.rejects.jsonl").read_text())
    assert (reject["source"], reject["position"], reject["record"]) == (
        "in.csv",
        "line 3",
        "2,b,c,x",
    )
    assert "is being read" in run("index", "c", "in.csv", "--rejects", "in.csv", status=1).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("PMID,Title,Tags\n1,T,a\n", "no labelled document; .*--labels-field.*'Tags'"),
        (article_set(article(1)), "no labelled document"),
        (NOTES, "give the notes and their codes"),
        ("0010  Cholera\n", "give it after --vocabulary"),
    ],
    ids=range(5),
)
def test_a_first_run_that_fails_says_one_line_and_leaves_nothing(run, saved, content, message):
    [line] = run("index", "c", saved(content), status=1).stderr.splitlines()
    assert re.search(message, line)
    assert Collection.list() == []


def test_a_collection_remembers_its_language(run, saved):
    run("index", "c", saved(GOOD), "--language", "es")
    run("index", "c", saved(GOOD), "--language", "Spanish")
    assert "--language es" in run("index", "c", saved(GOOD), "--language", "en", status=1).stderr
    assert "no --shards" in run("index", "c", saved(GOOD), "--shards", "2", status=1).stderr


def test_the_vocabulary_grows_from_names_and_ids_in_any_order(empty, saved):
    names = "id,text,labels\n1,x,ASPIRIN|Cats\n2,y,cats\n"
    empty.index(saved(names, "names"), saved(citations.XML, "xml"))
    assert (empty.vocabulary["D001241"].name, len(empty.vocabulary)) == ("Aspirin", 5)
    assert [stored(empty)[each].labels for each in "12"] == [("D001241", "Cats"), ("Cats",)]


def test_a_label_first_known_by_name_stays_one_label(empty, saved):
    empty.index(saved(citations.MEDLINE))
    assert not empty.index(saved(citations.XML)).has_changes


def test_documents_from_python_are_checked_too(empty):
    with pytest.raises(InputError, match="number 2: 'labels' must be a list of strings"):
        empty.index([Document(id="1", labels=("a",)), Document(id="2", labels=(5,))])
    assert not empty.vocabulary


def test_documents_with_no_id_get_a_stable_one(empty):
    documents = [Document(text="a", labels=("x",)), *[Document(labels=("x", "y"))] * 2]
    assert empty.index(documents).added == 3
    assert not empty.index(documents).has_changes


def test_rows_that_share_an_id_are_reported(empty, saved):
    with pytest.warns(LabelkinWarning, match="--encounter-field"):
        empty.index(saved("id,text,labels\n1,first,a\n1,last,a\n"))
    assert stored(empty)["1"].text == "last"


def test_a_newer_vocabulary_replaces_the_stored_one(empty):
    empty.index(vocabulary=Vocabulary(corpus.LABELS))
    newer = [replace(corpus.LABELS[0], name="Heart"), *corpus.LABELS[1:-1], Label("D000001", "New")]
    report = empty.index(vocabulary=Vocabulary(newer))
    assert (report.labels_added, report.labels_renamed, report.labels_removed) == (1, 1, 1)
    assert list(empty.vocabulary) == [label.id for label in newer]
    with pytest.raises(InputError, match="labels are mesh, and the vocabulary's are icd9cm"):
        empty.index(vocabulary=Vocabulary([Label("401", "Hypertension")], system="icd9cm"))


def test_a_code_that_lacks_its_7th_character_outlives_a_new_vocabulary(empty, saved):
    tabular = saved(TABULAR)
    empty.index([Document(id="1", text="x", labels=("s020xx", "E11"))], vocabulary=tabular)
    assert stored(empty)["1"].labels == ("S02.0XX", "E11")
    assert not empty.index(vocabulary=tabular).has_changes
    assert empty.vocabulary.parents("S02.0XX") == ["S02.0"]


def test_notes_and_codes_indexed_apart_erase_nothing(empty, saved):
    empty.index(saved(CODES))
    empty.index(saved(NOTES))
    assert not empty.index(saved(CODES)).has_changes
    assert (stored(empty)["100"].labels, len(stored(empty)["100"].notes)) == (
        ("038.9", "E849.0"),
        2,
    )
    assert empty.vocabulary.system == "icd9cm"


def test_a_second_writer_is_refused(empty, saved):
    with CollectionFolder("c").lock("index"), pytest.raises(BusyError):
        empty.index(saved(GOOD))


KILLED = """
import os, signal, sys, labelkin
def progress(step, done, total):
    if step == sys.argv[2] and (done > 1 or "Building" in step):
        os.kill(os.getpid(), signal.SIGKILL)
labelkin.Collection.open("c").index(sys.argv[1], progress=progress)
"""


@pytest.mark.parametrize("step", ["Reading", "Storing", "Building the search index"])
def test_a_killed_run_loses_nothing_and_a_rerun_completes_it(empty, saved, step):
    empty.index(saved(GOOD))
    path = saved("\n".join(json.dumps(each.to_json()) for each in corpus.documents(600)))
    killed = subprocess.run([sys.executable, "-c", KILLED, path, step])
    assert killed.returncode == -signal.SIGKILL
    assert list(stored(empty)) == ["1"]
    assert empty.index(path).documents == 601


@pytest.mark.parametrize("has_vocabulary", [True, False])
def test_export_then_index_gives_the_same_collection(run, saved, tmp_path, has_vocabulary):
    sources = [saved(citations.XML, "xml")]
    if has_vocabulary:
        line = '{"id": "x", "text": "\\u009b", "labels": ["S02.0XX", "?"], "own": {"a": [1]}}'
        sources = [saved(line, "line"), "--vocabulary", saved(TABULAR, "codes")]
    run("index", "old", *sources)
    whole = ["--vocabulary", tmp_path / "labels.jsonl"] * has_vocabulary
    exported = run("export", "old", *whole).stdout
    run("index", "new", saved(exported), *whole)
    assert run("export", "new").stdout == exported
    assert "\x9b" not in exported
    with Collection.open("old") as old, Collection.open("new") as new:
        assert (new.vocabulary, new.vocabulary.system) == (old.vocabulary, old.vocabulary.system)


def test_export_then_index_moves_a_collection_to_a_cluster(run, saved, cluster_url, unique_name):
    run("index", "old", saved(citations.XML), "--vocabulary", saved(citations.VOCABULARY, "v"))
    whole = ["--vocabulary", saved("", "labels.jsonl")]
    exported = run("export", "old", *whole).stdout
    arguments = ["index", unique_name, saved(exported), *whole, "--url", cluster_url]
    run(*arguments)
    assert run("export", unique_name).stdout == exported
    assert "Nothing changed" in run(*arguments).stdout

from dataclasses import replace

import pytest

from labelkin import Collection, Document, InputError
from labelkin.folder import CollectionFolder
from tests.support import citations


@pytest.fixture
def mesh(saved):
    with Collection.create("mesh") as collection:
        collection.index(citations.DOCUMENTS, vocabulary=saved(citations.VOCABULARY, "v"))
        yield collection


def test_a_review_keeps_what_it_does_not_give(mesh):
    reviewed = mesh.feedback(Document(id="9000001", labels=("humans", "Elderly")))
    assert reviewed == replace(
        citations.DOCUMENTS[0],
        labels=("D006801", "D000368"),
        major=(),
        qualifiers={},
        indexing_method="Reviewed",
    )
    assert next(iter(mesh.export())) == reviewed


def test_a_new_text_is_stored_under_its_hash_while_other_work_runs(mesh):
    folder = CollectionFolder("mesh")
    with folder.lock("train"), folder.lock("index"):
        reviewed = mesh.feedback(Document(text="Wheeze", labels=("Asthma",)))
    assert reviewed.id == Document(text="wheeze").text_hash
    assert reviewed in list(mesh.export())


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (Document(text="a", labels=("Unheard",)), "has no label 'Unheard'"),
        (Document(text="a", labels=(" ",)), "a label is empty"),
        (Document(labels=("Asthma",)), "no id and no text"),
    ],
)
def test_a_bad_review_stores_nothing(mesh, document, message):
    with pytest.raises(InputError, match=message):
        mesh.feedback(document)
    assert list(mesh.export()) == citations.DOCUMENTS


def test_a_vocabulary_that_is_not_from_files_grows():
    with Collection.create("own") as collection:
        collection.feedback(Document(text="a", labels=("n1",), label_names={"n1": "New"}))
        assert collection.vocabulary["n1"].name == "New"


def test_no_file_replaces_or_deletes_a_review(mesh, saved):
    reviews = [mesh.feedback(Document(id=d.id, labels=("D000368",))) for d in citations.DOCUMENTS]
    update = citations.article_set(citations.deletion(9000002))
    report = mesh.index(saved(citations.XML, "a"), saved(update, "b"))
    assert (report.kept_reviewed, report.has_changes) == (2, False)
    assert list(mesh.export()) == reviews
    assert mesh.index([replace(reviews[0], labels=("D001249",))]).replaced == 1

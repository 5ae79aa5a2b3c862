import pytest

from labelkin import Collection, Document, InputError
from labelkin.their_index import document_of_hit


@pytest.fixture
def collection(unique_name, cluster_url):
    with Collection.create(unique_name, url=cluster_url) as collection:
        yield collection


def label_names(collection):
    return {
        document.id: [collection.vocabulary[label].name for label in document.labels]
        for document in collection.export()
    }


def test_named_fields_are_read_through_objects_arrays_and_dotted_keys(
    collection, theirs, run, cluster_url
):
    first = {
        "pmid": 7,
        "article": {"name": "Cats", "parts": [{"body": "One."}, {"body": ["Two.", None]}]},
        "mesh": [{"term": "Aged, 80 and over"}, {"term": "Cats"}],
        "who.id": "p1",
        "year": "1998 Dec",
        "indexing_method": "Automated",
    }
    second = {"pmid": 8, "article.name": "Dogs", "mesh": [{"term": "A; B"}]}
    theirs.put({"x": first, "y": second, "z": {"pmid": 9, "article.name": "Left out"}})
    fields = {"id": "pmid", "title": "article.name", "text": "article.parts.body"}
    fields |= {"labels": "mesh.term", "group": "who.id"}
    options = [f"--{part}-field={path}" for part, path in fields.items()]
    run("index", collection.name, "--from-index", theirs.name, "--query", "pmid:<9", *options)
    assert [
        (each.id, each.title, each.text, each.group, each.year, each.is_machine_indexed)
        for each in collection.export()
    ] == [("7", "Cats", "One.\n\nTwo.", "p1", 1998, True), ("8", "Dogs", "", None, None, False)]
    assert label_names(collection) == {"7": ["Aged, 80 and over", "Cats"], "8": ["A; B"]}


def test_usual_names_need_no_options_and_every_page_is_read(collection, theirs):
    theirs.put(
        {f"{n}": {"Title": "T", "abstract": "A", "subjects": "Cats; Dogs"} for n in range(600)}
    )
    assert collection.index(from_index=theirs.name).added == 600
    assert {(each.title, each.text) for each in collection.export()} == {("T", "A")}
    assert label_names(collection)["599"] == ["Cats", "Dogs"]


def test_a_bad_document_is_named_or_left_out(collection, theirs):
    good = {"key": "k", "text": "cat", "labels": ["Cats"]}
    theirs.put({"good": good, "bad": good | {"key": ["k1", "k2"]}})
    with pytest.raises(InputError, match=r"_id 'bad'.*'key' has 2 values"):
        collection.index(from_index=theirs.name, id_field="key")
    with pytest.warns(UserWarning, match="left out"):
        report = collection.index(from_index=theirs.name, id_field="key", skip_invalid=True)
    assert (report.added, report.rejected) == (1, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels_field": "tags"}, "no title or text .* among 'page.words', 'tags'"),
        ({"text_field": "page.words"}, "give --labels-field"),
        ({"text_field": "page", "labels_field": "tags"}, "objects in 'page'"),
        ({"text_field": "page.words", "labels_field": "tags.keyword"}, "no field 'tags.keyword'"),
        ({"text_field": "page.words", "labels_field": "tags", "query": "tags:dog"}, "none of the"),
    ],
)
def test_fields_that_would_read_as_empty_are_refused(collection, theirs, options, message):
    theirs.put({"a": {"page": {"words": "cat"}, "tags": ["Cats"]}})
    with pytest.raises(InputError, match=message):
        collection.index(from_index=theirs.name, **options)


def test_machine_labels_never_become_training_labels(served, collection, theirs):
    theirs.put({"a": {"text": "Asthma wheeze", "labels": ["Mine"]}, "b": {"text": "Asthma airway"}})
    served.annotate(index=theirs.name)
    collection.index(from_index=theirs.name)
    assert label_names(collection) == {"a": ["Mine"], "b": []}
    assert not any(document.metadata for document in collection.export())
    for path in ("suggested_labels", "suggested_labels.ids", "suggested_labels.labels.name"):
        with pytest.raises(InputError, match="never learns from"):
            collection.index(from_index=theirs.name, labels_field=path, skip_invalid=True)


def test_a_hit_gives_its_id_and_words_and_no_labels():
    hit = {"_id": "1", "_source": {"title": "T", "a": [{"b": "x"}, {"b": 2}], "labels": ["L"]}}
    assert document_of_hit(hit, text_field="a.b") == Document(id="1", title="T", text="x\n\n2")
    assert document_of_hit({"_id": "2"}) == Document(id="2")

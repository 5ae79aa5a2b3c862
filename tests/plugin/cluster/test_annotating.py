import json
import subprocess
import sys
import threading

import pytest

from labelkin import ClusterError, Collection, InputError, NotFoundError
from tests.support import corpus
from tests.support import proxy as faults

ASTHMA = {"title": "Response in asthma", "text": "Wheeze and airway inhaler in hospital patients."}
DIABETES = {
    "title": "Risk in diabetes",
    "text": "Pancreatic islet glucose in murine knockout mice.",
}
FIELD = "suggested_labels"


def articles(count):
    documents = corpus.documents(count, seed=1, prefix="new")
    return {each.id: {"title": each.title, "text": each.text} for each in documents}


def test_suggestions_can_be_filtered_and_faceted_and_nothing_else_changes(served, theirs, run):
    properties = {"title": {"type": "text"}, "text": {"type": "text"}}
    properties["other"] = {"type": "object", "enabled": False}
    theirs.create(mappings={"dynamic": "strict", "properties": properties})
    other = {"other": {"n": 2**60, "list": [1, None, "é"]}}
    before = {"a": ASTHMA | other, "b": DIABETES, "empty": other}
    theirs.put(before)
    output = run("annotate", served.name, "--index", theirs.name).stdout
    assert "Annotated 3 documents" in output
    assert "1 had no text" in output

    after = theirs.sources()
    written = {key: source.pop(FIELD) for key, source in after.items()}
    assert after == before
    expected = served.suggest(ASTHMA["text"], title=ASTHMA["title"])
    assert written["a"]["labels"] == [
        {"id": each.id, "name": each.name, "score": pytest.approx(each.score)} for each in expected
    ]
    assert written["a"]["model"] == served.info().model.id
    assert written["empty"]["ids"] == []
    assert theirs.sources(query={"term": {f"{FIELD}.ids": "D001249"}}).keys() == {"a"}
    sure = [{"term": {f"{FIELD}.labels.id": "D003920"}}]
    sure.append({"range": {f"{FIELD}.labels.score": {"gte": 0.5}}})
    nested = {"nested": {"path": f"{FIELD}.labels", "query": {"bool": {"filter": sure}}}}
    assert theirs.sources(query=nested).keys() == {"b"}
    facet = theirs.search(aggs={"x": {"terms": {"field": f"{FIELD}.names"}}})["aggregations"]["x"]
    assert {"key": "Diabetes Mellitus", "doc_count": 1} in facet["buckets"]


def test_only_what_is_new_or_asked_differently_is_done_again(served, theirs):
    theirs.put({"a": ASTHMA})
    assert served.annotate(index=theirs.name).annotated == 1
    theirs.put({"b": DIABETES})
    assert served.annotate(index=theirs.name).annotated == 1
    assert served.annotate(index=theirs.name).annotated == 0
    assert served.annotate(index=theirs.name, force=True).annotated == 2
    assert served.annotate(index=theirs.name, limit=1, include=["C08"]).annotated == 2
    assert theirs.sources()["a"][FIELD]["ids"] == ["D001249"]


@pytest.mark.parametrize(
    "query",
    ["title:asthma", '{"match": {"title": "asthma"}}', {"query": {"ids": {"values": ["a"]}}}],
)
def test_a_query_chooses_the_documents(served, theirs, query):
    theirs.put({"a": ASTHMA, "b": DIABETES})
    served.annotate(index=theirs.name, query=query)
    assert theirs.versions() == {"a": 2, "b": 1}


def test_a_dry_run_counts_and_shows_but_changes_nothing(served, theirs, run):
    theirs.put({"a": ASTHMA} | articles(9))
    before = theirs.mapping(), theirs.versions()
    output = run("annotate", served.name, "--index", theirs.name, "--dry-run").stdout
    assert "Would annotate 10 documents" in output
    assert "Asthma" in output
    assert (theirs.mapping(), theirs.versions()) == before


def test_nested_fields_routing_and_an_alias_are_followed(served, theirs, cluster):
    theirs.create(settings={"number_of_shards": 3}, aliases={f"{theirs.name}-all": {}})
    source = {"head": {"line": "Asthma"}, "parts": [{"body": "Wheeze."}, {"body": "Airway."}]}
    theirs.put(dict.fromkeys("abcd", source), routing="tenant")
    served.annotate(
        index=f"{theirs.name}-all", title_field="head.line", text_field="parts.body", field="mesh"
    )
    assert theirs.sources(query={"term": {"mesh.ids": "D001249"}}).keys() == set("abcd")


def test_slices_split_the_work_evenly_with_no_overlap(served, theirs):
    theirs.create(settings={"number_of_shards": 3})
    theirs.put(articles(200))
    counts = [
        served.annotate(index=theirs.name, slice=f"{i}/2", force=True).annotated for i in (1, 2)
    ]
    assert sum(counts) == 200
    assert min(counts) > 80  # Whole shards would give about 67.
    assert set(theirs.versions().values()) == {2}


def test_an_edit_made_meanwhile_is_kept_and_gets_its_own_labels(served, theirs, proxy, cluster):
    def edit_first(request, forward):
        theirs.put({"a": DIABETES | {"edited": True}})
        cluster.delete(f"/{theirs.name}/_doc/b")
        return forward(request)

    theirs.put({"a": ASTHMA, "b": ASTHMA, "c": ASTHMA})
    proxy.inject("_bulk", edit_first, times=1)
    report = served.annotate(index=theirs.name)
    after = theirs.sources()
    assert (report.annotated, report.deleted, after.keys()) == (2, 1, {"a", "c"})
    assert {"D001249", "D003920"} & set(after["a"].pop(FIELD)["ids"]) == {"D003920"}
    assert after["a"] == DIABETES | {"edited": True}


def test_a_document_that_is_edited_without_end_is_named(served, theirs, proxy):
    theirs.put({"a": ASTHMA, "b": ASTHMA})
    proxy.inject("_bulk", lambda request, forward: theirs.put({"a": ASTHMA}) or forward(request))
    with pytest.raises(ClusterError, match=r"1 document .*\(a\).*kept editing"):
        served.annotate(index=theirs.name)
    assert FIELD in theirs.sources()["b"]


def test_a_killed_run_is_resumed_where_it_stopped(served, theirs, proxy):
    theirs.put(articles(300))
    reached = threading.Event()
    proxy.inject("_bulk", lambda *_: reached.set(), skip=1)
    command = [sys.executable, "-m", "labelkin", "annotate", served.name, "--index", theirs.name]
    with subprocess.Popen(command) as process:
        assert reached.wait(120)
        process.kill()
    proxy.heal()
    done = sum(FIELD in source for source in theirs.sources().values())
    assert 0 < done < 300
    assert served.annotate(index=theirs.name).annotated == 300 - done
    assert set(theirs.versions().values()) == {2}


def test_faults_change_nothing_in_what_is_written(served, theirs, proxy):
    theirs.put(articles(300))
    served.annotate(index=theirs.name, field="calm")
    proxy.inject("_bulk", faults.drop_answer, times=1)
    proxy.inject("_bulk", faults.reject_items(lambda each: each.endswith("3")), times=2)
    proxy.inject("/_search/scroll", faults.drop_answer, times=1)
    proxy.inject("_msearch", faults.failed_shard, times=2)
    assert served.annotate(index=theirs.name).annotated == 300
    assert proxy.faults_injected == 6
    assert all(source[FIELD] == source["calm"] for source in theirs.sources().values())
    assert set(theirs.versions().values()) == {3}


@pytest.mark.parametrize(
    ("path", "fault"), [("_bulk", faults.too_many_requests), ("_msearch", faults.failed_shard)]
)
def test_a_lasting_fault_names_the_ids(served, theirs, proxy, run, monkeypatch, path, fault):
    monkeypatch.setenv("LABELKIN_RETRY_SECONDS", "0.1")
    theirs.put({"a": ASTHMA, "b": DIABETES})
    proxy.inject(path, fault)
    message = run("annotate", served.name, "--index", theirs.name, status=1).stderr
    assert "2 documents were not confirmed as annotated (a, b)" in message
    assert theirs.versions() == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    ("mappings", "options", "message"),
    [
        ({}, {"field": "mine"}, "labelkin did not write"),
        ({"dynamic": False}, {"field": "mine", "force": True}, "labelkin did not write"),
        ({"_source": {"excludes": ["mine"]}}, {}, "would erase"),
        ({}, {"field": "a.b"}, "cannot name the field"),
        ({}, {"text_field": "txet"}, "no field 'txet'.*'mine', 'text', 'title'"),
        ({}, {"query": "title:("}, "check --query"),
        ({}, {"query": "{title"}, "starts as JSON"),
        ({}, {"slice": "0/2"}, "1/2 and 2/2"),
        ({}, {"limit": 0}, "at least 1"),
    ],
)
def test_a_refused_run_leaves_the_index_as_it_was(served, theirs, mappings, options, message):
    theirs.create(mappings=mappings)
    theirs.put({"a": ASTHMA | {"mine": "precious"}})
    before = theirs.mapping(), theirs.versions()
    with pytest.raises(InputError, match=message):
        served.annotate(index=theirs.name, **options)
    assert (theirs.mapping(), theirs.versions()) == before


def test_another_collections_suggestions_are_replaced_only_by_force(served, theirs, cluster):
    theirs.put({"a": ASTHMA})
    served.annotate(index=theirs.name)
    mapping = json.dumps(theirs.mapping()).replace(served.name, "icd")
    cluster.put(f"/{theirs.name}/_mapping", json=json.loads(mapping)).raise_for_status()
    with pytest.raises(InputError, match="the suggestions of 'icd'"):
        served.annotate(index=theirs.name)
    assert served.annotate(index=theirs.name, force=True).annotated == 1


def test_the_index_must_be_the_users_own_and_on_the_collections_cluster(served, theirs):
    with pytest.raises(NotFoundError, match="there is no index"):
        served.annotate(index=theirs.name)
    with pytest.raises(InputError, match="labelkin's own"):
        served.annotate(index=f"labelkin-{served.name}")
    with Collection.create("embedded") as embedded, pytest.raises(InputError, match="--url"):
        embedded.annotate(index=theirs.name)

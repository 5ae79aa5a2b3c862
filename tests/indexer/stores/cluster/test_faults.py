"""Under any fault, each document is stored once or is named, and no answer is quietly partial."""

import re
import tempfile
from pathlib import Path

import numpy as np
import pytest

from labelkin_indexer.document import Document
from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores import LabelVectors, Query
from labelkin_indexer.stores.cluster.connection import Connection
from labelkin_indexer.stores.cluster.scroll import Scroll
from tests.support import proxy as faults

DOCUMENTS = [Document(id=f"{n:04}", text=f"cat w{n}", labels=("L",)) for n in range(2100)]
LOST = [faults.too_many_requests, faults.bad_gateway, faults.drop_request, faults.drop_answer]
PARTIAL = [faults.failed_shard, faults.absent_shard, faults.timed_out_shard]


@pytest.fixture
def store(store_at, proxy):
    return store_at(proxy.url, create=True)


@pytest.fixture
def impatient(store, store_at, proxy, monkeypatch, tmp_path):
    monkeypatch.setenv("LABELKIN_RETRY_SECONDS", "0.2")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return store_at(proxy.url)


def named_ids(error):
    if listing := re.search(r"listed in (\S+)\)", str(error)):
        return Path(listing[1]).read_text().split()
    return re.search(r"\((.*?)\)", str(error))[1].split(", ")


@pytest.mark.parametrize(
    "fault", [*LOST, faults.reject_items(lambda document_id: document_id.endswith("7"))]
)
def test_a_load_outlasts_a_passing_fault(store, proxy, fault):
    proxy.inject("_bulk", fault, skip=1, times=2)
    store.upsert(DOCUMENTS)
    assert proxy.faults_injected == 2
    assert list(store.scan()) == DOCUMENTS


def test_a_load_outlasts_a_time_out(store, store_at, proxy, monkeypatch):
    monkeypatch.setenv("LABELKIN_TIMEOUT", "1")
    proxy.inject("_bulk", faults.answer_late, times=1)
    store_at(proxy.url).upsert(DOCUMENTS[:5])
    assert sum("_bulk" in request.path for request in proxy.requests) > 1
    assert list(store.scan()) == DOCUMENTS[:5]


def test_a_load_outlasts_a_restart(store, proxy):
    proxy.inject("/", faults.restart(2.5), skip=2)
    store.upsert(DOCUMENTS)
    assert list(store.scan()) == DOCUMENTS


def test_a_repeated_write_does_not_overtake_a_later_one(store, proxy):
    first = iter([True])
    proxy.inject("_bulk", faults.reject_items(lambda _: next(first, False)))
    store.upsert([Document(id="a", text="old"), Document(id="a", text="new")])
    assert store.get(["a"])["a"].text == "new"


@pytest.mark.parametrize(
    "outcome",
    [{"status": 429, "error": {"reason": "full"}}, {"status": 400, "error": {"reason": "full"}}],
)
def test_items_that_stay_rejected_are_named_and_the_rest_stored(impatient, proxy, outcome):
    proxy.inject("_bulk", faults.reject_items({"0003", "0007"}.__contains__, outcome))
    with pytest.raises(ClusterError, match=r"2 documents were not .*\(0003, 0007\).*full"):
        impatient.upsert(DOCUMENTS[:10])
    assert impatient.count() == 8


@pytest.mark.parametrize(("path", "skip", "stored"), [("_bulk", 1, 1000), ("_mapping", 0, 0)])
def test_a_server_that_stays_away_leaves_every_missing_id_named(
    impatient, proxy, path, skip, stored
):
    proxy.inject(path, faults.drop_request, skip=skip)
    with pytest.raises(ClusterError, match="cannot reach") as raised:
        impatient.upsert(iter(DOCUMENTS))
    proxy.heal()
    assert list(impatient.scan()) == DOCUMENTS[:stored]
    assert named_ids(raised.value) == [document.id for document in DOCUMENTS[stored:]]


@pytest.mark.parametrize("fault", [*LOST, *PARTIAL, faults.reject_last_search])
def test_neighbours_are_whole_or_an_error(store, impatient, proxy, fault):
    store.upsert(DOCUMENTS[:3])
    queries = [Query({"w0": 1}), Query({"cat": 1})]
    proxy.inject("_msearch", fault, times=2)
    answers = store.similar(queries, 5)
    assert [[each.id for each in found] for found in answers] == [
        ["0000"],
        ["0000", "0001", "0002"],
    ]
    proxy.inject("_msearch", fault)
    with pytest.raises(ClusterError):
        impatient.similar(queries, 5)


def test_no_other_read_takes_a_partial_answer(impatient, proxy):
    impatient.upsert(DOCUMENTS[:3])
    impatient.put_label_vectors("m", LabelVectors(["a", "b"], np.eye(2, dtype="f4")))
    proxy.inject("_search", faults.failed_shard)
    for read in (
        impatient.count,
        lambda: list(impatient.scan()),
        lambda: impatient.known_texts(["00"]),
        lambda: impatient.label_vectors("m"),
        lambda: impatient.nearest_labels("m", "a", 1),
    ):
        with pytest.raises(ClusterError, match="only in part"):
            read()


def test_a_document_on_a_lost_shard_is_an_error_and_not_absent(impatient, proxy):
    lost = {"_id": "a", "error": {"type": "no_shard_available_action_exception"}}
    proxy.inject("_mget", lambda *_: (200, {"docs": [lost]}))
    with pytest.raises(ClusterError, match="no_shard_available"):
        impatient.get(["a"])


def test_a_scan_misses_nothing_when_a_page_is_lost(store, proxy):
    store.upsert(DOCUMENTS)
    proxy.inject("_search", faults.drop_answer, skip=1, times=1)
    assert list(store.scan()) == DOCUMENTS


def test_creating_survives_the_loss_of_its_answer(store_at, proxy, unique_name):
    proxy.inject(f"labelkin-{unique_name}", faults.drop_answer, skip=1, times=1)
    assert store_at(proxy.url, create=True).count() == 0
    assert [request.method for request in proxy.requests[1:3]] == ["PUT", "PUT"]


def expire_scroll(request, forward):
    forward(
        faults.Request(
            "DELETE", "/_search/scroll", request.body.replace(b'"scroll":"10m",', b""), {}
        )
    )
    return forward(request)


@pytest.fixture
def scroll(store, proxy, unique_name):
    store.upsert(DOCUMENTS[:50])
    connection = Connection(proxy.url, authorization=None)
    yield Scroll(connection, f"labelkin-{unique_name}", {"size": 10})
    connection.close()


@pytest.mark.parametrize("fault", [*LOST, faults.failed_shard, expire_scroll])
def test_a_scroll_yields_each_hit_once(scroll, proxy, fault):
    proxy.inject("/_search/scroll", fault, skip=1, times=2)
    ids = [hit["_id"] for hits in scroll.pages() for hit in hits]
    assert proxy.faults_injected == 2
    assert sorted(ids) == [document.id for document in DOCUMENTS[:50]]


def test_a_scroll_that_cannot_finish_is_an_error(scroll, proxy):
    proxy.inject("/_search/scroll", faults.failed_shard)
    with pytest.raises(ClusterError, match="keeps losing part"):
        list(scroll.pages())

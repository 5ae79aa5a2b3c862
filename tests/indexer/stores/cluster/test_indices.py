"""What the cluster store makes on the server, and what it leaves alone."""

import json
from dataclasses import replace

import numpy as np
import pytest

from labelkin_indexer.document import Document
from labelkin_indexer.errors import ClusterError, InputError
from labelkin_indexer.stores import LabelVectors

VECTORS = LabelVectors(["a", "b", "c"], np.array([[1, 0], [0.6, 0.8], [0, 1]], "f4"))


@pytest.fixture
def index(unique_name):
    return f"labelkin-{unique_name}"


@pytest.fixture
def indices(cluster, unique_name):
    return lambda: set(cluster.get(f"/*{unique_name}*/_alias").json())


@pytest.fixture
def elasticsearch(cluster):
    if int(cluster.get("/_cat/nodes?h=version").text.split(".")[0]) < 8:
        pytest.skip("OpenSearch has no dense_vector")


def test_shards_and_replicas_are_as_asked(store_at, cluster_url, cluster, index):
    store_at(cluster_url, create=True, shards=3, replicas=2)
    settings = cluster.get(f"/{index}/_settings").json()[index]["settings"]["index"]
    assert (settings["number_of_shards"], settings["number_of_replicas"]) == ("3", "2")
    with pytest.raises(InputError, match="shards must be"):
        store_at(cluster_url, create=True, shards=0)


def test_titles_are_searchable_and_metadata_adds_no_field(store_at, cluster_url, cluster, index):
    store = store_at(cluster_url, create=True)
    before = cluster.get(f"/{index}/_mapping").json()
    store.upsert([Document(id="a", title="Cats at home", metadata={"x": {"y": 1}})])
    assert cluster.get(f"/{index}/_mapping").json() == before
    assert cluster.get(f"/{index}/_count?q=title:cats").json()["count"] == 1


def test_someone_elses_index_is_neither_adopted_written_nor_deleted(
    store_at, cluster_url, cluster, index
):
    cluster.put(f"/{index}/_doc/1?refresh", json={"theirs": True})
    with pytest.raises(InputError, match="labelkin did not make it"):
        store_at(cluster_url, create=True)
    with pytest.raises(ClusterError, match="no longer this collection's"):
        store_at(cluster_url).upsert([Document(id="1")])
    store_at(cluster_url).destroy()
    assert cluster.get(f"/{index}/_source/1").json() == {"theirs": True}


def test_a_namesake_can_neither_share_nor_destroy_a_collection(store_at, cluster_url, indices):
    store_at(cluster_url, create=True, owner="first").put_label_vectors("m", VECTORS)
    with pytest.raises(InputError, match="another LABELKIN_HOME"):
        store_at(cluster_url, create=True, owner="second")
    with pytest.raises(ClusterError, match="no longer this collection's"):
        store_at(cluster_url, owner="second").count()
    store_at(cluster_url, owner="second").destroy()
    assert len(indices()) == 2


def test_destroy_removes_its_own_indices_and_no_lookalike(
    store_at, cluster_url, cluster, index, indices, unique_name
):
    store = store_at(cluster_url, create=True)
    store.put_label_vectors("m", VECTORS)
    store_at(cluster_url, create=True, name=f"{unique_name}-labels")
    cluster.put(f"/{index}-labels-theirs")
    (copied,) = cluster.get(f"/{index}-labels-m/_mapping").json().values()
    cluster.put(f"/{index}-labels-m-backup", json=copied).raise_for_status()
    store.destroy()
    assert indices() == {f"{index}-labels{end}" for end in ("", "-theirs", "-m-backup")}


def test_a_removed_index_is_an_error_and_is_not_made_anew(
    store_at, cluster_url, cluster, index, indices
):
    store = store_at(cluster_url, create=True)
    assert store.count() == 0
    cluster.delete(f"/{index}")
    for use in (store.count, lambda: store.upsert([Document(id="a")])):
        with pytest.raises(ClusterError, match="is missing"):
            use()
    assert indices() == set()


@pytest.mark.usefixtures("elasticsearch")
def test_label_vectors_are_dense_vectors_searched_by_knn(store_at, proxy, cluster, index):
    store = store_at(proxy.url, create=True)
    store.put_label_vectors("m", VECTORS)
    (entry,) = cluster.get(f"/{index}-labels-m/_mapping").json().values()
    vector = entry["mappings"]["properties"]["vector"]
    assert (vector["type"], vector["dims"], vector["similarity"]) == ("dense_vector", 2, "cosine")
    assert store.nearest_labels("m", "a", 1) == [("b", pytest.approx(0.6))]
    assert json.loads(proxy.requests[-1].body)["knn"]["query_vector"] == [1, 0]


@pytest.mark.usefixtures("elasticsearch")
def test_vectors_are_asked_for_where_the_server_leaves_them_out(store_at, proxy):
    def as_from_version_9_2(request, forward):
        body = {"_source": {"exclude_vectors": True}} | json.loads(request.body)
        return forward(replace(request, body=json.dumps(body).encode()))

    store = store_at(proxy.url, create=True)
    store.put_label_vectors("m", VECTORS)
    proxy.inject("_search", as_from_version_9_2)
    assert store.label_vectors("m").vectors.tolist() == VECTORS.vectors.tolist()
    assert store.nearest_labels("m", "c", 1) == [("b", pytest.approx(0.8))]
    assert any(b'"exclude_vectors":false' in request.body for request in proxy.requests)


def test_label_vectors_with_a_row_lost_or_changed_are_an_error(
    store_at, cluster_url, cluster, index
):
    store = store_at(cluster_url, create=True)
    store.put_label_vectors("m", VECTORS)
    cluster.put(f"/{index}-labels-m/_doc/1?refresh", json={"row": 1, "id": "b", "vector": [0, 1]})
    with pytest.raises(ClusterError, match="train again"):
        store.label_vectors("m")
    cluster.delete(f"/{index}-labels-m/_doc/1?refresh")
    with pytest.raises(ClusterError, match="train again"):
        store.nearest_labels("m", "a", 2)

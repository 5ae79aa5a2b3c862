"""`_search`, on a real search server."""

import pytest

from labelkin import Collection, Vocabulary
from tests.support import corpus
from tests.support.proxy import drop_request
from tests.support.service_fixtures import HEART_ATTACK, ids_of

PAPERS = {
    "1": {"title": "A trial", "abstract": HEART_ATTACK, "codes": ["D009203"], "rank": 1},
    "2": {"title": "A trial", "abstract": "Asthma: wheeze and inhaler use in mice.", "rank": 2},
    "3": {"rank": 3},
}
BY_RANK = {"sort": ["rank"]}


@pytest.fixture
def papers(cluster, unique_name, monkeypatch):
    monkeypatch.setenv("LABELKIN_RETRY_SECONDS", "0.05")
    for paper_id, paper in PAPERS.items():
        cluster.put(f"/{unique_name}/_doc/{paper_id}?refresh=true", json=paper).raise_for_status()
    return unique_name


@pytest.fixture
def search(toy, make_service, cluster_url, papers):
    def search(body, *, url=cluster_url, settings=None, index=papers, **request):
        service = make_service(search_url=url, search_indices=[papers], **settings or {})
        return service.post(f"/toy/_search/{index}", json=body, **request)

    return search


def test_the_servers_answer_comes_back_with_labels_on_each_hit(search, cluster, papers):
    body = BY_RANK | {"aggs": {"top": {"max": {"field": "rank"}}}}
    answer, direct = search(body).json(), cluster.post(f"/{papers}/_search", json=body).json()
    heart, asthma, empty = (hit.pop("labels") for hit in answer["hits"]["hits"])
    assert "D009203" in ids_of(heart)
    assert "D001249" in ids_of(asthma)
    assert empty == []
    assert not any("evidence" in label for label in heart)
    assert answer | {"took": 0} == direct | {"took": 0}


def test_labels_for_the_typed_text_work_as_filters(search):
    body = {"size": 0, "label_text": "myocardial infarction", "label_options": {"include": "C14"}}
    [label] = search(body, settings={"filter_field": "codes.keyword"}).json()["labels"]
    hits = search({"query": label["filter"]}).json()["hits"]["hits"]
    assert [hit["_id"] for hit in hits] == ["1"]
    [default] = search(body).json()["labels"]
    assert default["filter"] == {"term": {"suggested_labels.ids": "D009203"}}


@pytest.mark.parametrize(
    ("trim", "params"), [({"_source": False}, {}), ({}, {"_source_excludes": "abstract"})]
)
def test_a_trimmed_source_gives_the_same_labels_and_stays_trimmed(search, trim, params):
    whole = search(BY_RANK).json()["hits"]["hits"]
    trimmed = search(BY_RANK | trim, params=params).json()["hits"]["hits"]
    assert [hit["labels"] for hit in trimmed] == [hit["labels"] for hit in whole]
    assert "abstract" not in trimmed[0].get("_source", {})


def test_the_callers_credentials_are_used_and_never_the_services(search, make_proxy, monkeypatch):
    monkeypatch.setenv("LABELKIN_API_KEY", "right")
    url = make_proxy(authorization="ApiKey right").url
    assert search({}, url=url).status_code == 401
    assert search({}, url=url, headers={"Authorization": "ApiKey wrong"}).status_code == 401
    assert search({}, url=url, headers={"Authorization": "ApiKey right"}).status_code == 200


def test_what_is_not_allowed_never_reaches_the_server(search, proxy, papers):
    for index in ("other", f"{papers},other", f"{papers[:4]}*", "_all"):
        assert search({}, url=proxy.url, index=index).status_code == 403
    assert search({}, url=proxy.url, params={"index": "other"}).status_code == 400
    assert search({"label_options": {"explain": True}}, url=proxy.url).status_code == 400
    assert search({"size": 1001}, url=proxy.url).status_code == 413
    assert proxy.requests == []


def test_the_servers_own_error_is_passed_on(search):
    answer = search({"query": {"no_such_query": {}}})
    assert (answer.status_code, answer.json()["error"]["type"]) == (400, "parsing_exception")


def test_a_lost_cluster_is_503_until_it_is_back(make_service, proxy, papers):
    with Collection.create(papers, url=proxy.url) as collection:
        collection.index(corpus.documents(60), vocabulary=Vocabulary(corpus.LABELS))
        collection.train()
    service = make_service(search_indices=[papers])

    def statuses():
        suggested = service.post(f"/{papers}/_suggest_labels", json={"text": "asthma"})
        searched = service.post(f"/{papers}/_search/{papers}", json={})
        return [answer.status_code for answer in (suggested, searched, service.get("/_health"))]

    proxy.inject("", drop_request)
    assert statuses() == [503, 503, 503]
    proxy.heal()
    assert statuses() == [200, 200, 200]

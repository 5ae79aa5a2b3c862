"""URLs, TLS, credentials and several nodes, against proxies in front of the real server."""

import logging
import socket
import ssl

import pytest
import trustme

from labelkin_indexer.analysis import analyzer_for
from labelkin_indexer.document import Document
from labelkin_indexer.errors import ClusterError, InputError
from labelkin_indexer.stores.cluster import ClusterStore, access, search_as_caller
from tests.support import proxy as faults

BASIC = "Basic YW5uOnMzY3JldA=="  # ann:s3cret


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # Bound, so that no one else takes it; but not listening.
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def tls_proxy(make_proxy, tmp_path):
    def tls_proxy(host="127.0.0.1", **options):
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        return make_proxy(tls=context, **options)

    return tls_proxy


@pytest.mark.parametrize(
    "url",
    [
        "http://ann:s3cret@{}",
        "ann:s3cret@{}",
        "http://{0},http://ann:s3cret@{0}",
        "http://ann:s3cret,x/y@{}",
        "http://{}?api_key=s3cret",
    ],
)
def test_a_url_with_credentials_is_refused_and_not_repeated(url, closed_port):
    with pytest.raises(InputError, match="LABELKIN_API_KEY") as raised:
        ClusterStore.create("x", url.format(closed_port[7:]), analyzer_for("en"))
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("url", ["", "localhost:9200", "ftp://a", "http://a:port", "http://a,"])
def test_what_is_not_a_url_is_refused(url):
    with pytest.raises(InputError, match="write it as http://localhost:9200"):
        access.nodes_at(url)


def test_nodes_keep_their_paths_and_take_their_schemes_ports():
    nodes = access.nodes_at("https://a.example/search/, HTTP://B.example:9200/")
    assert [(node.scheme, node.host, node.port, node.path_prefix) for node in nodes] == [
        ("https", "a.example", 443, "/search"),
        ("http", "b.example", 9200, ""),
    ]


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"USERNAME": "ann"}, "set both"),
        ({"API_KEY": "k", "USERNAME": "ann", "PASSWORD": "p"}, "not both"),
        ({"API_KEY": "ApiKey k"}, "the key alone"),
        ({"CA_FILE": "absent.pem"}, "must name a PEM file"),
        ({"TIMEOUT": "soon"}, "number of seconds"),
    ],
)
def test_a_mistaken_setting_is_named(environment, message, monkeypatch, closed_port):
    for name, value in environment.items():
        monkeypatch.setenv(f"LABELKIN_{name}", value)
    with pytest.raises(InputError, match=message):
        ClusterStore("x", closed_port.replace("http", "https"), analyzer_for("en"))


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        ({"USERNAME": "ann", "PASSWORD": "s3cret"}, BASIC),
        ({"API_KEY": "YW5uOnMzY3JldA==\n"}, "ApiKey YW5uOnMzY3JldA=="),
        ({"API_KEY": "ann:s3cret"}, "ApiKey YW5uOnMzY3JldA=="),
    ],
)
def test_credentials_go_over_tls_and_are_never_stored_or_logged(
    environment, header, tls_proxy, run, unique_name, monkeypatch, tmp_path, home, caplog
):
    caplog.set_level(logging.DEBUG)
    proxy = tls_proxy(authorization=header)
    for name, value in (environment | {"CA_FILE": str(tmp_path / "ca.pem")}).items():
        monkeypatch.setenv(f"LABELKIN_{name}", value)
    file = tmp_path / "one.jsonl"
    file.write_text('{"id": "1", "text": "cat", "labels": ["Cats"]}')
    output = run("index", unique_name, file, "--url", proxy.url).output
    output += run("export", unique_name).output
    assert '"text":"cat"' in output
    stored = "".join(path.read_text() for path in home.rglob("*") if path.is_file())
    assert not any(each in output + stored + caplog.text for each in ("s3cret", "YW5uOnMzY3JldA"))


def test_wrong_credentials_are_tried_once_and_not_repeated(make_proxy, store_at, monkeypatch):
    proxy = make_proxy(authorization=BASIC)
    monkeypatch.setenv("LABELKIN_API_KEY", "s3cret")
    with pytest.raises(ClusterError, match="did not accept the credentials") as raised:
        store_at(proxy.url, create=True)
    assert "s3cret" not in str(raised.value)
    assert len(proxy.requests) == 1


@pytest.mark.parametrize(("host", "is_trusted"), [("127.0.0.1", False), ("other.example", True)])
def test_nothing_is_sent_to_a_server_with_a_bad_certificate(
    host, is_trusted, tls_proxy, store_at, monkeypatch, tmp_path
):
    proxy = tls_proxy(host)
    if is_trusted:
        monkeypatch.setenv("LABELKIN_CA_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(ClusterError, match="LABELKIN_CA_FILE"):
        store_at(proxy.url, create=True)
    assert proxy.requests == []


def test_work_is_shared_by_the_live_nodes(make_proxy, store_at, closed_port):
    first, second = make_proxy(), make_proxy()
    store = store_at(f"{closed_port},{first.url}, {second.url}", create=True)
    store.upsert([Document(id="a")])
    assert first.requests
    assert second.requests
    first.inject("/", faults.drop_request)
    assert [store.count() for _ in range(4)] == [1] * 4


@pytest.mark.parametrize("reply", [(200, "<html>"), (200, {"ok": True}), (404, "Not Found")])
def test_another_kind_of_server_is_told_apart_and_not_written_to(reply, proxy, store_at):
    proxy.inject("/", lambda *_: reply)
    with pytest.raises(ClusterError, match="does not answer as Elasticsearch"):
        store_at(proxy.url, create=True)
    assert [request.method for request in proxy.requests] == ["GET"]


def test_a_callers_search_carries_their_credentials_and_never_ours(
    tls_proxy, cluster, unique_name, monkeypatch, tmp_path
):
    cluster.put(f"/{unique_name}/_doc/1?refresh", json={"title": "cat"})
    proxy = tls_proxy(authorization=BASIC)
    monkeypatch.setenv("LABELKIN_CA_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("LABELKIN_USERNAME", "ann")
    monkeypatch.setenv("LABELKIN_PASSWORD", "s3cret")

    def search(authorization, index=unique_name):
        params = {"q": "title:cat"}
        return search_as_caller(proxy.url, index, {}, authorization=authorization, params=params)

    status, answer = search(BASIC)
    assert (status, answer["hits"]["hits"][0]["_source"]) == (200, {"title": "cat"})
    assert search(None)[0] == 401
    assert search(BASIC, f"{unique_name}/_doc/2?x=")[0] == 404


def test_a_callers_search_of_an_unreachable_server_is_an_error(closed_port):
    with pytest.raises(ClusterError, match="cannot reach"):
        search_as_caller(closed_port, "x", {}, authorization=None, params={})

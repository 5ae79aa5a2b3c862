import socket

import pytest

from labelkin.service import limits

TOKEN = "correct-horse"
ASK = {"url": "/toy/_suggest_labels", "json": {"text": "asthma"}}
REVIEW = {"text": "asthma", "labels": ["Asthma"]}


@pytest.fixture
def guarded(toy, make_service):
    return make_service(token=TOKEN)


def test_every_endpoint_but_health_needs_the_token(guarded):
    paths = guarded.get("/openapi.json", headers={"X-Labelkin-Token": TOKEN}).json()["paths"]
    calls = [(method, path) for path in paths for method in paths[path]]
    calls += [("get", "/openapi.json"), ("post", "/toy/_review/read")]
    answered = {path for method, path in calls if guarded.request(method, path).status_code != 401}
    assert answered == {"/_health"}


def test_only_the_right_token_is_let_in(guarded):
    for offered, status in [(TOKEN, 200), (TOKEN[:-1], 401), ("", 401), (b"\xe9", 401)]:
        assert guarded.post(**ASK, headers={"X-Labelkin-Token": offered}).status_code == status


def test_health_names_no_collection_without_the_token(guarded):
    assert guarded.get("/_health").json() == {"status": "ok"}
    told = guarded.get("/_health", headers={"X-Labelkin-Token": TOKEN}).json()
    assert told["collections"]["toy"]["status"] == "ok"


def test_authorization_carries_the_token_only_for_annif_and_prometheus(guarded):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    assert guarded.get("/metrics", headers=bearer).status_code == 200
    assert guarded.get("/v1/projects", auth=("anyone", TOKEN)).status_code == 200
    assert guarded.get("/v1/projects", auth=(TOKEN, "wrong")).status_code == 401
    assert guarded.get("/v1/projects", headers={"Authorization": "Basic x"}).status_code == 401
    assert guarded.post(**ASK, headers=bearer).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8470", "Origin": "http://localhost:8470"}, 200),
        ({"Host": "[::1]:8470"}, 200),
        ({"Host": "example.org:8470"}, 403),
        ({"Host": "localhost.example.org"}, 403),
        ({"Origin": "http://example.org"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_with_no_token_other_hosts_and_origins_are_refused(shared_service, headers, status):
    assert shared_service.post(**ASK, headers=headers).status_code == status


def test_with_a_token_any_host_name_is_served(guarded):
    headers = {"Host": "labels.example.org", "X-Labelkin-Token": TOKEN}
    assert guarded.post(**ASK, headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({}, 200),
        ({"feedback": False}, 403),
        ({"host": "0.0.0.0"}, 403),
        ({"host": "0.0.0.0", "feedback": True}, 200),
    ],
)
def test_writing_is_off_beyond_loopback_unless_switched_on(toy, make_service, settings, status):
    service = make_service(token=TOKEN, **settings)
    service.headers["X-Labelkin-Token"] = TOKEN
    assert service.post("/toy/_feedback", json=REVIEW).status_code == status
    learnt = service.post("/v1/projects/toy/learn", json=[])
    assert learnt.status_code == (204 if status == 200 else 403)
    assert len(list(toy.export())) == 150 + (status == 200)


def test_a_body_past_the_limit_is_refused_before_it_is_sent(listen):
    port = int(listen().rpartition(":")[2])
    head = f"POST /toy/_feedback HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2**40}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(head.encode())
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")


def test_a_chunked_body_is_counted(shared_service, monkeypatch):
    monkeypatch.setattr(limits, "BODY_BYTES", 2**20)
    chunks = (b" " * 2**18 for _ in range(5))
    answer = shared_service.post(
        ASK["url"], content=chunks, headers={"content-type": "application/json"}
    )
    assert (answer.status_code, answer.json()["error"]["type"]) == (413, "limit")

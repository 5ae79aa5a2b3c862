import logging
import threading

from labelkin import Collection, Vocabulary
from labelkin.service.served import Served
from tests.support import corpus
from tests.support.service_fixtures import ids_of, wait_until


def model_of(service, name="toy"):
    answer = service.post(f"/{name}/_suggest_labels", json={"text": "asthma"})
    assert answer.status_code == 200, answer.text
    return answer.json()["model"]


def test_the_old_model_answers_until_the_new_one_is_warm(service, toy, monkeypatch):
    old, warming, may_finish = model_of(service), threading.Event(), threading.Event()
    monkeypatch.setattr(Served, "_warm", lambda *_: (warming.set(), may_finish.wait(60)))
    toy.train(seed=1)
    assert warming.wait(60)
    assert model_of(service) == old
    may_finish.set()
    wait_until(lambda: model_of(service) != old)


def test_collections_come_and_go_while_serving(service, toy):
    toy.delete()
    wait_until(lambda: service.get("/toy/_labels?q=a").status_code == 404)
    with Collection.create("toy") as again:
        again.index(corpus.documents(3), vocabulary=Vocabulary(corpus.LABELS[:-1]))
    wait_until(lambda: ids_of(service.get("/toy/_labels?q=asth").json()["labels"]) == ["D001249"])
    assert service.get("/toy/_labels?q=malaria").json() == {"labels": []}
    assert service.get("/_health").json()["collections"] == {"toy": {"status": "not_trained"}}


def test_only_the_named_collections_are_served(toy, make_service):
    Collection.create("private").close()
    service = make_service(names=["toy"])
    assert service.get("/private/_labels?q=a").status_code == 404
    assert [each["name"] for each in service.get("/_collections").json()["collections"]] == ["toy"]


def test_a_damaged_collection_fails_alone_and_shows_in_health(toy, home, make_service, caplog):
    Collection.create("broken").close()
    (home / "broken" / "collection.json").write_text("{")
    service = make_service()
    assert model_of(service)
    assert service.get("/broken/_labels?q=a").json()["error"]["type"] == "storage"
    health = service.get("/_health")
    assert health.status_code == 503
    assert "damaged" in health.json()["collections"]["broken"]["reason"]
    assert caplog.text.count("or damaged") == 1


def test_a_model_that_cannot_be_loaded_leaves_the_last_one_answering(service, home, make_service):
    old = model_of(service)
    (home / "toy" / "models" / "current").write_text("missing")
    wait_until(lambda: "reason" in service.get("/_health").json()["collections"]["toy"])
    assert (model_of(service), service.get("/_health").status_code) == (old, 200)
    assert make_service().get("/_health").status_code == 503


def test_a_fault_is_a_json_error_and_its_log_holds_no_text(service, monkeypatch, caplog):
    def fail(_, documents, **options):
        raise KeyError(documents[0].text)

    monkeypatch.setattr(Served, "suggest", fail)
    text = "A confidential diagnosis"
    with caplog.at_level(logging.DEBUG):
        answer = service.post("/toy/_suggest_labels", json={"text": text})
    assert (answer.status_code, answer.json()["error"]["type"]) == (500, "internal")
    assert "KeyError while answering /{name}/_suggest_labels" in caplog.text
    assert "confidential" not in caplog.text + answer.text

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from labelkin import Collection, Label, Vocabulary
from labelkin.service import limits
from tests.support import corpus
from tests.support.service_fixtures import HEART_ATTACK, ids_of


def suggest(service, **body):
    answer = service.post("/toy/_suggest_labels", json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def refusal(answer):
    assert answer.headers["content-type"] == "application/json"
    assert answer.json()["status"] == answer.status_code
    return answer.status_code, answer.json()["error"]["reason"]


def test_one_text_gets_the_selected_labels(shared_service):
    labels = suggest(shared_service, text=HEART_ATTACK)["labels"]
    assert set(ids_of(labels)) == {"D009203", "D001241", "D006801"}
    assert all(label.keys() == {"id", "name", "score", "selected"} for label in labels)


def test_the_answer_is_that_of_the_python_api(shared_service, toy):
    expected = toy.suggest(HEART_ATTACK, title="Asthma", limit=6, explain=True)
    answer = suggest(shared_service, text=HEART_ATTACK, title="Asthma", limit=6, explain=True)
    assert answer["labels"] == json.loads(json.dumps([label.to_json() for label in expected]))


def test_concurrent_requests_each_get_what_they_would_alone(shared_service):
    bodies = [
        {"title": document.title, "text": document.text, "limit": 2 + number % 2}
        for number, document in enumerate(corpus.documents(48, seed=5))
    ]

    def ask(body):
        return suggest(shared_service, **body)

    with ThreadPoolExecutor(16) as pool:
        together = list(pool.map(ask, bodies))
    assert together == list(map(ask, bodies))


def test_a_few_words_are_enough(shared_service):
    assert "D001249" in ids_of(suggest(shared_service, text="asthma inhaler")["labels"])


def test_a_batch_keeps_its_order_and_its_ids(shared_service):
    docs = [{"id": "b", "title": "Asthma wheeze"}, {"id": "c"}, {"id": 7, "abstract": HEART_ATTACK}]
    first, empty, last = suggest(shared_service, docs=docs, limit=3)["docs"]
    assert [first["id"], empty["id"], last["id"]] == ["b", "c", "7"]
    assert "D001249" in ids_of(first["labels"])
    assert empty["labels"] == []
    assert "D009203" in ids_of(last["labels"])


def test_include_exclude_and_threshold_narrow_the_labels(shared_service):
    def ids(**options):
        return set(ids_of(suggest(shared_service, text=HEART_ATTACK, **options)["labels"]))

    assert ids(include="Cardiovascular Diseases+") == {"D009203"}
    assert ids(exclude=["Humans", "C14"]) == {"D001241"}
    assert ids(threshold=0) > ids()


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({}, "there is no text"),
        ({"text": " \n"}, "there is no text"),
        ({"text": 5}, "'text'"),
        ({"text": "a", "limt": 3}, "'limt' is not a known key"),
        ({"text": "a", "limit": 0}, "'limit'"),
        ({"text": "a", "limit": "3"}, "'limit'"),
        ({"text": "a", "threshold": 1.5}, "'threshold'"),
        ({"text": "a", "docs": []}, "not both"),
        ({"text": "a", "abstract": "b"}, "only one"),
        ({"docs": [{"text": "a"}, {"text": []}]}, "'docs.1.text'"),
        ([], "the body"),
    ],
)
def test_a_bad_request_is_told_its_cause(shared_service, body, reason):
    status, said = refusal(shared_service.post("/toy/_suggest_labels", json=body))
    assert status == 400
    assert reason in said


@pytest.mark.parametrize("body", [b'{"text": ', b'{"text": "\\ud800"}', b"\xff", b"[" * 5000])
def test_a_body_that_is_not_json_is_refused(shared_service, body):
    headers = {"content-type": "application/json"}
    status, said = refusal(
        shared_service.post("/toy/_suggest_labels", content=body, headers=headers)
    )
    assert (status, "not valid JSON" in said) == (400, True)


def test_json_sent_as_a_form_is_told_of_the_header(shared_service):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    answer = shared_service.post("/toy/_suggest_labels", content='{"text": "a"}', headers=headers)
    assert refusal(answer)[0] == 415


def test_unknown_names_are_not_found(shared_service):
    status, said = refusal(shared_service.post("/other/_suggest_labels", json={"text": "a"}))
    assert (status, said.endswith("there is toy")) == (404, True)
    assert refusal(shared_service.get("/toy/_nothing"))[0] == 404
    assert refusal(shared_service.get("/toy/_suggest_labels"))[0] == 405


def test_an_untrained_collection_completes_labels_but_suggests_none(make_service):
    with Collection.create("new") as collection:
        collection.index(corpus.documents(3), vocabulary=Vocabulary(corpus.LABELS))
    service = make_service()
    assert refusal(service.post("/new/_suggest_labels", json={"text": "asthma"}))[0] == 409
    assert ids_of(service.get("/new/_labels?q=asth").json()["labels"]) == ["D001249"]
    assert service.get("/new/_labels/D001249").json()["related"] == []


def test_a_record_of_a_hundred_thousand_words_is_within_the_limit(shared_service):
    assert "D009203" in ids_of(suggest(shared_service, text=f"{HEART_ATTACK} " * 11_200)["labels"])


@pytest.mark.parametrize(
    "body",
    [
        {"text": "a" * (limits.TEXT_CHARACTERS + 1)},
        {"docs": [{"text": "a"}] * (limits.BATCH_DOCUMENTS + 1)},
    ],
)
def test_input_past_a_limit_is_refused(shared_service, body):
    status, said = refusal(shared_service.post("/toy/_suggest_labels", json=body))
    assert (status, "over the limit" in said) == (413, True)


def test_a_label_comes_with_its_place_and_its_relatives(shared_service):
    label = shared_service.get("/toy/_labels/heart attack").json()
    assert (label["id"], label["uri"]) == ("D009203", "http://id.nlm.nih.gov/mesh/D009203")
    assert ids_of(label["parents"]) == ids_of(label["path"]) == ["D002318"]
    assert label["frequency"] == sum("D009203" in each.labels for each in corpus.documents(150))
    assert label["related"][0]["name"] == "Aspirin"
    assert ids_of(shared_service.get("/toy/_labels/D002318").json()["children"]) == [
        "D009203",
        "D006973",
    ]
    assert refusal(shared_service.get("/toy/_labels/D0"))[0] == 404


def test_an_id_may_hold_slashes(make_service):
    uri = "http://example.org/terms/8140/3*"
    with Collection.create("odd") as collection:
        vocabulary = Vocabulary([*corpus.LABELS, Label(uri, "Adenocarcinoma")])
        collection.index(corpus.documents(3), vocabulary=vocabulary)
    answer = make_service().get("/odd/_labels/http%3A%2F%2Fexample.org%2Fterms%2F8140%2F3*")
    assert answer.json()["id"] == uri


def test_a_review_is_a_neighbour_at_once_and_is_exported(service, toy):
    review = {"title": "Quartan fever", "text": "Plasmodium in anopheles mosquitoes.", "ward": 4}
    saved = service.post("/toy/_feedback", json=review | {"labels": ["malaria", "Humans"]}).json()
    assert saved["labels"] == ["D008288", "D006801"]

    labels = suggest(service, text="anopheles and plasmodium", limit=15, explain=True)["labels"]
    [malaria] = [label for label in labels if label["id"] == "D008288"]
    assert ids_of(malaria["evidence"]["neighbours"]) == [saved["id"]]
    [stored] = [each for each in toy.export() if each.id == saved["id"]]
    assert (stored.indexing_method, stored.metadata) == ("Reviewed", {"ward": 4})


@pytest.mark.parametrize("review", [{"text": "a"}, {"text": "a", "labels": ["Nothing Known"]}])
def test_a_bad_review_stores_nothing(service, toy, review):
    assert refusal(service.post("/toy/_feedback", json=review))[0] == 400
    assert len(list(toy.export())) == 150

"""`labelkin serve` as a real process."""

import socket
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.service_fixtures import wait_until

ROUTE = "/{name}/_suggest_labels"


def total(running, name, **labels):
    families = text_string_to_metric_families(running.client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def test_two_workers_take_up_a_new_model_with_no_failed_request(toy, serve):
    running = serve("--workers", "2", "--access-log")
    wait_until(lambda: total(running, "labelkin_model_loads_total") == 2)
    answers = []

    def ask():
        body, anew = {"text": "A confidential wheeze"}, {"Connection": "close"}
        answers.append(running.client.post("/toy/_suggest_labels", json=body, headers=anew))

    ask()
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(toy.train, seed=1)
        while wait([training], timeout=0.2).not_done:
            ask()
        training.result()
    wait_until(lambda: ask() or total(running, "labelkin_model_loads_total") == 4)
    ask()
    assert {answer.status_code for answer in answers} == {200}
    assert answers[0].json()["model"] != answers[-1].json()["model"]
    wait_until(lambda: total(running, "labelkin_requests_total", route=ROUTE) == len(answers))

    running.client.get("/toy/_labels?q=confidential")
    running.client.get("/toy/_labels/confidential")
    running.client.post("/toy/_suggest_labels", json={"text": ["confidential"]})
    running.process.terminate()
    running.process.wait(60)
    log = running.log.read_text()
    assert f"POST {ROUTE} 400" in log
    assert "confidential" not in log


def test_a_review_survives_a_kill_straight_after_its_answer(toy, serve):
    running = serve("toy", LABELKIN_TOKEN="sesame")
    review = {"id": "late", "text": "Quartan fever", "labels": ["Malaria"]}
    assert running.client.post("/toy/_feedback", json=review).status_code == 401
    running.client.post("/toy/_feedback", json=review, headers={"X-Labelkin-Token": "sesame"})
    running.process.kill()
    assert [each.labels for each in toy.export() if each.id == "late"] == [("D008288",)]
    assert "sesame" not in running.log.read_text()


def test_a_warning_about_an_upload_goes_to_the_uploader_alone(toy, serve):
    running = serve()
    notes = ("notes.csv", "hadm_id,text\n1,Wheeze\n")
    codes = ("codes.csv", "hadm_id,icd_code,icd_version\n1,J45,10\n")
    answer = running.client.post("/toy/_review/read", files=[("files", notes), ("files", codes)])
    [warning] = answer.json()["warnings"]
    assert warning.startswith("left out codes")
    assert "left out" not in running.log.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "set LABELKIN_TOKEN"),
        (["other"], "no collection is named 'other'"),
        (["toy", "--search-index", "papers"], "--search-url"),
        (["--search-url", "http://127.0.0.1:9200"], "--search-index"),
        (["--search-index", "a", "--search-url", "http://me:secret@127.0.0.1"], "no credentials"),
    ],
)
def test_a_mistake_is_one_line_before_anything_starts(toy, run, arguments, message):
    [line] = run("serve", *arguments, status=1).stderr.splitlines()
    assert message in line


def test_a_port_in_use_is_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        [line] = run("serve", "--port", taken.getsockname()[1], status=1).stderr.splitlines()
    assert "choose another --port" in line

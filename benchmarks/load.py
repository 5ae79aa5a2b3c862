"""The service under load, with a retrain in the middle.

    python benchmarks/load.py --data DIR [--url URL]

Each client sends one citation of `mesh/dev` at a time, and the next as soon as it has the answer.
They run for half of `--seconds`, then for as long as the retrain takes, then for the other half.
The exit status is 1 if any request failed.
"""

import argparse
import http.client
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import psutil

from labelkin import Collection, Document, read_documents

_TIMED_ALONE = 300
_LONGEST_WAIT_SECONDS = 180
_LONGEST_TRAINING_SECONDS = 3600


class Answer(NamedTuple):
    sent: float
    seconds: float
    model: str | None  # None for a failed request.


class Client:
    def __init__(self, port: int, name: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self._path = f"/{name}/_suggest_labels"

    def ask(self, document: Document) -> Answer:
        body = orjson.dumps({"title": document.title, "text": document.text})
        sent, model = time.perf_counter(), None
        try:
            self._connection.request("POST", self._path, body, {"Content-Type": "application/json"})
            model = orjson.loads(self._connection.getresponse().read()).get("model")
        except (OSError, ValueError, http.client.HTTPException):
            self._connection.close()
        return Answer(sent, time.perf_counter() - sent, model)

    def close(self) -> None:
        self._connection.close()


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.2)


def is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def labelkin(*arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "labelkin", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def clients(port: int, name: str, count: int, texts: Sequence[Document]) -> Iterator[list[Answer]]:
    answers: list[Answer] = []
    stopped = threading.Event()

    def work(number: int) -> None:
        with closing(Client(port, name)) as client:
            for document in cycle(texts[number::count]):
                if stopped.is_set():
                    return
                answers.append(client.ask(document))

    threads = [threading.Thread(target=work, args=[number]) for number in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield answers
    finally:
        stopped.set()
        for thread in threads:
            thread.join()


def memory(service: int) -> str:
    """PSS counts a page that the workers share once; RSS counts it for each."""
    parent, rss, pss = psutil.Process(service), 0, 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            used = process.memory_full_info()
            rss, pss = rss + used.rss, pss + getattr(used, "pss", used.rss)
    return f"{pss / 2**20:,.0f} MiB PSS, {rss / 2**20:,.0f} MiB RSS"


def report(phase: str, answers: Sequence[Answer], seconds: float) -> None:
    p50, p99 = np.percentile([answer.seconds * 1000 for answer in answers], [50, 99])
    failed = sum(answer.model is None for answer in answers)
    rate = len(answers) / seconds
    print(f"| {phase} | {len(answers):,} | {rate:.0f} | {p50:.1f} | {p99:.1f} | {failed} |")


def alone(collection: Collection, client: Client, texts: Sequence[Document]) -> list[Answer]:
    """The same texts in this process and over HTTP, in turns, so that noise hits both alike."""
    direct, served = [], []
    for document in islice(cycle(texts), _TIMED_ALONE):
        started = time.perf_counter()
        collection.suggest(document.text, title=document.title)
        direct.append(Answer(started, time.perf_counter() - started, "in process"))
        served.append(client.ask(document))
    for phase, answers in (("Python API, no HTTP", direct), ("1 client", served)):
        report(phase, answers, sum(answer.seconds for answer in answers))
    return served


def under_load(
    options: argparse.Namespace, port: int, name: str, texts: Sequence[Document], service: int
) -> list[Answer]:
    marks = [time.perf_counter()]
    with clients(port, name, options.clients, texts) as answers:
        time.sleep(options.seconds / 2)
        marks.append(time.perf_counter())
        before, old = memory(service), {answer.model for answer in answers} - {None}
        with labelkin("train", name, "--seed", 1) as training:
            if training.wait(_LONGEST_TRAINING_SECONDS):
                sys.exit("the retrain failed")
        wait_until(lambda: not old & {each.model for each in answers[-100:]}, "the new model")
        marks.append(time.perf_counter())
        time.sleep(options.seconds / 2)
        marks.append(time.perf_counter())
    for phase, start, end in zip(("before", "during", "after"), marks, marks[1:], strict=False):
        within = [answer for answer in answers if start <= answer.sent < end]
        report(f"{options.clients} clients, {phase} the retrain", within, end - start)
    print(f"\nMemory of the service: {before} before the retrain; {memory(service)} after.")
    return answers


def measure(options: argparse.Namespace, collection: Collection) -> list[Answer]:
    texts = list(read_documents(options.data / "mesh" / "dev.jsonl.gz"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        labelkin("serve", "--port", port, "--workers", options.workers) as service,
        closing(Client(port, collection.name)) as client,
    ):
        wait_until(lambda: service.poll() is not None or is_open(port), "the service")
        if client.ask(texts[0]).model is None:
            sys.exit("the service did not start")
        for document in texts[-_TIMED_ALONE:]:  # Until every worker and cache is warm.
            collection.suggest(document.text, title=document.title)
            client.ask(document)
        print("| Phase | Requests | A second | p50 ms | p99 ms | Failed |")
        print("| --- | --- | --- | --- | --- | --- |")
        served = alone(collection, client, texts)
        return served + under_load(options, port, collection.name, texts, service.pid)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds mesh/")
    parser.add_argument("--url", help="a search server to keep the documents on")
    parser.add_argument("--documents", type=int, help="train on the first this many only")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    mesh = options.data / "mesh"
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"LABELKIN_HOME": home, "LABELKIN_TOKEN": ""}
        collection = Collection.create(f"load{secrets.token_hex(4)}", url=options.url)
        try:
            documents = islice(read_documents(mesh / "train.jsonl.gz"), options.documents)
            collection.index(documents, vocabulary=mesh / "vocabulary.tsv.gz")
            collection.train()
            answers = measure(options, collection)
        finally:
            collection.delete()
    sys.exit(any(answer.model is None for answer in answers))


if __name__ == "__main__":
    main()

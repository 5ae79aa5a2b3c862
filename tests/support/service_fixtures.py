"""The service on a loopback port, in this process or as `labelkin serve`, and a browser for it."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

HEART_ATTACK = "Aspirin after myocardial infarction: coronary stent in hospital patients."


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def ids_of(labels):
    return [label["id"] for label in labels]


@contextmanager
def listening(**settings):
    """The URL of a service that runs in a thread: on loopback, whatever `host` it is told."""
    import uvicorn

    from labelkin.service.app import create_app
    from labelkin.service.settings import ServiceSettings

    app = create_app(ServiceSettings(**settings))
    config = uvicorn.Config(app, "127.0.0.1", 0, log_config=None, access_log=False)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        wait_until(lambda: server.started)
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


def client_of(url):
    return httpx.Client(base_url=url, timeout=60, trust_env=False)


@pytest.fixture
def listen(monkeypatch):
    """Starts a service over LABELKIN_HOME, and gives its URL."""
    monkeypatch.setattr("labelkin.service.served.POLL_SECONDS", 0.05)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(listening(**settings))


@pytest.fixture
def make_service(listen):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(client_of(listen(**settings)))


@pytest.fixture
def service(toy, make_service):
    """A client of a service that has `toy` to itself."""
    return make_service()


@pytest.fixture(scope="module")
def shared_service(trained_home):
    """A client of a service that no test may write to."""
    with listening(home=str(trained_home), feedback=False) as url, client_of(url) as client:
        yield client


@dataclass
class ServeProcess:
    process: subprocess.Popen
    client: httpx.Client
    log: Path

    def is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self.client.get("/_health").is_success


@pytest.fixture
def serve(tmp_path):
    """Starts `labelkin serve` with these arguments, and waits until it answers."""

    def start(*arguments, **variables):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        log = tmp_path / f"serve-{port}.log"
        command = [sys.executable, "-m", "labelkin", "serve", "--port", str(port), *arguments]
        with log.open("w") as out:
            process = subprocess.Popen(command, stdout=out, stderr=out, env=os.environ | variables)
        stack.enter_context(process)
        stack.callback(process.terminate)
        client = client_of(f"http://127.0.0.1:{port}")
        running = ServeProcess(process, stack.enter_context(client), log)
        wait_until(running.is_up)
        return running

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="module")
def chromium():
    """The Chromium or Chrome on PATH, or else the one that `playwright install` fetched."""
    from playwright.sync_api import sync_playwright

    on_path = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    with sync_playwright() as playwright:
        path = next(filter(None, on_path), playwright.chromium.executable_path)
        if not Path(path).exists():
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop("no browser: install Chromium, or run `playwright install chromium`")
        offline = ["--disable-background-networking", "--disable-component-update", "--no-pings"]
        browser = playwright.chromium.launch(
            executable_path=path, args=[*offline, "--no-proxy-server"]
        )
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Opens the review page. A script's error, or a request to another origin, fails the test."""
    faults = []

    def open_page(url, **options):
        options = {"viewport": {"width": 1366, "height": 768}} | options
        context = stack.enter_context(chromium.new_context(reduced_motion="reduce", **options))
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        return page

    with ExitStack() as stack:
        yield open_page
    assert not faults

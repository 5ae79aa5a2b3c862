"""A real search server for the tests. They may share it, so each uses names of its own."""

import os
import secrets
from contextlib import ExitStack, closing

import httpx
import pytest

from tests.support.proxy import Proxy
from tests.support.servers import any_server


def pytest_configure(config):
    config.addinivalue_line("markers", "cluster: needs a search server")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "cluster_url" in item.fixturenames:
            item.add_marker("cluster")


@pytest.fixture(scope="session")
def cluster_url():
    with any_server() as url:
        if url is None:
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop("no search server: set LABELKIN_TEST_URL, or install one with `make server`")
        yield url


@pytest.fixture(scope="session")
def cluster(cluster_url):
    """An HTTP client for the server, to set things up and check them without labelkin."""
    with httpx.Client(base_url=cluster_url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def unique_name(cluster):
    """A name for a collection or an index. Every index that contains it is removed afterwards."""
    name = f"test{secrets.token_hex(5)}"
    yield name
    for index in cluster.get(f"/*{name}*/_alias").json():
        cluster.delete(f"/{index}")


@pytest.fixture
def make_proxy(cluster_url):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(Proxy(cluster_url, **options)))


@pytest.fixture
def proxy(make_proxy):
    """The server, behind a proxy that injects the faults that it is told to."""
    return make_proxy()

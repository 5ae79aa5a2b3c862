import json
import secrets
import shutil

import pytest

from labelkin import Collection, Vocabulary
from tests.support import corpus


@pytest.fixture(scope="session")
def trained_on_cluster(cluster_url, tmp_path_factory):
    """The folder of a collection like `toy`, on the server. Tests may not retrain it."""
    home, name = tmp_path_factory.mktemp("on-cluster"), f"toy{secrets.token_hex(5)}"
    with Collection.create(name, url=cluster_url, home=home) as collection:
        collection.index(corpus.documents(150), vocabulary=Vocabulary(corpus.LABELS))
        collection.train()
        yield home / name
        collection.delete()


@pytest.fixture
def served(trained_on_cluster, proxy, home):
    """A copy of that folder, as another host would have, which goes through the proxy."""
    copy = shutil.copytree(trained_on_cluster, home / trained_on_cluster.name)
    settings = json.loads((copy / "collection.json").read_text())
    (copy / "collection.json").write_text(json.dumps(settings | {"url": proxy.url}))
    with Collection.open(copy.name) as collection:
        yield collection


class UsersIndex:
    def __init__(self, cluster, name):
        self.name = name
        self._cluster = cluster

    def create(self, **body):
        self._cluster.put(f"/{self.name}", json=body).raise_for_status()

    def put(self, sources, **action):
        lines = (
            f"{json.dumps({'index': {'_id': key} | action})}\n{json.dumps(source)}\n"
            for key, source in sources.items()
        )
        answer = self._cluster.post(
            f"/{self.name}/_bulk?refresh",
            content="".join(lines),
            headers={"content-type": "application/x-ndjson"},
        )
        assert not answer.json()["errors"], answer.text

    def search(self, **body):
        self._cluster.post(f"/{self.name}/_refresh")
        return self._cluster.post(f"/{self.name}/_search", json={"size": 2000} | body).json()

    def sources(self, **body):
        return {hit["_id"]: hit["_source"] for hit in self.search(**body)["hits"]["hits"]}

    def versions(self):
        return {hit["_id"]: hit["_version"] for hit in self.search(version=True)["hits"]["hits"]}

    def mapping(self):
        return self._cluster.get(f"/{self.name}/_mapping").json()[self.name]["mappings"]


@pytest.fixture
def theirs(cluster, unique_name):
    return UsersIndex(cluster, f"articles-{unique_name}")

import pytest

from labelkin_indexer.analysis import analyzer_for
from labelkin_indexer.stores.cluster import ClusterStore


@pytest.fixture
def store_at(unique_name):
    """Opens, or creates, this test's store at a URL."""
    opened = []

    def store_at(url, *, create=False, name=unique_name, **options):
        make = ClusterStore.create if create else ClusterStore
        opened.append(make(name, url, analyzer_for("en"), **options))
        return opened[-1]

    yield store_at
    for store in opened:
        store.close()

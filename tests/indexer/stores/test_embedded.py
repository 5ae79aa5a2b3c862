import shutil

import pytest
from filelock import FileLock

from labelkin import Document
from labelkin_indexer.analysis import analyzer_for
from labelkin_indexer.stores import Query
from labelkin_indexer.stores.embedded import EmbeddedStore
from labelkin_indexer.stores.embedded.database import Database


def about(topic):
    return Document(id=topic, text=f"{topic} study", labels=("L",))


def found(store):
    [neighbours] = store.similar([Query({"studi": 1})], 10)
    return [neighbour.id for neighbour in neighbours]


@pytest.fixture
def reopen(tmp_path):
    stores = []

    def reopen():
        stores.append(EmbeddedStore(tmp_path, analyzer_for("en")))
        return stores[-1]

    reopen().upsert([about("asthma"), about("gout")])
    yield reopen
    for store in stores:
        store.close()


def test_writes_that_never_reached_the_search_index_are_caught_up(reopen, tmp_path):
    database = Database(tmp_path / "documents.sqlite")
    database.upsert([about("malaria")])
    database.delete(["gout"])
    database.close()
    assert found(reopen()) == ["asthma", "malaria"]


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: (folder / "meta.json").write_text("{"),
        lambda folder: (folder / "state.json").write_text('{"made_with": "old", "sequence": 99}'),
        lambda folder: [path.unlink() for path in folder.glob("*.idx")],
    ],
)
def test_a_lost_damaged_or_outdated_search_index_is_rebuilt(reopen, tmp_path, damage):
    damage(tmp_path / "search")
    assert found(reopen()) == ["asthma", "gout"]


def test_a_reader_sees_what_another_writes(reopen):
    reader = reopen()
    assert found(reader) == ["asthma", "gout"]
    reopen().upsert([about("malaria")])
    assert found(reader) == ["asthma", "gout", "malaria"]


def test_a_write_that_fails_part_way_stores_nothing(reopen):
    def documents():
        yield about("malaria")
        raise KeyboardInterrupt

    store = reopen()
    with pytest.raises(KeyboardInterrupt):
        store.upsert(documents())
    assert [document.id for document in store.scan()] == ["asthma", "gout"]


def test_replaced_documents_are_found_while_another_process_catches_the_index_up(reopen, tmp_path):
    reader, database = reopen(), Database(tmp_path / "documents.sqlite")
    with FileLock(tmp_path / "search.lock"):
        database.upsert([about("asthma"), about("gout")])
        assert found(reader) == ["asthma", "gout"]
    database.close()

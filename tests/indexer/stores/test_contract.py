"""What every store promises. Each test runs on the embedded store and on a real server."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from labelkin_indexer.analysis import analyzer_for
from labelkin_indexer.document import Document, Note, Span
from labelkin_indexer.errors import LabelkinError
from labelkin_indexer.stores import LabelVectors, Query
from labelkin_indexer.stores.cluster import ClusterStore
from labelkin_indexer.stores.embedded import EmbeddedStore

ENGLISH = analyzer_for("en")


@pytest.fixture(params=["embedded", pytest.param("cluster", marks=pytest.mark.cluster)])
def reopen(request, tmp_path):
    """Opens the one store anew, as another process would."""
    if request.param == "cluster":
        place = request.getfixturevalue("unique_name"), request.getfixturevalue("cluster_url")
        ClusterStore.create(*place, ENGLISH).close()
    opened = []

    def reopen():
        is_embedded = request.param == "embedded"
        opened.append(
            EmbeddedStore(tmp_path, ENGLISH) if is_embedded else ClusterStore(*place, ENGLISH)
        )
        return opened[-1]

    yield reopen
    for store in opened:
        store.close()


@pytest.fixture
def store(reopen):
    return reopen()


def labelled(document_id, text, **fields):
    return Document(id=document_id, text=text, **{"labels": ("L",)} | fields)


def similar_ids(store, *terms, k=10, **exclusions):
    (found,) = store.similar([Query(dict.fromkeys(terms, 1), **exclusions)], k)
    return [neighbour.id for neighbour in found]


def test_an_empty_store_answers_everything_with_nothing(store):
    store.upsert([])
    store.delete(["absent"])
    assert (store.count(), list(store.scan()), store.get(["a"]), store.get([])) == (0, [], {}, {})
    assert store.known_texts(["00"]) == store.known_texts([]) == set()
    assert store.similar([Query({"cat": 1}), Query({})], 5) == [[], []]
    assert store.similar([], 5) == []


def test_documents_read_back_whole_whatever_their_metadata(store, reopen):
    full = Document(
        id='a/b c?#%"é',
        title="Título",
        text='Line\n"two" \x00 😀',
        labels=("Z", "A", "I21.*/x"),
        major=("A",),
        qualifiers={"I21.*/x": ("therapy",)},
        label_names={"Z": "Zed"},
        spans=(Span("A", "Line", ((0, 4),)),),
        notes=(Note("first", 0, 4),),
        group="patient 1",
        journal="J",
        year=1999,
        indexing_method="Reviewed",
        metadata={"x": 1, "": {"a..b": [None, 2**62]}, "_id": "other", "terms": 3, "rest": 4},
    )
    clashing = Document(id="b", labels=("A",), metadata={"x": {"y": "z"}})
    wide = Document(id="é" * 256, text="x", metadata={f"key{n}": n for n in range(1500)})
    store.upsert([full, clashing, wide])
    assert list(reopen().scan()) == [full, clashing, wide]
    assert store.get([full.id, "absent", "b", "b"]) == {full.id: full, "b": clashing}


def test_the_last_write_of_an_id_wins_and_a_deletion_is_seen_at_once(store, reopen):
    other = reopen()
    store.upsert([labelled("a", "cat"), labelled("b", "cat"), labelled("c", "cat")])
    assert similar_ids(other, "cat") == ["a", "b", "c"]
    store.upsert([labelled("a", "cow"), labelled("a", "dog")])
    store.delete(["b"])
    assert other.count() == 2
    assert [similar_ids(other, term) for term in ("cat", "cow", "dog")] == [["c"], [], ["a"]]


def test_scan_and_get_pass_over_many_pages_in_the_order_of_utf8_bytes(store):
    ids = [f"{number}" for number in range(2100)] + ["Z", "a", "é", "\uffee", "😀"]
    store.upsert(Document(id=each, labels=("L",)) for each in reversed(ids))
    assert [document.id for document in store.scan()] == sorted(ids, key=str.encode)
    assert store.get(ids).keys() == set(ids)
    assert store.count() == 2105


def test_similarities_are_bm25_boosted_by_count_and_idf(store):
    texts = {"a": "cat cat dog", "b": "cat fox fox fox", "c": "dog", "d": "cat", "e": "owl hen"}
    store.upsert(labelled(key, text) for key, text in texts.items())
    terms, mean_length = {"cat": 1, "dog": 6000, "fox": 4000, "unseen": 2}, 11 / 5

    def score(words):
        total = 0
        for term in set(words) & terms.keys():
            frequency = sum(term in text for text in texts.values())
            boost = terms[term] * (1 + math.log(6 / (frequency + 1)))
            idf = math.log(1 + (5 - frequency + 0.5) / (frequency + 0.5))
            count = words.count(term)
            total += boost * idf * count / (count + 1.2 * (0.25 + 0.75 * len(words) / mean_length))
        return total

    expected = {key: score(texts[key].split()) for key in "abcd"}
    (found,) = store.similar([Query(terms)], 10)
    assert [each.id for each in found] == sorted(expected, key=expected.get, reverse=True)
    assert {each.id: each.similarity / found[0].similarity for each in found} == pytest.approx(
        {key: value / max(expected.values()) for key, value in expected.items()}, rel=1e-4
    )


def test_neighbours_are_labelled_and_carry_their_labels_in_order_and_year(store):
    known = labelled("a", "cat", labels=("Z", "A"), year=2001)
    unlabelled, history = Document(id="b", text="cat cat"), Document(id="c", labels=("A",))
    store.upsert([known, unlabelled, history, labelled("d", "cat dog")])
    (found,) = store.similar([Query({"cat": 1})], 5)
    assert [(each.id, list(each.labels), each.year) for each in found] == [
        ("a", ["Z", "A"], 2001),
        ("d", ["L"], None),
    ]
    hashes = [known.text_hash, unlabelled.text_hash, history.text_hash]
    assert store.known_texts(hashes) == {known.text_hash}


def test_ties_go_to_the_lower_id_even_at_the_cut(store):
    store.upsert(labelled(f"{number:02}", "cat") for number in reversed(range(30)))
    assert similar_ids(store, "cat", k=3) == ["00", "01", "02"]


def test_a_query_excludes_its_id_group_and_text_and_still_gets_k(store):
    crowd = [labelled(f"g{number}", f"cat cat cat w{number}", group="p") for number in range(40)]
    copies = [labelled(f"t{number}", "Cat  CAT") for number in range(40)]
    rest = [labelled("x", "cat dog", group="q"), labelled("y", "cat dog fox owl")]
    store.upsert([*crowd, *copies, labelled("self", "cat"), *rest])
    digest = Document(text="cat cat").text_hash
    exclusions = {"exclude_id": "self", "exclude_group": "p", "exclude_text_hash": digest}
    assert similar_ids(store, "cat", k=2, **exclusions) == ["x", "y"]


def test_a_large_batch_from_several_threads_is_answered_in_order(store):
    store.upsert(labelled(f"d{number}", f"w{number}") for number in range(150))
    queries = [Query({f"w{number}": 1} if number % 7 else {}) for number in range(150)]
    with ThreadPoolExecutor(3) as threads:
        for answers in threads.map(store.similar, [queries] * 3, [1] * 3):
            assert [[each.id for each in found] for found in answers] == [
                [f"d{number}"] if number % 7 else [] for number in range(150)
            ]


def test_label_vectors_read_back_exactly_and_in_order(store, reopen):
    rows = np.random.default_rng(0).normal(size=(1100, 24)).astype(np.float32)
    rows[0, :3] = 0.0, -0.0, 1e-30
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    ids = [f"label/{number}" for number in reversed(range(1100))]
    store.put_label_vectors("m-1", LabelVectors(ids, rows))
    stored = reopen().label_vectors("m-1")
    assert list(stored.ids) == ids
    assert stored.vectors.dtype == np.float32
    assert stored.vectors.tobytes() == rows.tobytes()


def at_angles(**degrees):
    angles = np.radians(list(degrees.values()))
    return LabelVectors(list(degrees), np.stack([np.cos(angles), np.sin(angles)], 1).astype("f4"))


def test_nearest_labels_are_the_others_by_cosine(store):
    store.put_label_vectors("m", at_angles(far=180, own=0, right=90, near=60))
    found = store.nearest_labels("m", "own", 10)
    assert [label for label, _ in found] == ["near", "right", "far"]
    assert [cosine for _, cosine in found] == pytest.approx([0.5, 0, -1], abs=1e-5)
    assert [label for label, _ in store.nearest_labels("m", "own", 1)] == ["near"]
    assert store.nearest_labels("m", "unknown", 3) == []


def test_each_model_has_vectors_of_its_own_until_they_are_dropped(store, reopen):
    store.put_label_vectors("m1", at_angles(a=0, b=10))
    store.put_label_vectors("m10", at_angles(a=0, c=10))
    store.put_label_vectors("none", LabelVectors([], np.zeros((0, 2), np.float32)))
    assert [list(store.label_vectors(each).ids) for each in ("m1", "none")] == [["a", "b"], []]
    store.keep_label_vectors({"m10"})
    assert list(reopen().label_vectors("m10").ids) == ["a", "c"]
    with pytest.raises(LabelkinError, match="train again"):
        reopen().label_vectors("m1")
    with pytest.raises(LabelkinError, match="train again"):
        reopen().nearest_labels("m1", "a", 1)

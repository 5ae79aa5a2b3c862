import tracemalloc

import numpy as np
import pytest

from labelkin_ranker.arrays import Ragged
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.evidence.cooccurrence import Cooccurrence, count_pairs


def features(learned, label_count, mentioned, beliefs=None, **settings):
    """For one document, whose candidates are all the labels."""
    pairs = pairs_of(np.zeros(label_count), np.arange(label_count))
    candidates = Candidates(pairs, 1, label_count, pairs[mentioned], beliefs)
    return Cooccurrence(**settings).examine(None, learned).features(candidates)


@pytest.mark.parametrize(("with_itself", "own"), [(False, 0), (True, 1)])
def test_the_feature_sums_probabilities_given_each_mentioned_label(with_itself, own):
    chunks = [Ragged.of([[0, 1], [0, 1, 2]]), Ragged.of([[0], [0, 3], [], [2]])]
    found = features(count_pairs(chunks, 5, 100), 4, [0, 2], with_itself=with_itself)
    assert found["mentioned"].tolist() == [own + 1 / 2, 2 / 4 + 1 / 2, 1 / 4 + own, 1 / 4]


def test_every_feature_agrees_with_dense_arithmetic():
    chance = np.random.default_rng(0)
    members = chance.random((300, 12)) < np.linspace(0.5, 0.03, 12)
    chunks = [Ragged.of([*map(np.flatnonzero, part)]) for part in np.split(members, 3)]
    beliefs = chance.random(12).astype(np.float32) ** 2
    found = features(count_pairs(chunks, 13, 1000), 12, [], beliefs)

    both, counts = members.T.astype(float) @ members, members.sum(axis=0)
    weights = np.where(beliefs > 0.1, beliefs, 0) * (1 - np.eye(12))  # Candidates by anchors.
    lifts = weights * np.log((both + 1) / (np.outer(counts, counts) / 301 + 1))
    expected = {
        "likely": (weights * both / counts).sum(axis=1),
        "likely_best": (weights * both / (counts + 2)).max(axis=1),
        "likely_implied": (weights * both / (counts[:, None] + 2)).max(axis=1),
        "likely_lift": lifts.sum(axis=1) / weights.sum(axis=1),
        "likely_worst_lift": lifts.min(axis=1),
    }
    for name, column in expected.items():
        np.testing.assert_allclose(found[name], column, atol=1e-5, err_msg=name)
    assert not found["mentioned"].any()


def stream(chunks):
    """Labels 0 and 1 meet in every set, and the rest by chance."""
    chance = np.random.default_rng(0)
    for _ in range(chunks):
        yield Ragged.of([[0, 1, *(2 + chance.choice(1998, 6, False))] for _ in range(200)])


def test_past_its_limit_it_forgets_rare_pairs_and_keeps_common_ones():
    learned = count_pairs(stream(10), 2001, 5000)
    assert 0 < len(learned["pair_columns"]) <= 5000
    assert features(learned, 2000, [0])["mentioned"][1] == 1


def test_memory_does_not_grow_past_the_limit():
    def peak(chunks):
        tracemalloc.start()
        count_pairs(stream(chunks), 2001, 20_000)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)  # Importing scipy takes memory too.
    assert peak(60) < 1.25 * peak(8)

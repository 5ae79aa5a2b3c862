import tracemalloc

import numpy as np
import pytest

from labelkin import InputError
from labelkin_ranker.arrays import Ragged
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.evidence import LABEL_VECTORS
from labelkin_ranker.evidence.random_indexing import RandomIndexing


def vectors_of(sets, label_count, seed=0, **settings):
    return RandomIndexing(**settings).vectors(lambda: [Ragged.of(sets)], label_count, seed)


def elemental(source, count, seed=0):
    vectors = np.zeros((count, source.dimension))
    np.put_along_axis(vectors, source.seeds(count, np.random.default_rng(seed)), source.signs(), 1)
    return vectors


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)


def random_sets(count, label_count, seed=1):
    chance = np.random.default_rng(seed)
    return [chance.choice(label_count, chance.integers(0, 6), False) for _ in range(count)]


def test_an_elemental_vector_has_as_many_plus_ones_as_minus_ones():
    vectors = elemental(RandomIndexing(dimension=12, seed_length=10), 300)
    assert set((vectors == 1).sum(axis=1)) == set((vectors == -1).sum(axis=1)) == {5}


def test_elemental_vectors_are_nearly_orthogonal():
    vectors = unit(elemental(RandomIndexing(), 2000))
    cosines = (vectors @ vectors.T)[np.triu_indices(2000, 1)]
    assert cosines.mean() == pytest.approx(0, abs=0.001)
    assert cosines.std() == pytest.approx(500**-0.5, rel=0.02)  # As for any random directions.
    assert (cosines == 0).mean() > 0.8
    assert np.abs(cosines).max() < 0.51


@pytest.mark.parametrize("weighting", ["none", "idf", "log_entropy"])
@pytest.mark.parametrize(
    ("variant", "cycles", "reflections"),
    [
        ("plain", 1, 0),
        ("document_based", 1, 1),
        ("document_based", 2, 2),
        ("term_based", 1, 1),
        ("term_based", 3, 3),
    ],
)
def test_it_gives_the_matrix_products_of_the_thesis(variant, cycles, reflections, weighting):
    sets, settings = random_sets(200, 30), {"dimension": 64, "weighting": weighting}
    source = RandomIndexing(variant=variant, cycles=cycles, **settings)
    members = np.array([[label in own for own in sets] for label in range(30)], float)
    shares = members / members.sum(axis=1, keepdims=True)
    weights = {
        "none": np.ones(30),
        "idf": 1 + np.log(201 / members.sum(axis=1)),
        "log_entropy": 1 + (shares * np.log(shares + 1e-300)).sum(axis=1) / np.log(202),
    }[weighting]
    terms = elemental(source, 30) if variant == "term_based" else members @ elemental(source, 200)
    for _ in range(reflections):
        terms = members @ unit(members.T @ (unit(terms) * weights[:, None]))
    found = vectors_of(sets, 30, variant=variant, cycles=cycles, **settings)
    np.testing.assert_allclose(found, unit(terms), atol=1e-5)


@pytest.mark.parametrize(
    ("variant", "infers"), [("plain", False), ("document_based", True), ("term_based", True)]
)
def test_only_reflection_relates_labels_that_never_meet(variant, infers):
    fish_oil, raynauds, viscosity, platelets, fracture, cast = range(6)
    sets = [[fish_oil, viscosity, platelets], [raynauds, viscosity, platelets], [fracture, cast]]
    vectors = vectors_of(sets * 40, 6, variant=variant, weighting="none")
    indirect, unrelated = vectors[[raynauds, fracture]] @ vectors[fish_oil]
    assert indirect > 0.5 if infers else abs(indirect) < 0.15
    assert abs(unrelated) < 0.15


def test_a_label_in_no_set_has_no_vector():
    lengths = np.linalg.norm(vectors_of([[0, 2]], 3), axis=1)
    assert lengths.tolist() == pytest.approx([1, 0, 1])


def test_the_seed_decides_the_vectors():
    sets = random_sets(50, 20)
    assert np.array_equal(vectors_of(sets, 20, seed=3), vectors_of(sets, 20, seed=3))
    assert not np.allclose(vectors_of(sets, 20, seed=3), vectors_of(sets, 20, seed=4))


@pytest.mark.parametrize("variant", ["document_based", "term_based"])
def test_memory_does_not_grow_with_the_label_sets(variant):
    chunk, source = Ragged.of(random_sets(1000, 100)), RandomIndexing(variant=variant)

    def peak(chunks):
        tracemalloc.start()
        source.vectors(lambda: (Ragged(*map(np.copy, chunk)) for _ in range(chunks)), 100, 0)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)  # Loading the kernels takes memory too.
    assert peak(60) < 1.1 * peak(3)


@pytest.mark.parametrize("with_itself", [False, True])
def test_the_feature_sums_cosines_with_the_mentioned_labels(with_itself):
    vectors = unit(np.random.default_rng(0).normal(size=(9, 16))).astype(np.float32)
    vectors[8] = 0
    is_mentioned = np.zeros((3, 10), bool)
    is_mentioned[0, [1, 4, 9]] = is_mentioned[2, 4] = True  # 8 and 9 were never trained on.
    pairs = pairs_of(*np.divmod(np.arange(30), 10))
    candidates = Candidates(pairs, 3, 8, mentioned=pairs[is_mentioned.ravel()])
    findings = RandomIndexing(with_itself=with_itself).examine(None, {LABEL_VECTORS: vectors})
    features = findings.features(candidates)

    padded = np.vstack((vectors, vectors[8]))
    counted = np.ones((8, 10)) if with_itself else 1 - np.eye(8, 10)
    sums = is_mentioned[:, :8] @ (padded[:8] @ padded.T * counted)
    means = sums / np.maximum(is_mentioned[:, :8] @ counted, 0.1)
    np.testing.assert_allclose(features["mentioned"], sums.ravel(), atol=1e-5)
    np.testing.assert_allclose(features["mentioned_mean"], means.ravel(), atol=1e-5)


@pytest.mark.parametrize(
    "settings", [{"dimension": 8}, {"dimension": 5000}, {"seed_length": 0}, {"cycles": 0}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError, match="random indexing needs"):
        RandomIndexing(**settings)

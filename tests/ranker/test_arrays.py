import numpy as np
from scipy import sparse, stats

from labelkin_ranker.arrays import Ragged, Sparse, entry_of, packed, ranks_within, unpacked
from labelkin_ranker.candidates import PairTable, pairs_of
from labelkin_ranker.keys import key_of, key_table, positions_in


def test_ragged_rows_are_taken_in_the_order_asked():
    taken = Ragged.of([[1, 2], [], [3]]).take(np.array([2, 1, 0, 2]))
    assert [taken.row(row).tolist() for row in range(4)] == [[3], [], [1, 2], [3]]


def test_transposing_and_look_up_match_scipy():
    matrix = sparse.random_array((30, 20), density=0.2, rng=0, dtype=np.float32).tocsr()
    ours = Sparse(matrix.indptr.astype(np.int64), matrix.indices, matrix.data).transposed(20)
    entries = np.array([[entry_of(ours, row, column) for column in range(30)] for row in range(20)])
    assert np.array_equal(np.append(ours.weights, 0)[entries], matrix.toarray().T)


def test_ranks_within_groups_match_scipy_with_ties_and_negative_scores():
    scores = np.random.default_rng(0).integers(-9, 9, (4, 25)) / 4 + 0.1
    expected = stats.rankdata(-scores, method="ordinal", axis=1) - 1
    assert np.array_equal(
        ranks_within(np.repeat(np.arange(4), 25), scores.ravel()), expected.ravel()
    )


def test_strings_come_back_from_bytes():
    strings = packed(["β-blocker", "", "gout"])
    assert [unpacked(strings, row) for row in range(3)] == ["β-blocker", "", "gout"]


def test_a_key_table_answers_as_a_dict_does():
    keys = np.array([key_of(str(number)) for number in range(3000)])
    assert positions_in(key_table(keys[:2000]), keys).tolist() == [*range(2000), *[-1] * 1000]


def test_a_pair_table_sums_takes_maxima_and_reads_zero_elsewhere():
    pairs = pairs_of(np.array([1, 0, 1]), np.array([5, 5, 5]))
    values = np.array([-2.0, 7.0, -3.0])
    table = PairTable(pairs, sums={"sum": values}, maxima={"best": values})
    found = table.at(pairs_of(np.array([0, 0, 1, 2]), np.array([4, 5, 5, 5])))
    assert found["sum"].tolist() == [0, 7, -5, 0]
    assert found["best"].tolist() == [0, 7, -2, 0]


def test_tied_pairs_are_not_chosen_by_label_number():
    table = PairTable(pairs_of(0, np.arange(1000)), maxima={"score": np.arange(1000) == 999})
    chosen = table.best_pairs(table["score"], 100)
    assert len(chosen) == 100
    assert 999 in chosen
    assert 35 < np.sum(chosen < 500) < 65

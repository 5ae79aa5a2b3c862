import numpy as np
import pytest

from labelkin import InputError
from labelkin_ranker.learners.fixed_weights import FixedWeights

NAMES = ("votes.far", "words.count")
VALUES = np.array([[[8, 4, 0]], [[0, 1, 2]]])  # Over their maxima: 1, ½, 0 and 0, ½, 1.


@pytest.mark.parametrize("truth", [0, 1, 2])
def test_the_order_follows_the_given_weights_whatever_is_true(examples_of, truth):
    examples, starts = examples_of(VALUES, np.arange(3)[None] == truth, NAMES)
    learner = FixedWeights(weights={"words": {"count": 3}, "votes.far": 1})
    learned = learner.fit(examples, 0)
    assert np.argsort(-learner.log_odds(learned, examples.values, starts)).tolist() == [2, 1, 0]
    votes, words = learner.contributions(learned, examples.values, starts)[:, 1]
    assert words == pytest.approx(3 * votes)


def test_a_feature_with_no_weight_is_refused(examples_of):
    examples, _ = examples_of(VALUES, np.arange(3)[None] == 0, NAMES)
    with pytest.raises(InputError, match=r"no weight for words\.count"):
        FixedWeights(weights={"votes": {"far": 1}, "words": {"cuont": 1}}).fit(examples, 0)


@pytest.mark.parametrize("weights", [3, {"votes": {"far": "much"}}, {"votes.far": float("nan")}])
def test_a_weight_must_be_a_number(weights):
    with pytest.raises(InputError, match=r"learner\.weights\S* must be a"):
        FixedWeights(weights=weights)

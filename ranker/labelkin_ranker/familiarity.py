"""Tells a text that is far from anything in the corpus, such as a football report.

The learner has only seen texts that have labels, so its scores take for granted that a text
belongs. A text belongs if its word pairs occur in the corpus, or if some specific label is likely.
"""

from collections.abc import Sequence

import numpy as np

from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch, Context
from labelkin_ranker.lexicon import PAIR, SINGLE
from labelkin_ranker.ranking import Ranking

# The formula was chosen on quotations and everyday sentences, against the titles of citations.
_SHORT_TEXT = 10
# Whatever the corpus, one label of ordinary rarity with a probability of 0.7 is enough.
_ALWAYS_ENOUGH = 0.34
_OFF_TOPIC_FACTOR = 0.2


def fit_familiarity(
    documents: Sequence[Document], ranking: Ranking, context: Context, examples: Array, share: float
) -> Arrays:
    """A text is off-topic below this `share` of the held-out documents' median familiarity."""
    surprises = np.log((examples.max() + 2) / (examples + 1))
    typical = np.average(surprises, weights=examples)
    specificities = np.minimum(surprises / typical, 1).astype(np.float32)
    usual = np.median(
        _familiarity(Batch(documents, context, held_out=True), ranking, specificities)
    )
    return {"specificities": specificities, "least": np.array([min(share * usual, _ALWAYS_ENOUGH)])}


def without_off_topic(learned: Arrays, batch: Batch, ranking: Ranking) -> Ranking:
    """An off-topic text has no label selected, and its scores are scaled down alike."""
    familiarity = _familiarity(batch, ranking, learned["specificities"])
    is_off = (familiarity < learned["least"][0])[ranking.documents]
    scores = np.where(is_off, np.float32(_OFF_TOPIC_FACTOR) * ranking.scores, ranking.scores)
    return Ranking(ranking.starts, ranking.pairs, scores, ranking.selected & ~is_off)


def _familiarity(batch: Batch, ranking: Ranking, specificities: Array) -> Array:
    lexicon, kinds, size = batch.context.lexicon, batch.terms.kinds, len(batch)
    # A held-out document's own pairs were counted into the lexicon.
    is_known = lexicon.frequencies[batch.term_ids] - batch.held_out >= lexicon.least_pair_frequency
    words, pairs, known_pairs = (
        np.bincount(batch.term_documents, counted, size)
        for counted in (kinds == SINGLE, kinds == PAIR, (kinds == PAIR) & is_known)
    )
    rows = np.minimum(ranking.labels, len(specificities) - 1)
    likely = np.bincount(ranking.documents, ranking.scores**3 * specificities[rows], size)
    # A long text mentions some label by chance.
    discount = (np.log(_SHORT_TEXT) / np.log(np.maximum(words + 1, _SHORT_TEXT))) ** 2
    familiarity: Array = known_pairs / np.maximum(pairs, 1) + likely * discount
    return familiarity

"""Indexers assign the most specific heading that fits (Jimeno-Yepes et al. 2012, Table 3)."""

import numpy as np

from labelkin_ranker.candidates import labels_in
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.ranking import Ranking


def preferring_specific(ranking: Ranking, labels: LabelSpace) -> Ranking:
    """Unselects each label with a selected descendant, and scores it by the chance that it
    fits and that descendant does not. A check tag stays: `Aged` goes with `Aged, 80 and over`."""
    vocabulary = labels.vocabulary
    scores, selected = ranking.scores.copy(), ranking.selected.copy()
    for start, end in zip(ranking.starts[:-1], ranking.starts[1:], strict=True):
        own = start + np.flatnonzero(ranking.selected[start:end])
        entries = dict(
            zip((labels.ids[n] for n in labels_in(ranking.pairs[own])), own, strict=True)
        )
        for label_id, entry in entries.items():
            for ancestor in vocabulary.ancestors(label_id):
                if ancestor in entries and not vocabulary.is_check_tag(ancestor):
                    broader = entries[ancestor]
                    alone = ranking.scores[broader] * (1 - ranking.scores[entry])
                    scores[broader] = min(scores[broader], alone, 0.999 * ranking.scores[entry])
                    selected[broader] = False
    return Ranking.of(len(ranking), ranking.pairs, scores, selected)

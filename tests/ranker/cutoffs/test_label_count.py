import random

import numpy as np

from labelkin import Document
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import pairs_of
from labelkin_ranker.cutoffs.label_count import LabelCount
from labelkin_ranker.ranking import Ranking
from tests.support.corpus import NAMES


def counts_for(corpus, documents):
    """How many of ten candidates each document is given."""
    cutoff = LabelCount(penalty=0.01)
    pairs = pairs_of(*np.divmod(np.arange(10 * len(documents)), 10))
    ranking = Ranking.of(len(documents), pairs, np.zeros(len(pairs)))
    learned = cutoff.fit(corpus, documents, ranking, np.zeros(len(pairs), bool))
    selected = cutoff.select(learned, Batch(documents, corpus.context), ranking).reshape(-1, 10)
    assert (selected[:, :-1] >= selected[:, 1:]).all()
    return selected.sum(axis=1)


def labelled(text, count):
    return Document(id=text, text=text, labels=tuple(NAMES)[:count])


def test_words_that_went_with_many_labels_get_many(read_into_corpus):
    stays = {"Routine brief visit": 2, "Complicated intensive stay": 7}
    training = [labelled(f"{text}. Bed b{n}", stays[text]) for text in stays for n in range(20)]
    new = [Document(text=text) for text in stays]
    assert counts_for(read_into_corpus(training), new).tolist() == [2, 7]


def test_a_training_document_does_not_get_its_own_count_back(read_into_corpus):
    chance = random.Random(0)
    training = [labelled(f"w{n} x{n} y{n} z{n}", chance.choice([1, 9])) for n in range(60)]
    assert set(counts_for(read_into_corpus(training), training)) <= {4, 5, 6}

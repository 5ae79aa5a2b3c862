"""Corpora and examples for the tests of single sources, learners and cutoffs."""

from contextlib import ExitStack, closing

import numpy as np
import pytest

from labelkin import Collection, Vocabulary
from labelkin.folder import CollectionFolder
from tests.support.corpus import LABELS, documents


@pytest.fixture(scope="session")
def read_into_corpus(tmp_path_factory):
    """Indexes documents under the toy vocabulary, and gives what sources are fitted on."""
    from labelkin.training import corpus_of
    from labelkin_ranker.presets import load_preset

    def read(given):
        home = tmp_path_factory.mktemp("corpus")
        with Collection.create("toy", home=home) as collection:
            collection.index(given, vocabulary=Vocabulary(LABELS))
        folder = folders.enter_context(closing(CollectionFolder("toy", home)))
        return corpus_of(folder, load_preset("thesis-mesh"))

    with ExitStack() as folders:
        yield read


@pytest.fixture(scope="session")
def small_corpus(read_into_corpus):
    return read_into_corpus(documents(80))


@pytest.fixture
def flagged(small_corpus):
    """For each document, the names of the labels for which a source's one feature is set."""
    from labelkin_ranker.batch import Batch
    from labelkin_ranker.candidates import Candidates, pairs_of

    def flagged(source, *given):
        labels = small_corpus.labels
        prepared = source.prepare(labels, small_corpus.context.analyzer)
        learned = {**prepared, **source.fit(small_corpus, prepared)}
        rows, numbers = np.divmod(np.arange(len(given) * len(labels)), len(labels))
        candidates = Candidates(pairs_of(rows, numbers), len(given), labels.trained)
        findings = source.examine(Batch(given, small_corpus.context), learned)
        [column] = findings.features(candidates).values()
        return [
            {labels.label(number).name for number in np.flatnonzero(own)}
            for own in column.reshape(len(given), -1)
        ]

    return flagged


@pytest.fixture
def examples_of():
    """Examples, and their starts, from values of shape (features, documents, candidates)."""
    from labelkin_ranker.learners import Examples

    def examples_of(values, is_true, names=()):
        documents, width = is_true.shape
        examples = Examples(
            values=values.reshape(len(values), -1).astype(np.float32),
            is_true=is_true.ravel(),
            documents=np.repeat(np.arange(documents), width),
            true_counts=is_true.sum(axis=1),
            priors=np.zeros(is_true.size, np.float32),
            weights=np.ones(is_true.size, np.float32),
            names=names,
        )
        return examples, np.arange(documents + 1) * width

    return examples_of

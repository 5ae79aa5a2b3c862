from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from labelkin import Document, Vocabulary
from labelkin_indexer.analysis import analyzer_for
from labelkin_indexer.stores.embedded import EmbeddedStore
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.evidence.neighbours import queries_for
from labelkin_ranker.folds import Fold, plan_folds
from labelkin_ranker.labels import LabelNames
from labelkin_ranker.presets import load_preset
from labelkin_ranker.sampling import Sampling, read_corpus
from tests.support.corpus import LABELS, documents


@pytest.fixture
def read(tmp_path):
    store = EmbeddedStore(tmp_path, analyzer_for("en"))

    def read(given, **settings):
        store.upsert(given)
        names = LabelNames(Vocabulary(LABELS))
        return read_corpus(store, names, analyzer_for("en"), sampling=Sampling(**settings))

    yield read
    store.close()


@pytest.mark.parametrize(
    ("size", "folds", "held"), [(50, 10, 50), (5000, 10, 5000), (60_000, 1, 8000)]
)
def test_a_small_corpus_is_cross_fitted_and_a_large_one_has_one_fold(size, folds, held):
    draws = np.sort(np.random.default_rng(0).random(size))
    planned = plan_folds(draws[:16_000], size, 8000)
    assert len(planned) == folds
    assert sum(fold.holds(draws).sum() for fold in planned) == held


def test_a_patient_is_on_one_side_of_every_fold_with_text_or_without(read):
    given = [replace(each, group=f"p{n % 20}") for n, each in enumerate(documents(100))]
    history = [Document(id=f"h{n}", labels=("D008288",), group=f"p{n}") for n in range(20)]
    corpus = read(given + history)
    group_of = {document.id: document.group for document in given}
    assert sum(map(len, corpus.sample.held_out.values())) == 100
    for fold, held in corpus.sample.held_out.items():
        rest, patients = corpus.without(fold, held), {document.group for document in held}
        assert patients.isdisjoint(group_of[corpus.sample.ids[row]] for row in rest.rows)
        assert sum(len(sets.starts) - 1 for sets in rest.label_sets()) == 120 - 6 * len(patients)


def test_a_held_out_document_meets_neither_itself_nor_its_duplicate(read):
    originals = documents(30)
    corpus = read([*originals, replace(originals[0], id="copy", group="another")])
    rest = corpus.without(next(iter(corpus.sample.held_out)), originals[:1])
    assert {"doc0000", "copy"}.isdisjoint(corpus.sample.ids[row] for row in rest.rows)
    queries = queries_for(Batch(originals[:1], corpus.context, held_out=True), 25)
    [neighbours] = corpus.context.store.similar(queries, 50)
    assert neighbours
    assert {"doc0000", "copy"}.isdisjoint(neighbour.id for neighbour in neighbours)


def test_no_feature_betrays_a_label_that_only_held_out_documents_have(read):
    """It must look like one that no document has, or the learner would learn to trust it."""
    lone = Document(id="lone", text="results showed fever", labels=("D008288",))
    corpus = read([*documents(40), lone])
    rest, labels = corpus.without(Fold(), [lone]), corpus.labels
    assert sum(len(sets.starts) - 1 for sets in rest.label_sets()) == 40
    pairs = np.sort(pairs_of(0, labels.find(["D008288", "D002318"])))
    candidates = Candidates(pairs, 1, labels.trained, beliefs=np.array([0.05, 0.05]))
    batch = Batch([lone], corpus.context, held_out=True)
    of_the_vocabulary = {"branch", "children", "name_cosine"}
    for source in load_preset("default").sources.values():
        prepared = source.prepare(labels, corpus.context.analyzer)
        findings = source.examine(batch, {**prepared, **source.fit(rest, prepared)})
        assert pairs[0] not in findings.proposals()
        differing = {name for name, (a, b) in findings.features(candidates).items() if a != b}
        assert differing <= of_the_vocabulary


def test_machine_indexed_documents_are_never_held_out(read):
    machines = [replace(d, indexing_method="Automated") for d in documents(30, seed=1, prefix="m")]
    sample = read(documents(30) + machines).sample
    held = [document.id for fold in sample.held_out.values() for document in fold]
    assert sorted(held) == [document.id for document in documents(30)]
    assert len(sample.ids) == 60


def test_past_the_budget_a_rare_label_keeps_all_its_documents(read):
    rare = [Document(id=f"r{n}", text=f"malaria {n}", labels=("D008288",)) for n in range(6)]
    common = documents(600)
    budget = sum(len(each.title) + len(each.text) for each in common) // 4
    corpus = read(common + rare, max_characters=budget)
    kinds = Counter(document_id[0] for document_id in corpus.sample.ids)
    assert kinds["r"] == 6
    assert 110 < kinds["d"] < 190
    assert sum(len(sets.starts) - 1 for sets in corpus.label_sets()) == 606


def test_a_query_takes_its_terms_from_all_of_a_long_text(read):
    text = "results showed increase. " * 8000 + "troponin stent"
    [query] = queries_for(Batch([Document(text=text)], read(documents(30)).context), 25)
    assert {"troponin", "stent"} <= query.terms.keys()

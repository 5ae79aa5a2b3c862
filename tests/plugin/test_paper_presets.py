"""The presets after the papers, as a user trains them and asks them."""

import json

import numpy as np
import pytest

from labelkin import Collection, Document, Vocabulary
from labelkin_ranker.batch import Batch
from labelkin_ranker.evidence.neighbours import queries_for
from labelkin_ranker.learners.weighted_sum import over_maxima
from labelkin_ranker.presets import load_preset
from labelkin_ranker.training import train
from tests.support.corpus import LABELS, documents

TITLE = "Aspirin prevents myocardial infarction"
TEXT = "Coronary troponin and chest pain in hospital patients and volunteers."


@pytest.fixture
def collection():
    with Collection.create("toy") as collection:
        collection.index(documents(80), vocabulary=Vocabulary(LABELS))
        yield collection


@pytest.mark.parametrize("preset", ["thesis-mesh", "thesis-icd", "mti"])
def test_a_preset_trains_and_explains_its_suggestions(collection, preset):
    assert collection.train(preset=preset).held_out.map > 0.85
    with Collection.open("toy") as reopened:
        best = {s.name: s for s in reopened.suggest(TEXT, title=TITLE, limit=3, explain=True)}
        strange = reopened.suggest("Qqq zzz", limit=3, explain=True)
    assert set(best) == {"Myocardial Infarction", "Aspirin", "Humans"}
    assert best["Aspirin"].evidence.mentions[0].text == "Aspirin"
    assert sum(map(abs, best["Aspirin"].evidence.shares.values())) == pytest.approx(1, abs=0.01)
    assert len(strange) == (3 if preset == "thesis-icd" else 0)


def test_top_n_selects_that_many_and_a_predication_is_quoted(collection, tmp_path):
    preset = tmp_path / "two.toml"
    preset.write_text('extends = "thesis-mesh"\n[cutoff]\ncount = 2\n')
    collection.train(preset=preset, rank_on=documents(30, seed=1, prefix="rank"))
    found = collection.suggest(TEXT, title=TITLE, limit=4, explain=True)
    assert [each.selected for each in found] == [True, True, False, False]
    [aspirin] = [each for each in found if each.name == "Aspirin"]
    assert aspirin.evidence.remarks == (f"It is the subject or object of “{TITLE}”.",)


def test_a_files_context_and_predications_reach_the_model(collection, run, tmp_path):
    collection.train(preset="thesis-mesh")
    record = {"text": TEXT, "context": ["Aspirin"], "predications": [["Aspirin", "TREATS", "x"]]}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    result = run(
        "suggest", "toy", "--input", tmp_path / "in.jsonl", "--explain", "--format", "jsonl"
    )
    [aspirin] = [each for each in json.loads(result.stdout)["labels"] if each["name"] == "Aspirin"]
    assert aspirin["evidence"]["remarks"] == [
        "The document's field 'context' names it.",
        "The document's field 'predications' names it.",
    ]


def test_thesis_mesh_has_the_candidates_and_the_six_features_of_the_thesis(small_corpus):
    model, document = train(small_corpus, load_preset("thesis-mesh")), Document(text=TEXT)
    table, context = model.rank([document]).shortlist.table, small_corpus.context
    assert len(table.names) == 6
    terms = model.preset.sources["neighbours"].terms
    [found] = context.store.similar(queries_for(Batch([document], context), terms), 50)
    ids = [context.labels.ids[number] for number in table.candidates.labels]
    assert len(found) > 10
    assert set(ids) == {label for neighbour in found for label in neighbour.labels}
    scaled = dict(zip(table.names, over_maxima(table.values, table.candidates.starts), strict=True))
    for name, count in {"neighbours.near": 10, "neighbours.far": 50}.items():
        sums = np.array([sum(n.similarity for n in found[:count] if i in n.labels) for i in ids])
        assert scaled[name] == pytest.approx(sums / sums.max(), abs=1e-5)


@pytest.mark.parametrize("learner", ["coordinate_ascent", "random_forest"])
def test_the_learners_of_the_thesis_also_work_after_a_first_pass(small_corpus, learner):
    preset = load_preset("default").overridden({"learner": {"name": learner}})
    assert train(small_corpus, preset).summary["held_out"]["f1"] > 0.9

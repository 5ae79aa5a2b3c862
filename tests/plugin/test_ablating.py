import json
from collections import Counter
from dataclasses import replace

import pytest

from labelkin import InputError, LabelkinWarning
from labelkin_ranker.evidence.random_indexing import RandomIndexing
from tests.support.corpus import documents

TEACHERS = documents(30, seed=1, prefix="rank")
NEW = documents(40, seed=2, prefix="new")
THESIS = {"preset": "thesis-mesh", "rank_on": TEACHERS}


def by_name(ablation):
    return {variant.name: variant for variant in ablation.variants}


def written(path, given):
    path.write_text("".join(json.dumps(each.to_json()) + "\n" for each in given))
    return path


def test_a_variant_scores_as_that_preset_does_when_trained_and_evaluated(toy, tmp_path):
    [variant] = toy.ablate(NEW, without="N+F", **THESIS).variants
    preset = tmp_path / "less.toml"
    preset.write_text(
        'extends = "thesis-mesh"\noptions.without = ["neighbours.*", "cooccurrence.mentioned"]'
    )
    toy.train(preset=preset, rank_on=TEACHERS)
    assert variant.scores["map"].value == pytest.approx(toy.evaluate(NEW).metrics.map)
    assert variant.changes["map"].value < 0


def test_by_default_each_source_goes_in_turn_and_the_stored_model_stays(toy):
    before = toy.info().model
    ablation = toy.ablate(rank_on=TEACHERS)
    assert list(by_name(ablation)) == [f"without {source}" for source in before.sources]
    assert all(variant.scores["map"].value > 0.8 for variant in ablation.variants)
    assert (ablation.held_out, ablation.documents, toy.info().model) == (True, 30, before)


def test_with_no_file_it_scores_the_documents_that_training_holds_out(toy):
    ablation = toy.ablate(preset="mti", each="feature", metric="map")
    assert "without neighbours.near" in by_name(ablation)
    held_out = toy.train(preset="mti").held_out
    assert ablation.documents == held_out.documents == 150
    assert ablation.whole.scores["map"].value == pytest.approx(held_out.map, abs=1e-4)


def test_a_source_is_fitted_again_only_for_a_new_setting(toy, monkeypatch):
    fits, fit = Counter(), RandomIndexing.fit

    def counted(self, *arguments):
        fits[self.dimension] += 1
        return fit(self, *arguments)

    monkeypatch.setattr(RandomIndexing, "fit", counted)
    sweep = {"random_indexing.dimension": [20, 500]}
    variants = by_name(toy.ablate(NEW, each="group", sweep=sweep, **THESIS))
    assert list(variants)[:5] == [f"without {group}" for group in "NFRAP"]
    assert fits == {500: 1, 20: 1}
    unchanged = variants["random_indexing.dimension = 500"].changes["map"]
    assert (unchanged.low, unchanged.high) == (0, 0)


def test_a_sweep_of_the_sampling_reads_the_corpus_again(toy):
    sweep = {"sampling.max_characters": [1500]}
    ablation = toy.ablate(NEW, preset="thesis-icd", rank_on=TEACHERS, sweep=sweep)
    assert ablation.variants[0].changes["map"].value < 0


def test_a_document_with_no_text_counts_as_missed(toy):
    given = [NEW[0], replace(NEW[1], title="", text="")]
    with pytest.warns(LabelkinWarning, match="no text"):
        ablation = toy.ablate(given, without="P", metric="at_limit.example.recall", **THESIS)
    assert ablation.whole.scores["at_limit.example.recall"].value == 0.5


def test_scoring_on_the_learners_own_documents_gets_a_warning(toy):
    with pytest.warns(LabelkinWarning, match="--rank-on has too.*: 30"):
        toy.ablate(TEACHERS, without="P", **THESIS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"without": "F+X"}, "has no part 'X'; give one of neighbours"),
        ({"each": "tree"}, "each must be one of source"),
        ({"each": "group", "preset": "mti"}, "mti has no groups"),
        ({"sweep": {"neighbours.k": [5]}}, "has no setting 'k'"),
        ({"sweep": {"neighbours.near": ["many"]}}, "must be a whole number"),
        ({"sweep": {"neighbours.near": 5}}, "needs a list of values"),
        ({"sweep": {"sampling.held_out": [50]}}, "give a file to score on"),
        ({"metric": "accuracy"}, "'accuracy' is no metric"),
        ({"limit": 0}, "limit must be 1 or more"),
    ],
)
def test_a_mistake_is_refused_before_any_work(toy, options, message):
    steps = []
    with pytest.raises(InputError, match=message):
        toy.ablate(progress=lambda *step: steps.append(step), **THESIS | options)
    assert steps == []


def test_a_misspelt_feature_is_refused_with_the_sources_features(toy):
    with pytest.raises(InputError, match=r"there are neighbours\.near, neighbours\.far$"):
        toy.ablate(without="neighbours.naer", **THESIS)


def test_the_command_prints_a_row_for_each_variant(toy, run, tmp_path):
    new, teachers = written(tmp_path / "new.jsonl", NEW), written(tmp_path / "r.jsonl", TEACHERS)
    command = "ablate", "toy", new, "--preset", "thesis-mesh", "--rank-on", teachers
    sweeps = "--sweep", "random_indexing.variant=plain, document_based", "--sweep=cutoff.count=1"
    printed = run(*command, "--without", "neighbours", *sweeps).stdout
    assert "Scored on 40 documents" in printed
    assert "random_indexing.variant = document_based" in printed
    assert "No model without neighbours: the sources propose no label" in printed

    metric = "at_cutoff.micro.recall"
    record = json.loads(run(*command, *sweeps[2:], "--metric", metric, "--format", "json").stdout)
    [variant] = record["variants"]
    assert variant["scores"][metric]["value"] == pytest.approx(40 / sum(len(d.labels) for d in NEW))


def test_a_sweep_with_no_values_is_a_usage_error(toy, run):
    assert "is not like" in run("ablate", "toy", "--sweep", "cutoff.count", status=2).stderr

import json

import pytest

from labelkin import InputError
from labelkin_ranker.presets import Preset, load_preset, preset_names


@pytest.fixture
def written(tmp_path):
    def written(text):
        (tmp_path / "mine.toml").write_text(text)
        return load_preset(tmp_path / "mine.toml")

    return written


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_comes_back_from_a_manifest(name):
    preset = load_preset(name)
    assert Preset.from_json(name, json.loads(json.dumps(preset.to_json()))) == preset


def test_a_file_changes_only_what_it_names(written):
    preset = written("sources.journal = false\nsources.neighbours.far = 20\ncutoff.value = 0.4")
    default = load_preset("default")
    assert default.sources.keys() - preset.sources.keys() == {"journal"}
    assert (preset.sources["neighbours"].far, preset.cutoff.value) == (20, 0.4)
    assert preset.learner == default.learner


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sources.oracle]", "no evidence source is named 'oracle'"),
        ("sources.neighbours.fra = 3", "has no setting 'fra'; it has near, far"),
        ("sources.neighbours.far = 'many'", "far must be a whole number"),
        ("sources.neighbours.far = 0", "far must be a whole number from 1"),
        ("learner.name = 'magic'", "must be one of boosted_trees"),
        ("extends = 'other'", "`extends` must be one of"),
        ("[lerner]", "not 'lerner'"),
        ("far =", "is not TOML"),
    ],
)
def test_a_mistake_is_named_with_its_file(written, text, message):
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        written(text)

"""Each source's features on a corpus small enough to work them out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from labelkin import Document, Span
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, pairs_of
from labelkin_ranker.evidence import source_named

ASTHMA, PNEUMONIA, RESPIRATORY, MALARIA = "D001249", "D011014", "D012140", "D008288"
CORPUS = [
    Document(id="1", text="asthma wheeze one", labels=(ASTHMA,), journal="Thorax"),
    Document(id="2", text="asthma wheeze two", labels=(ASTHMA,), journal="Thorax"),
    Document(id="3", text="wheeze three", labels=(ASTHMA,), journal="THORAX "),
    Document(id="4", text="asthma sputum four", labels=(PNEUMONIA,)),
    Document(id="5", text="sputum five", labels=(PNEUMONIA, RESPIRATORY)),
    Document(
        id="6", text="rusty phlegm", labels=(PNEUMONIA,), spans=(Span(PNEUMONIA, "rusty phlegm"),)
    ),
]


@pytest.fixture(scope="module")
def features(read_into_corpus):
    corpus = read_into_corpus(CORPUS)
    labels = corpus.labels

    def features(name, document, beliefs=None):
        """Each feature's value for each label."""
        source = source_named(name)()
        prepared = source.prepare(labels, corpus.context.analyzer)
        findings = source.examine(
            Batch([document], corpus.context), {**prepared, **source.fit(corpus, prepared)}
        )
        candidates = Candidates(
            pairs_of(np.zeros(len(labels)), np.arange(len(labels))), 1, labels.trained
        )
        if beliefs:
            candidates = replace(
                candidates, beliefs=np.array([beliefs.get(i, 0.0) for i in labels.ids])
            )
        columns = findings.features(candidates)
        return {
            name: dict(zip(labels.ids, values, strict=True)) for name, values in columns.items()
        }

    return features


def test_a_mention_is_as_good_as_its_phrase_was_in_training(features):
    found = features("mentions", Document(title="Asthma", text="No asthma. Malaria."))
    assert found["precision"][ASTHMA] == pytest.approx((2 + 0.25) / (3 + 1))
    assert [found[name][ASTHMA] for name in ("count", "negated", "unmarked")] == [2, 1, 1]
    assert (found["count"][MALARIA], found["sightings"][MALARIA]) == (1, 0)


def test_a_coders_span_becomes_a_phrase(features):
    found = features("spans", Document(text="The phlegm was rusty."))
    assert {label for label, count in found["count"].items() if count} == {PNEUMONIA}


def test_association_is_the_smoothed_dice_of_the_best_term(features):
    found = features("association", Document(text="wheeze"))
    assert found["dice"][ASTHMA] == pytest.approx(2 * (3 - 0.5) / (3 + 3 + 1))
    assert found["dice"][PNEUMONIA] == 0


def test_neighbours_votes_are_shares_of_their_similarity(features):
    found = features("neighbours", Document(text="sputum"))
    assert found["far"][PNEUMONIA] == pytest.approx(1)
    assert 0.5 < found["far"][RESPIRATORY] < 0.6  # The shorter of the two has it.
    assert found["far"][ASTHMA] == 0


@pytest.mark.parametrize(
    ("name", "feature"), [("classifiers", "score"), ("embeddings", "log_share")]
)
def test_a_classifier_prefers_the_label_that_its_words_went_with(features, name, feature):
    wheeze, sputum = (features(name, Document(text=text))[feature] for text in ("wheeze", "sputum"))
    assert wheeze[ASTHMA] > wheeze[PNEUMONIA] > wheeze[MALARIA]
    assert sputum[PNEUMONIA] > sputum[ASTHMA]


def test_the_journal_counts_in_any_case_and_says_nothing_when_absent(features):
    found = features("journal", Document(text="x", journal="thorax"))
    assert found["journal_lift"][ASTHMA] == pytest.approx((3 + 0.5) / (3 * 0.5 + 0.5))
    for journal in (None, "Never Seen"):
        absent = features("journal", Document(text="x", journal=journal))
        assert {value for column in absent.values() for value in column.values()} == {-1}


def test_hierarchy_passes_beliefs_up_down_and_across(features):
    found = features(
        "hierarchy", Document(text="x"), {ASTHMA: 0.8, PNEUMONIA: 0.1, RESPIRATORY: 0.3}
    )
    assert found["parent"][ASTHMA] == pytest.approx(0.3)
    assert found["child"][RESPIRATORY] == pytest.approx(0.8)
    assert found["descendants"][RESPIRATORY] == pytest.approx(0.9)
    assert found["siblings"][PNEUMONIA] == pytest.approx(0.8)

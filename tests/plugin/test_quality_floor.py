"""On real data, with a margin under what was measured, so that only a real loss fails."""

from itertools import islice

from labelkin import Collection, read_documents


def test_a_few_thousand_citations_hold_the_mesh_floor(real_data):
    mesh = real_data / "mesh"
    with Collection.create("mesh") as collection:
        sample = islice(read_documents(mesh / "train.jsonl.gz"), 0, None, 24)
        collection.index(sample, vocabulary=mesh / "vocabulary.tsv.gz")
        collection.train()
        scores = collection.evaluate(mesh / "dev.jsonl.gz").to_json()
    assert scores["map"] > 0.49
    assert scores["at_cutoff"]["micro"]["f1"] > 0.51


def test_spanish_cases_hold_the_icd_floor(real_data):
    with Collection.create("icd", language="es") as collection:
        vocabulary = real_data / "icd" / "icd10cm-tabular-2026.xml.gz"
        collection.index(real_data / "codiesp" / "train.es.jsonl.gz", vocabulary=vocabulary)
        quality = collection.train().held_out
    assert quality.map > 0.63
    assert quality.f1 > 0.68

from dataclasses import replace

import numpy as np

from labelkin import Document
from labelkin_indexer.analysis import analyzer_for
from labelkin_indexer.progress import silent
from labelkin_indexer.stores.embedded import EmbeddedStore
from labelkin_ranker.specialists.material import Material

ENGLISH = analyzer_for("en")


def test_nothing_is_fitted_on_a_judging_documents_patient_or_duplicate(tmp_path):
    def visit(kind, n, **fields):
        return Document(id=f"{kind}{n}", text=f"{kind} note {n}", labels=(f"{kind}{n}",), **fields)

    answered = [visit("held", n, group=f"patient{n // 2}") for n in range(40)]
    relatives = [visit("relative", n, group=each.group) for n, each in enumerate(answered)]
    copies = [replace(visit("copy", n), text=each.text) for n, each in enumerate(answered)]
    store = EmbeddedStore(tmp_path, ENGLISH)
    store.upsert([*answered, *relatives, *copies, visit("other", 0)])
    material = Material.gather(answered, store, lambda each: each.labels, ENGLISH, 0, silent)
    store.close()

    assert material.judging.sum() == 20
    assert (material.judging[::2] == material.judging[1::2]).all()
    fitted = {label for row in np.flatnonzero(material.fitting) for label in material.true[row]}
    choosing = np.flatnonzero(~material.judging)
    assert fitted == {"other0"} | {
        f"{k}{n}" for k in ("held", "relative", "copy") for n in choosing
    }

"""The suggestions that held-out documents got from sources and a learner that never saw them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Arrays, Ragged, packed, unpacked
from labelkin_ranker.evaluation.metrics import Outcome, summarise
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.ranking import Ranking


@dataclass(frozen=True)
class HeldOut:
    """A model's answers on its stored documents flatter it; these do not. The texts stay in the
    store. Labels are kept by id, so a change of vocabulary leaves them as they are."""

    arrays: Arrays

    @classmethod
    def of(cls, documents: Sequence[Document], ranking: Ranking, labels: LabelSpace) -> Self:
        ranked = [labels.ids[number] for number in ranking.labels.tolist()]
        truths = [labels.names.ids(document.labels) for document in documents]
        ids = sorted({*ranked}.union(*truths))
        numbers = {label_id: number for number, label_id in enumerate(ids)}
        return cls(
            {
                **packed([document.id for document in documents]).stored("document_ids"),
                **packed(ids).stored("label_ids"),
                **Ragged.of([[numbers[each] for each in true] for true in truths]).stored("true"),
                "starts": ranking.starts,
                "ranked": np.fromiter(map(numbers.__getitem__, ranked), np.int32),
                "scores": ranking.scores.astype(np.float32),
                "selected": ranking.selected,
            }
        )

    def __len__(self) -> int:
        return len(self.arrays["starts"]) - 1

    def quality(self) -> dict[str, float]:
        metrics = summarise([outcome for _, outcome in self])
        micro = metrics.at_cutoff.micro
        scores = {
            "map": metrics.map,
            "precision": micro.precision,
            "recall": micro.recall,
            "f1": micro.f1,
        }
        return {"documents": len(self)} | {name: round(float(v), 4) for name, v in scores.items()}

    def __iter__(self) -> Iterator[tuple[str, Outcome]]:
        """Each document's id and outcome."""
        arrays = self.arrays
        documents, labels, true = (
            Ragged.load(arrays, n) for n in ("document_ids", "label_ids", "true")
        )
        ids = np.array([unpacked(labels, n) for n in range(len(labels.starts) - 1)], object)
        for row in range(len(self)):
            own = slice(arrays["starts"][row], arrays["starts"][row + 1])
            ranked = ids[arrays["ranked"][own]]
            outcome = Outcome(
                frozenset(ids[true.row(row)]),
                ranked.tolist(),
                arrays["scores"][own].tolist(),
                frozenset(ranked[arrays["selected"][own]]),
            )
            yield unpacked(documents, row), outcome

"""A trained model, and the way of a batch through it."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np

from labelkin_indexer.document import Document
from labelkin_indexer.errors import StorageError
from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch, Context
from labelkin_ranker.familiarity import without_off_topic
from labelkin_ranker.gathering import Gathered, Shortlist, gather, probabilities, shortlist
from labelkin_ranker.held_out import HeldOut
from labelkin_ranker.presets import Preset
from labelkin_ranker.ranking import Ranking


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _new_id() -> str:
    return f"{_now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


@dataclass(frozen=True)
class Verdict:
    """A batch's ranking, with the working that explains it."""

    batch: Batch
    gathered: Gathered
    shortlist: Shortlist
    ranking: Ranking


@dataclass(frozen=True, kw_only=True)
class Model:
    """For each source, `prepared` holds what follows from the vocabulary, and `fitted` what the
    documents taught. `summary` describes the training, for people."""

    preset: Preset
    context: Context
    features: Sequence[str]
    prepared: Mapping[str, Arrays]
    fitted: Mapping[str, Arrays]
    first_pass: Arrays
    learner: Arrays
    cutoff: Arrays
    familiarity: Arrays
    frequencies: Array
    held_out: HeldOut
    summary: Mapping[str, Any]
    specialists: Arrays = field(default_factory=dict)
    id: str = field(default_factory=_new_id)
    trained_at: datetime = field(default_factory=_now)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.context.labels.vocabulary

    def true_labels(self, document: Document) -> tuple[str, ...]:
        """The document's labels as this model names them."""
        return self.context.labels.names.ids(document.labels)

    def frequency(self, label_id: str) -> int:
        """How many of the documents that it was trained on have the label."""
        labels = self.context.labels
        return int(self.frequencies[min(labels.numbers.get(label_id, len(labels)), labels.trained)])

    def with_specialists(self, specialists: Arrays) -> Self:
        return replace(self, specialists=specialists, id=_new_id(), trained_at=_now())

    def rank(self, documents: Sequence[Document]) -> Verdict:
        preset, batch = self.preset, Batch(documents, self.context)
        learned = {name: {**self.prepared[name], **self.fitted[name]} for name in preset.sources}
        gathered = gather(preset, learned, batch)
        table = gathered.table
        self._check(table.names, self.features[: len(table.names)])

        log_odds = np.zeros(len(table.candidates), np.float32)
        if preset.first_pass:
            log_odds = preset.first_pass.log_odds(
                self.first_pass, table.values, table.candidates.starts
            )
        kept = shortlist(preset, gathered, log_odds if preset.first_pass else None)
        self._check(kept.table.names, self.features)
        starts = kept.table.candidates.starts
        log_odds[kept.places] += preset.learner.log_odds(self.learner, kept.table.values, starts)

        ranking = Ranking.of(len(batch), table.candidates.pairs, probabilities(log_odds))
        ranking = ranking.selecting(preset.cutoff.select(self.cutoff, batch, ranking))
        if self.specialists:
            from labelkin_ranker.specialists import revise

            ranking = revise(self.specialists, batch, ranking, batch.labels)
        ranking = without_off_topic(self.familiarity, batch, ranking)
        return Verdict(batch, gathered, kept, ranking)

    @staticmethod
    def _check(given: Sequence[str], trained_on: Sequence[str]) -> None:
        if tuple(given) != tuple(trained_on):
            changed = ", ".join(sorted({*given} ^ {*trained_on})) or "their order"
            raise StorageError(f"the sources' features have changed ({changed}); train again")

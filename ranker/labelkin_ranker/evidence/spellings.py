"""Labels that the text names in another spelling, with another ending or in a related language."""

from dataclasses import dataclass
from typing import ClassVar

from labelkin_ranker.arrays import Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.evidence.mentions import Mentions
from labelkin_ranker.evidence.phrase_findings import PhraseFindings
from labelkin_ranker.phrases import WordKey


@dataclass(frozen=True, kw_only=True)
class Spellings(Mentions):
    """Matches the vocabulary's phrases on the words' sounds."""

    key: ClassVar[WordKey] = "sounds"

    def examine(self, batch: Batch, learned: Arrays) -> PhraseFindings:
        return PhraseFindings(
            batch, learned, self.key, proposals=self.proposals, partial=self.partial
        )

"""What specialists see of a document: which stems and pairs of stems it holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelkin_indexer.analysis import TOKEN, Analyzer, Kind
from labelkin_indexer.document import Document

_STEM_BITS = 32


@dataclass(frozen=True)
class TermTable:
    """`presence` is 1 where a document (a row) holds one of `terms`. A pair has a space in it."""

    presence: csr_array
    terms: Sequence[str]

    @classmethod
    def of(cls, documents: Iterable[Document], analyzer: Analyzer, min_documents: int = 1) -> Self:
        # Terms are numbers until the rare ones are gone: a corpus has millions of pairs.
        numbers: dict[str, int] = defaultdict(count(1).__next__)
        rows = [np.zeros(0, np.int64)]
        for document in documents:
            stems = analyzer.terms(Document(text=document.title))
            stems += analyzer.terms(Document(text=document.text))
            own = np.fromiter(map(numbers.__getitem__, stems), np.int64, len(stems))
            rows.append(np.unique(np.concatenate([own, own[:-1] << _STEM_BITS | own[1:]])))
        codes, columns, counts = np.unique(
            np.concatenate(rows), return_inverse=True, return_counts=True
        )
        ends = np.cumsum([len(row) for row in rows], dtype=np.int32)
        presence = csr_array(
            (np.ones(len(columns), np.float32), columns.astype(np.int32), ends),
            shape=(len(rows) - 1, len(codes)),
        )
        kept = np.flatnonzero(counts >= min_documents)
        stems = ["", *numbers]
        pairs = (divmod(code, 1 << _STEM_BITS) for code in codes[kept].tolist())
        return cls(presence[:, kept], [f"{stems[a]} {stems[b]}".lstrip() for a, b in pairs])

    def __len__(self) -> int:
        return int(self.presence.shape[0])

    def rows(self, chosen: NDArray[np.bool_]) -> Self:
        """These documents, with only the terms that they hold."""
        presence = self.presence[chosen]
        held = np.unique(presence.indices)
        return type(self)(presence[:, held], [self.terms[column] for column in held.tolist()])

    def columns(self, terms: Sequence[str]) -> csr_array:
        """The presence of these terms, in their order. One that no document has is all zeros."""
        found = [(self._column[term], at) for at, term in enumerate(terms) if term in self._column]
        own, wanted = np.array(found, dtype=np.int32).reshape(-1, 2).T
        shape = (len(self.terms), len(terms))
        return self.presence @ csr_array((np.ones(len(own), np.float32), (own, wanted)), shape)

    @cached_property
    def _column(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}


class WordCounts:
    """Counts the words of passing documents, so that a stem can be shown as a word."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def counting(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            self._counts.update(TOKEN.findall(f"{document.title}\n{document.text}".lower()))
            yield document

    def commonest(self, analyzer: Analyzer) -> dict[str, str]:
        """For each stem, the word that was written most often for it."""
        return {
            analyzer.stem(analyzer.normal_form(word)): word
            for word, _ in reversed(self._counts.most_common())
            if analyzer.kind(word) < Kind.STOP_WORD
        }

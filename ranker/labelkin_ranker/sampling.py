"""Reads a store into a corpus, in two streaming passes: one counts, and one samples."""

import heapq
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.progress import Progress, silent
from labelkin_indexer.stores import Store
from labelkin_ranker.arrays import Array, Ragged
from labelkin_ranker.batch import Context
from labelkin_ranker.corpus import Corpus, Sample, text_key
from labelkin_ranker.folds import Fold, draw, plan_folds
from labelkin_ranker.keys import key_of
from labelkin_ranker.label_sets import LabelSetFile, renumbered
from labelkin_ranker.labels import LabelNames, LabelSpace
from labelkin_ranker.lexicon import Lexicon
from labelkin_ranker.texts import TextsBuilder

MIN_DOCUMENTS = 5


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How much training holds in memory.

    Past `max_characters` of text, each label keeps a quota of its documents, so that rare
    labels keep all of theirs. `held_out` documents, drawn evenly, train the learner.
    """

    max_characters: int = 400_000_000
    held_out: int = 8_000

    def __post_init__(self) -> None:
        if min(self.max_characters, self.held_out) < MIN_DOCUMENTS:
            raise InputError(f"max_characters and held_out must be at least {MIN_DOCUMENTS}")


@dataclass
class _Census:
    """The first pass. Labels are numbered as they come; draws are kept in a bounded max-heap."""

    label_sets: LabelSetFile = field(default_factory=LabelSetFile)
    numbers: defaultdict[str, int] = field(default_factory=lambda: defaultdict(count().__next__))
    lowest_draws: dict[bool, list[float]] = field(default_factory=lambda: {True: [], False: []})
    with_text: dict[bool, int] = field(default_factory=lambda: {True: 0, False: 0})
    history: int = 0


def read_corpus(
    store: Store,
    names: LabelNames,
    analyzer: Analyzer,
    *,
    sampling: Sampling,
    seed: int = 0,
    min_frequency: int = 1,
    progress: Progress = silent,
) -> Corpus:
    census = _take_census(store, names, sampling, seed, progress)
    frequencies = np.zeros(len(census.numbers), np.int64)
    for chunk in census.label_sets:
        frequencies += np.bincount(chunk.labels.values, minlength=len(frequencies))
    ranked = sorted(zip((-frequencies).tolist(), census.numbers, strict=True))
    trained = [label_id for negated, label_id in ranked if -negated >= min_frequency]
    if not trained:
        raise InputError(f"no label has {min_frequency} documents; lower --min-frequency")
    labels = LabelSpace(names, trained, only_trained=min_frequency > 1)
    numbers = labels.find(census.numbers)
    frequencies = -np.array([negated for negated, _ in ranked[: len(trained)]])
    quota = _quota(census.label_sets, numbers, frequencies, sampling.max_characters)

    by_machine = census.with_text[False] < MIN_DOCUMENTS
    if by_machine:
        message = "the documents are machine-indexed, so quality here means agreeing with a machine"
        warnings.warn(message, LabelkinWarning, stacklevel=2)
    draws = -np.sort(census.lowest_draws[by_machine])[::-1]
    if draws[0] == draws[-1]:
        raise InputError("the documents are all one text or one group; index some others")
    folds = plan_folds(draws, census.with_text[by_machine], sampling.held_out)

    collector = _Collector(labels, analyzer, folds)
    for document in _scan(store, "Reading texts", progress):
        own = [labels.numbers.get(each, -1) for each in names.ids(document.labels)]
        own = [number for number in own if 0 <= number < labels.trained]
        if not own or not document.has_text:
            continue
        own_draw = draw(document, seed)
        if by_machine or not document.is_machine_indexed:
            collector.hold_out(document, own_draw)
        # Labels are numbered by falling frequency, so the greatest is the rarest.
        share = quota / frequencies[max(own)]
        if share >= 1 or key_of(f"{seed} sample {document.id}") % 2**32 < share * 2**32:
            collector.add(document, own, own_draw)
    progress("Weighing terms", 0, None)
    return collector.corpus(store, census, numbers, seed)


def _scan(store: Store, step: str, progress: Progress) -> Iterator[Document]:
    total = store.count()
    for done, document in enumerate(store.scan()):
        if done % 500 == 0:
            progress(step, done, total)
        yield document


def _take_census(
    store: Store, names: LabelNames, sampling: Sampling, seed: int, progress: Progress
) -> _Census:
    census = _Census()
    for document in _scan(store, "Counting labels", progress):
        known = [each for each in names.ids(document.labels) if each in names.vocabulary]
        if not known:
            continue
        own_draw = draw(document, seed)
        characters = len(document.title) + len(document.text) if document.has_text else 0
        census.label_sets.add(map(census.numbers.__getitem__, known), own_draw, characters)
        census.history += not characters
        # Under False are the documents that people indexed; under True, all of them.
        for with_machines in {True, document.is_machine_indexed} if characters else ():
            census.with_text[with_machines] += 1
            heap = census.lowest_draws[with_machines]
            push = heapq.heappush if len(heap) < 2 * sampling.held_out else heapq.heappushpop
            push(heap, -own_draw)
    if census.with_text[True] < MIN_DOCUMENTS:
        raise InputError(
            f"training needs {MIN_DOCUMENTS} documents with text and a label of the vocabulary, "
            f"and there are {census.with_text[True]}; index more"
        )
    return census


def _quota(label_sets: LabelSetFile, numbers: Array, frequencies: Array, budget: int) -> float:
    """The greatest number of documents a label for which the sampled text fits the budget."""
    by_rarest = np.zeros(len(frequencies))
    for chunk in label_sets:
        sets = renumbered(chunk.labels, numbers)
        filled = sets.lengths() > 0
        rarest = np.maximum.reduceat(sets.values, sets.starts[:-1][filled])
        by_rarest += np.bincount(rarest, chunk.characters[filled], len(frequencies))
    if by_rarest.sum() <= budget:
        return np.inf
    quotas = np.geomspace(0.01, frequencies[0], 400)
    sizes = np.array([by_rarest @ np.minimum(1, quota / frequencies) for quota in quotas])
    return float(np.interp(budget, sizes, quotas))


class _Collector:
    """The second pass."""

    def __init__(self, labels: LabelSpace, analyzer: Analyzer, folds: list[Fold]) -> None:
        self._labels, self._analyzer = labels, analyzer
        self._texts = TextsBuilder(analyzer)
        self._held_out: dict[Fold, list[Document]] = {fold: [] for fold in folds}
        self._rows: list[tuple[str, list[int], float, int, int, str]] = []
        self._spans: list[tuple[int, int, str]] = []
        self._journals: dict[str, str] = {}

    def hold_out(self, document: Document, own_draw: float) -> None:
        for fold, documents in self._held_out.items():
            if fold.holds(own_draw):
                documents.append(document)

    def add(self, document: Document, labels: list[int], own_draw: float) -> None:
        for span in document.spans:
            [label] = self._labels.find([span.label])
            source = document.title if span.field == "title" else document.text
            words = span.text or " ".join(source[start:end] for start, end in span.offsets)
            if label in labels and words:
                self._spans.append((len(self._rows), label, words))
        self._texts.add(document.title, document.text)
        journal = self._journals.setdefault(document.journal or "", document.journal or "")
        year = document.year or 0
        self._rows.append((document.id, labels, own_draw, text_key(document), year, journal))

    def corpus(self, store: Store, census: _Census, numbers: Array, seed: int) -> Corpus:
        if len(self._rows) < MIN_DOCUMENTS:
            raise InputError("too few documents are left to train on; lower --min-frequency")
        ids, labels, draws, text_keys, years, journals = zip(*self._rows, strict=True)
        texts = self._texts.build()
        lexicon = Lexicon.fit(texts)
        sample = Sample(
            ids=ids,
            texts=texts,
            vectors=lexicon.vectors_of(texts),
            labels=Ragged.of(labels),
            draws=np.array(draws),
            text_keys=np.array(text_keys, np.int64),
            years=np.array(years, np.int64),
            journals=journals,
            spans=self._spans,
            held_out={fold: held for fold, held in self._held_out.items() if held},
            label_sets=census.label_sets,
            label_set_numbers=numbers,
            document_count=census.with_text[True],
            history_count=census.history,
        )
        context = Context(store, self._analyzer, self._labels, lexicon)
        return Corpus(context, sample, seed, np.arange(len(ids)))

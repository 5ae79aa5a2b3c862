"""What the learner learns from: held-out documents, examined by sources that never saw them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from labelkin_indexer.document import Document
from labelkin_ranker.arrays import Array, Arrays, in_threads, starts_of
from labelkin_ranker.batch import Batch, Context, batched
from labelkin_ranker.candidates import CandidateTable, among, pairs_of
from labelkin_ranker.folds import draw
from labelkin_ranker.gathering import Gathered, gather
from labelkin_ranker.keys import key_of
from labelkin_ranker.learners import Examples
from labelkin_ranker.presets import Options, Preset

_PLENTY = 100_000


@dataclass(frozen=True)
class Lesson:
    """One batch. It is `as_stored` unless its documents were cut to their titles."""

    documents: Sequence[Document]
    gathered: Gathered
    true_pairs: Array
    as_stored: bool


def lessons_from(
    documents: Sequence[Document],
    preset: Preset,
    learned: Mapping[str, Arrays],
    context: Context,
    seed: int,
) -> Iterator[Lesson]:
    def lesson(work: tuple[list[Document], bool]) -> Lesson:
        run, as_stored = work
        originals = [] if as_stored else [by_id[document.id] for document in run]
        gathered = gather(preset, learned, Batch(run, context, held_out=True, originals=originals))
        # The first pass's findings are large, and all that is needed of them is in the table.
        kept = {
            name: f for name, f in gathered.findings.items() if preset.sources[name].second_pass
        }
        truths = [context.labels.find(document.labels) for document in run]
        rows = np.repeat(np.arange(len(run)), [len(each) for each in truths])
        true_pairs = np.unique(pairs_of(rows, np.concatenate(truths)))
        return Lesson(run, replace(gathered, findings=kept), true_pairs, as_stored)

    by_id = {document.id: document for document in documents}
    whole, titles = _versions(documents, preset.options, seed)
    runs = [(run, True) for run in batched(whole)] + [(run, False) for run in batched(titles)]
    return in_threads(lesson, runs)


def _versions(
    documents: Sequence[Document], options: Options, seed: int
) -> tuple[list[Document], list[Document]]:
    """A query has no abstract, journal or year, and would get wrong probabilities from a
    learner that had never seen the like."""
    whole, titles = [], []
    for document in documents:
        chance = key_of(f"{seed} version {document.id}") % 1000 / 1000
        bare = replace(document, journal=None, year=None)
        whole.append(bare if chance < options.bare_share else document)
        if 1 - chance <= options.title_share and document.title and document.text:
            titles.append(replace(bare, text="", notes=(), spans=()))
    return whole, titles


def examples_from(
    lessons: Sequence[Lesson],
    tables: Sequence[CandidateTable],
    priors: Sequence[Array],
    taught: Array,
    negative_share: float,
    seed: int,
) -> Examples:
    """The candidates, in each lesson's table, of the documents that are `taught`.

    Where there are plenty, only a share of the false ones is kept, to stand for the rest.
    """
    share = min(1.0, max(negative_share, _PLENTY / (1 + sum(map(len, priors)))))
    chance = np.random.default_rng(seed)
    firsts = starts_of([len(lesson.documents) for lesson in lessons])
    chosen, columns = [], []
    for lesson, table, prior, first in zip(lessons, tables, priors, firsts, strict=False):
        documents = table.candidates.documents + first
        is_true = among(table.candidates.pairs, lesson.true_pairs)
        kept = np.flatnonzero(taught[documents] & (is_true | (chance.random(len(prior)) < share)))
        chosen.append(kept)
        columns.append((is_true[kept], documents[kept], prior[kept]))
    is_true, documents, prior = map(np.concatenate, zip(*columns, strict=True))
    values = np.empty((len(tables[0].names), len(is_true)), np.float32)
    for table, kept, start in zip(tables, chosen, starts_of([*map(len, chosen)]), strict=False):
        values[:, start : start + len(kept)] = table.values.take(kept, axis=1)
    return Examples(
        values=values,
        is_true=is_true,
        documents=documents,
        true_counts=np.array([len(d.labels) for lesson in lessons for d in lesson.documents]),
        names=tables[0].names,
        priors=prior,
        weights=np.where(is_true, 1, 1 / share).astype(np.float32),
    )


def check_folds(lessons: Sequence[Lesson], count: int, seed: int) -> Array:
    """For each document, which of `count` checks of the learner it is held out of.

    They are runs of the same draws as the sources' folds. So a document stays with its title and
    its group, and mostly apart from those that the same fitted sources examined.
    """
    draws: dict[str, float] = {}
    for lesson in lessons:
        if lesson.as_stored:
            draws |= {document.id: draw(document, seed) for document in lesson.documents}
    own = np.array([draws[document.id] for lesson in lessons for document in lesson.documents])
    distinct, places = np.unique(own, return_inverse=True)
    folds: Array = places * count // len(distinct)
    return folds

"""From a corpus to a model."""

from collections.abc import Hashable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from functools import partial

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker.arrays import Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.familiarity import fit_familiarity
from labelkin_ranker.folds import Fold
from labelkin_ranker.held_out import HeldOut
from labelkin_ranker.learning import learn
from labelkin_ranker.lessons import Lesson, lessons_from
from labelkin_ranker.model import Model
from labelkin_ranker.presets import Preset

Fits = MutableMapping[Hashable, Arrays]
"""Fitted sources, which several trainings on one corpus and one `rank_on` can share."""


def train(
    corpus: Corpus,
    preset: Preset,
    *,
    rank_on: Sequence[Document] | None = None,
    fits: Fits | None = None,
    progress: Progress = silent,
) -> Model:
    """The learner trains on `rank_on`, or else on the corpus's own held-out folds."""
    context, examples = corpus.context, corpus.positives.lengths()
    sources = _Sources(corpus, preset, fits, progress)
    folds = corpus.sample.held_out if rank_on is None else {Fold(): list(rank_on)}
    if rank_on is not None and 2 * len(corpus.without(Fold(), rank_on).rows) < len(corpus.rows):
        raise InputError(
            "the --rank-on documents are most of the stored ones; give others, or leave it out"
        )
    lessons = list(sources.lessons(folds))

    progress("Learning to rank", 0, None)
    ranker = learn(preset, lessons, corpus.seed)
    del lessons
    documents, ranking = ranker.documents, ranker.ranking
    cutoff = preset.cutoff.fit(corpus, documents, ranking, ranker.is_true)
    ranking = ranking.selecting(preset.cutoff.select(cutoff, Batch(documents, context), ranking))
    held_out = HeldOut.of(documents, ranking, context.labels)
    share = preset.options.off_topic_share

    return Model(
        preset=preset,
        context=context,
        features=ranker.features,
        prepared=sources.prepared(),
        fitted=sources.fitted(corpus, "All documents"),
        first_pass=ranker.first_pass,
        learner=ranker.learner,
        cutoff=cutoff,
        familiarity=fit_familiarity(documents, ranking, context, examples, share),
        frequencies=examples,
        held_out=held_out,
        summary={
            "seed": corpus.seed,
            "documents": corpus.sample.document_count,
            "sampled": len(corpus.rows),
            "history": corpus.sample.history_count,
            "labels": context.labels.trained,
            "threshold": float(cutoff["threshold"][0]) if "threshold" in cutoff else None,
            "held_out": held_out.quality(),
        },
    )


@dataclass(frozen=True)
class _Sources:
    corpus: Corpus
    preset: Preset
    fits: Fits | None
    progress: Progress

    def prepared(self) -> dict[str, Arrays]:
        labels, analyzer = self.corpus.labels, self.corpus.context.analyzer
        return {
            name: self.corpus.shared(source, partial(source.prepare, labels, analyzer))
            for name, source in self.preset.sources.items()
        }

    def fitted(self, corpus: Corpus, stage: str) -> dict[str, Arrays]:
        fits = {} if self.fits is None else self.fits
        prepared, fitted = self.prepared(), {}
        for done, (name, source) in enumerate(self.preset.sources.items()):
            self.progress(f"{stage}: fitting sources", done, len(prepared))
            key = source, corpus.fold, len(corpus.rows)
            if key not in fits:
                fits[key] = source.fit(corpus, prepared[name])
            fitted[name] = fits[key]
        return fitted

    def lessons(self, folds: Mapping[Fold, Sequence[Document]]) -> Iterator[Lesson]:
        """Each fold's documents, examined by sources that were fitted on all the others."""
        corpus = self.corpus
        self.progress("Preparing the vocabulary", 0, None)
        prepared = self.prepared()
        for number, (fold, documents) in enumerate(folds.items(), 1):
            stage, done = f"Fold {number} of {len(folds)}", 0
            fitted = self.fitted(corpus.without(fold, documents), stage)
            learned = {name: {**prepared[name], **fitted[name]} for name in prepared}
            for lesson in lessons_from(
                documents, self.preset, learned, corpus.context, corpus.seed
            ):
                done += lesson.as_stored * len(lesson.documents)
                self.progress(f"{stage}: gathering evidence", done, len(documents))
                yield lesson

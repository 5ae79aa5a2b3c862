"""From a corpus to a model."""

from collections.abc import Hashable, Mapping, MutableMapping, Sequence

from labelkin_indexer.document import Document
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker.arrays import Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.corpus import Corpus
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
    context, seed = corpus.context, corpus.seed
    progress("Preparing the vocabulary", 0, None)
    prepared = {
        name: corpus.shared(source, lambda s=source: s.prepare(context.labels, context.analyzer))  # type: ignore[misc]
        for name, source in preset.sources.items()
    }

    folds = corpus.sample.held_out if rank_on is None else {Fold(): list(rank_on)}
    lessons: list[Lesson] = []
    for number, (fold, documents) in enumerate(folds.items(), 1):
        stage = f"Fold {number} of {len(folds)}"
        rest = corpus.without(fold, documents)
        fitted = _fit_sources(rest, preset, prepared, {} if fits is None else fits, stage, progress)
        learned = {name: {**prepared[name], **fitted[name]} for name in preset.sources}
        done = 0
        for lesson in lessons_from(documents, preset, learned, context, seed):
            lessons.append(lesson)
            done += lesson.as_stored * len(lesson.documents)
            progress(f"{stage}: gathering evidence", done, len(documents))
        del fitted, learned

    progress("Learning to rank", 0, None)
    ranker = learn(preset, lessons, seed)
    del lessons
    cutoff = preset.cutoff.fit(corpus, ranker.documents, ranker.ranking, ranker.is_true)
    selected = preset.cutoff.select(cutoff, Batch(ranker.documents, context), ranker.ranking)
    held_out = HeldOut.of(ranker.documents, ranker.ranking.selecting(selected), context.labels)

    stage = "All documents"
    return Model(
        preset=preset,
        context=context,
        features=ranker.features,
        prepared=prepared,
        fitted=_fit_sources(
            corpus, preset, prepared, {} if fits is None else fits, stage, progress
        ),
        first_pass=ranker.first_pass,
        learner=ranker.learner,
        cutoff=cutoff,
        topic={},
        frequencies=corpus.positives.lengths(),
        held_out=held_out,
        summary={
            "seed": seed,
            "documents": corpus.sample.document_count,
            "sampled": len(corpus.rows),
            "history": corpus.sample.history_count,
            "labels": context.labels.trained,
            "threshold": float(cutoff["threshold"][0]) if "threshold" in cutoff else None,
            "held_out": held_out.quality(),
        },
    )


def _fit_sources(
    corpus: Corpus,
    preset: Preset,
    prepared: Mapping[str, Arrays],
    fits: Fits,
    stage: str,
    progress: Progress,
) -> dict[str, Arrays]:
    fitted = {}
    for done, (name, source) in enumerate(preset.sources.items()):
        progress(f"{stage}: fitting sources", done, len(preset.sources))
        key = source, corpus.fold, len(corpus.rows)
        if key not in fits:
            fits[key] = source.fit(corpus, prepared[name])
        fitted[name] = fits[key]
    return fitted

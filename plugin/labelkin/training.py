"""`train`."""

import os
import warnings
from contextlib import suppress
from typing import TypedDict

from labelkin.describing import ModelInfo, model_info
from labelkin.folder import CollectionFolder, storage_errors
from labelkin.reading import Source, documents_of
from labelkin_indexer import icd
from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError, LabelkinWarning, NotTrainedError, StorageError
from labelkin_indexer.progress import Progress, silent
from labelkin_ranker import training
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.labels import LabelNames
from labelkin_ranker.presets import Preset, load_preset
from labelkin_ranker.sampling import MIN_DOCUMENTS, read_corpus


class TrainOptions(TypedDict, total=False):
    """`preset` is a name or a TOML file. `rank_on` gives the learner documents of its own.
    `code_depth` cuts codes to that many characters, not counting the dot. Labels with fewer than
    `min_frequency` documents are neither learned nor suggested."""

    preset: str | os.PathLike[str]
    rank_on: Source | None
    seed: int
    code_depth: int | None
    min_frequency: int
    progress: Progress


def train(
    folder: CollectionFolder,
    *,
    preset: str | os.PathLike[str] = "default",
    rank_on: Source | None = None,
    seed: int = 0,
    code_depth: int | None = None,
    min_frequency: int = 1,
    progress: Progress = silent,
) -> ModelInfo:
    chosen = load_preset(preset)
    documents = ranking_documents(folder, rank_on)
    with folder.lock("train"), storage_errors(folder.path):
        corpus = corpus_of(
            folder,
            chosen,
            seed=seed,
            code_depth=code_depth,
            min_frequency=min_frequency,
            progress=progress,
        )
        model = training.train(corpus, chosen, rank_on=documents, progress=progress)
        del corpus
        progress("Saving the model", 0, None)
        _warn_of_lost_specialists(folder)
        folder.models.publish(model)
        return model_info(folder.models.manifest())


def _warn_of_lost_specialists(folder: CollectionFolder) -> None:
    with suppress(NotTrainedError, StorageError):
        if any(
            file["part"] == "specialists" for file in folder.models.manifest()["files"].values()
        ):
            message = "the old model's specialists do not carry over; run `labelkin refine` again"
            warnings.warn(message, LabelkinWarning, stacklevel=4)


def corpus_of(
    folder: CollectionFolder,
    preset: Preset,
    *,
    seed: int = 0,
    code_depth: int | None = None,
    min_frequency: int = 1,
    progress: Progress = silent,
) -> Corpus:
    vocabulary = folder.vocabulary
    if not 0 <= seed < 2**31:
        raise InputError(f"the seed must be from 0 to {2**31 - 1}, not {seed}")
    if min_frequency < 1 or (code_depth is not None and code_depth < 1):
        raise InputError("the code depth and the minimum frequency must be at least 1")
    if (
        code_depth
        and vocabulary.system not in icd.SYSTEMS
        and not any("." in i for i in vocabulary)
    ):
        raise InputError(f"the labels of {folder.name!r} are not codes; leave --code-depth out")
    return read_corpus(
        folder.store,
        LabelNames(vocabulary, code_depth),
        folder.analyzer,
        sampling=preset.sampling,
        seed=seed,
        min_frequency=min_frequency,
        progress=progress,
    )


def ranking_documents(folder: CollectionFolder, source: Source | None) -> list[Document] | None:
    if source is None:
        return None
    documents = [d for d in documents_of([source], folder.vocabulary) if d.labels and d.has_text]
    if len({document.text_hash for document in documents}) < MIN_DOCUMENTS:
        raise InputError(f"--rank-on needs at least {MIN_DOCUMENTS} labelled documents with text")
    return documents

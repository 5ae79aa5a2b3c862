"""Storing documents and a vocabulary in a collection."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from labelkin.folder import CollectionFolder
from labelkin.indexing.changes import Changes
from labelkin.indexing.intake import Intake
from labelkin.indexing.report import IndexReport
from labelkin.indexing.vocabularies import check_same_system, differences, next_vocabulary
from labelkin.reading import FilePath, ReadOptions, Source, VocabularySource, vocabulary_from
from labelkin_indexer import icd
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.formats.run import Entry, Origin, Run
from labelkin_indexer.formats.settings import ReadSettings
from labelkin_indexer.progress import Progress, silent

__all__ = ["IndexOptions", "IndexReport", "index"]

_WAIT_SECONDS = 1  # A review holds the lock for a moment when it adds a label.
_LABELS_SHOWN = 5


class IndexOptions(ReadOptions, total=False):
    vocabulary: VocabularySource | None
    skip_invalid: bool
    rejects: FilePath | None
    from_index: str | None
    query: Any
    progress: Progress


def index(
    folder: CollectionFolder,
    sources: Sequence[Source],
    *,
    vocabulary: VocabularySource | None = None,
    skip_invalid: bool = False,
    rejects: FilePath | None = None,
    from_index: str | None = None,
    query: Any = None,
    progress: Progress = silent,
    **read_options: Unpack[ReadOptions],
) -> IndexReport:
    """Read and check everything first, and only then change the collection."""
    settings = ReadSettings(**read_options)
    rejects_path = Path(rejects) if rejects else None
    _check_request(sources, vocabulary, from_index, query, rejects_path)
    intake = Intake(skip_invalid=skip_invalid or bool(rejects), rejects=rejects_path)
    with closing(intake), folder.lock("index", _WAIT_SECONDS):
        old = folder.stored_vocabulary()
        if old.vocabulary.system in icd.SYSTEMS and not settings.code_system:
            wanted = replace(settings, code_system=old.vocabulary.system)
        else:
            wanted = settings
        progress("Reading the vocabulary", 0, None)
        given = vocabulary_from(vocabulary, wanted, folder.settings.language)
        if given is not None:
            check_same_system(old.vocabulary, given)
        run = Run(sources, settings, (given and given.system) or old.vocabulary.system)
        intake.take(run, progress)
        if from_index is not None:
            run.origins.append(origin := Origin(f"the index {from_index!r}"))
            theirs = _their_entries(folder, origin, from_index, query, settings, progress)
            intake.take(theirs, silent)
        intake.check_has_labels(run.origins)
        _check_notes_have_codes(folder, run, intake)

        # The vocabulary goes first: after a kill, no stored document is ahead of it.
        new = next_vocabulary(old, given, intake.names, run.system)
        counts = Counter(differences(old.vocabulary, new.vocabulary))
        is_same = (new.from_files, new.vocabulary.system) == (old.from_files, old.vocabulary.system)
        if counts.total() or not is_same:
            folder.save_vocabulary(new)
        changes = Changes(folder.store, new.vocabulary)
        changes.apply(intake.spool, progress)
        counts.update(changes.counts, superseded=intake.spool.added - len(intake.spool))
        report = IndexReport(
            **counts,
            rejected=intake.rejected,
            unknown_labels=dict(changes.unknown_labels.most_common()),
            documents=folder.store.count(),
            labels=len(new.vocabulary),
        )
    _warn(report, intake, rejects_path)
    return report


def _check_request(
    sources: Sequence[Source],
    vocabulary: VocabularySource | None,
    from_index: str | None,
    query: object,
    rejects: Path | None,
) -> None:
    if not sources and not vocabulary and from_index is None:
        raise InputError("nothing to index; give a file, --vocabulary or --from-index")
    if query is not None and from_index is None:
        raise InputError("--query chooses documents of your own index; give --from-index too")
    if rejects and rejects.exists():
        files = (Path(each) for each in sources if isinstance(each, str | Path))
        if any(file.exists() and file.samefile(rejects) for file in files):
            raise InputError(f"{rejects} is being read; give --rejects another file")


def _check_notes_have_codes(folder: CollectionFolder, run: Run, intake: Intake) -> None:
    names = [origin.name for origin in run.origins if origin.holds_encounters]
    if names and not intake.names and not (len(intake.spool) and folder.store.count()):
        raise InputError(
            f"{', '.join(names)} holds no labelled document; give the notes and their codes in "
            "one command, and name the column of codes with --labels-field if need be"
        )


def _their_entries(
    folder: CollectionFolder,
    origin: Origin,
    name: str,
    query: Any,
    settings: ReadSettings,
    progress: Progress,
) -> Iterator[Entry]:
    from labelkin.their_index import read_index

    records = read_index(
        folder,
        name,
        query=query,
        id_field=settings.id_field,
        title_field=settings.title_field,
        text_field=settings.text_field,
        labels_field=settings.labels_field,
        group_field=settings.group_field,
        progress=progress,
    )
    return (Entry(record, origin) for record in records)


def _warn(report: IndexReport, intake: Intake, rejects: Path | None) -> None:
    messages = []
    if report.rejected:
        where = f"they are in {rejects}" if rejects else f"the first is {intake.first_rejected}"
        messages.append(f"bad records left out: {report.rejected:,}; {where}")
    if report.superseded and not intake.has_updates:
        messages.append(
            f"records that another with their id outranked: {report.superseded:,}; if such "
            "rows are parts of one document, name their column with --encounter-field"
        )
    if unknown := list(report.unknown_labels.items()):
        shown = ", ".join(f"{label[:60]!r} ({count:,})" for label, count in unknown[:_LABELS_SHOWN])
        more = ", …" if len(unknown) > _LABELS_SHOWN else ""
        messages.append(
            f"labels that the vocabulary lacks: {len(unknown):,}; their documents are kept, "
            f"but they will not be suggested: {shown}{more}"
        )
    for message in messages:
        warnings.warn(message, LabelkinWarning, stacklevel=4)

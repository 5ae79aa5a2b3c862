"""The second half of `index`: what was read is compared with the store, and changes it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from labelkin_indexer.document import Document
from labelkin_indexer.formats.resolving import Resolver
from labelkin_indexer.formats.spool import Spool, is_reviewed, version_of
from labelkin_indexer.progress import Progress, in_batches
from labelkin_indexer.stores import Store
from labelkin_indexer.stores.unfinished import UnfinishedError
from labelkin_indexer.vocabulary import Vocabulary

_BATCH = 100


class Changes:
    """`counts` has the names of `IndexReport`'s fields."""

    def __init__(self, store: Store, vocabulary: Vocabulary) -> None:
        self._store = store
        self._vocabulary = vocabulary
        self._resolver = Resolver(vocabulary)
        self._compared = 0
        self.counts: Counter[str] = Counter()
        self.unknown_labels: Counter[str] = Counter()

    def apply(self, spool: Spool, progress: Progress) -> None:
        # The spool holds one record an id, so the order of these two does not matter.
        try:
            self._store.upsert(self._documents(spool, progress))
        except UnfinishedError as error:
            error.ids += [each.id for each, _ in islice(spool.documents(), self._compared, None)]
            raise
        self._store.delete(self._deletions(spool))

    def _documents(self, spool: Spool, progress: Progress) -> Iterator[Document]:
        total = len(spool)
        for batch in in_batches(spool.documents(), _BATCH):
            progress("Storing", self._compared, total)
            stored = self._store.get([document.id for document, _ in batch])
            for read, is_encounter in batch:
                self._compared += 1
                old = stored.get(read.id)
                document = self._resolver.resolved(read)
                if old and is_encounter:
                    document = _completed(document, old)
                outcome = _outcome(document, old)
                self.counts[outcome] += 1
                self.counts["without_labels"] += not document.labels
                self.counts["without_text"] += not document.has_text
                for label in document.labels:
                    if label not in self._vocabulary:
                        self.unknown_labels[label] += 1
                if outcome in ("added", "replaced"):
                    yield document
        progress("Building the search index", 0, None)

    def _deletions(self, spool: Spool) -> Iterator[str]:
        for ids in in_batches(spool.deletions(), _BATCH):
            for document in self._store.get(ids).values():
                self.counts["kept_reviewed" if is_reviewed(document) else "deleted"] += 1
                if not is_reviewed(document):
                    yield document.id


def _outcome(document: Document, old: Document | None) -> str:
    if old is None:
        return "added"
    if document == old:
        return "unchanged"
    if is_reviewed(old) and not is_reviewed(document):
        return "kept_reviewed"
    return "superseded" if version_of(document) < version_of(old) else "replaced"


def _completed(encounter: Document, old: Document) -> Document:
    """Notes and codes may be indexed in separate runs, and neither then erases the other."""
    if not encounter.has_text:
        encounter = replace(encounter, title=old.title, text=old.text, notes=old.notes)
    if not encounter.labels:
        encounter = replace(encounter, labels=old.labels, label_names=old.label_names)
    return replace(encounter, group=encounter.group or old.group)

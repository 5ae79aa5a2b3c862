"""Storing a reviewer's final labels."""

from dataclasses import fields, replace

import orjson

from labelkin.folder import CollectionFolder, StoredVocabulary
from labelkin_indexer.document import REVIEWED, Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.resolving import Resolver, extended
from labelkin_indexer.formats.run import identified
from labelkin_indexer.vocabulary import Vocabulary

_WAIT_SECONDS = 10


def feedback(folder: CollectionFolder, document: Document) -> Document:
    """Store the document as reviewed, so that no later `index` replaces it, and return it."""
    try:
        document = Document.from_json(orjson.loads(orjson.dumps(document.to_json())))
    except orjson.JSONEncodeError as error:
        raise InputError(f"the document cannot be stored as JSON: {error}") from error
    if not all(label.strip() for label in document.labels):
        raise InputError("a label is empty; give each as an id or a name")
    if not document.id and not document.has_text:
        raise InputError("the document has no id and no text; give one or both")
    document = identified(document)
    old = folder.store.get([document.id]).get(document.id)
    if old is None and not (document.has_text or document.labels):
        raise InputError(f"no document has the id {document.id!r}; give its text too")
    reviewed = Resolver(_vocabulary_for(folder, document, old)).resolved(document)
    if old is not None:
        reviewed = _with_stored_fields(reviewed, old)
    reviewed = replace(reviewed, indexing_method=REVIEWED)
    folder.store.upsert([reviewed])
    return reviewed


def _vocabulary_for(
    folder: CollectionFolder, document: Document, old: Document | None
) -> Vocabulary:
    """The collection's vocabulary, saved first with whatever the document adds to it."""
    names = {label: document.label_names.get(label, "") for label in document.labels}
    stored = folder.stored_vocabulary()
    resolver = Resolver(stored.vocabulary)
    if stored.from_files:
        for label in names:
            # A reviewer may keep a label that the document came with.
            if not resolver.ids(label) and label not in (old.labels if old else ()):
                raise InputError(f"{folder.name!r} has no label {label!r}; give an id or a name")
    new = {label: name for label, name in names.items() if not stored.vocabulary.resolve(label)}
    if extended(stored.vocabulary, new, grows=not stored.from_files) is stored.vocabulary:
        return stored.vocabulary
    with folder.lock("index", _WAIT_SECONDS):
        stored = folder.stored_vocabulary()
        grown = extended(stored.vocabulary, new, grows=not stored.from_files)
        folder.save_vocabulary(StoredVocabulary(grown, stored.from_files))
    return grown


def _with_stored_fields(review: Document, old: Document) -> Document:
    """What the review leaves out stays, unless it is about a label or a text that is gone."""
    labels = set(review.labels)
    is_same = {
        name: getattr(review, name) in ("", getattr(old, name)) for name in ("title", "text")
    }
    still_true = replace(
        old,
        labels=(),
        major=tuple(label for label in old.major if label in labels),
        qualifiers={label: names for label, names in old.qualifiers.items() if label in labels},
        label_names={label: name for label, name in old.label_names.items() if label in labels},
        spans=tuple(span for span in old.spans if span.label in labels and is_same.get(span.field)),
        notes=old.notes if is_same["text"] else (),
    )
    given = {each.name: value for each in fields(review) if (value := getattr(review, each.name))}
    return replace(replace(still_true, **given), metadata={**old.metadata, **review.metadata})

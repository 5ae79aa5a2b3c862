"""The labelled documents of an evaluation: their labels are kept back, and their faults counted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.progress import in_batches
from labelkin_indexer.stores import Store
from labelkin_indexer.vocabulary import Vocabulary

TrueLabels = Callable[[Document], Iterable[str]]

_CAPTION_WIDTH = 160
_OWN_FIELDS = ("journal", "year", "indexing_method", "group")


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    """Of the documents `read`, those `without_labels` or `machine_indexed` were left out.

    The rest were scored, also those `without_text` or `in_index`. `unknown_labels` counts the
    distinct true labels that the vocabulary lacks.
    """

    read: int
    without_labels: int
    machine_indexed: int
    without_text: int
    in_index: int
    unknown_labels: int


class GoldSet:
    """Keeps of each document only what the scores need, so that texts can stream past."""

    def __init__(
        self,
        store: Store,
        true_labels: TrueLabels,
        fields: Sequence[str],
        title_only: bool,
        skip_machine_indexed: bool,
    ) -> None:
        self.ids: list[str] = []
        self.true: list[frozenset[str]] = []
        self.captions: list[str] = []
        self.fields: dict[str, list[list[str]]] = {name: [] for name in fields}
        self._store, self._true_labels = store, true_labels
        self._title_only, self._skip_machine_indexed = title_only, skip_machine_indexed
        self._seen: Counter[str] = Counter()
        self._field_names: set[str] = set()

    def unlabelled(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The documents to score, as a model may see them. Each is recorded before it is given."""
        for batch in in_batches(filter(self._is_scored, documents), 128):
            self._seen["in_index"] += sum(are_indexed(batch, self._store))
            for document in batch:
                self._record(document)
                shown = self._shown(document)
                self._seen["without_text"] += not shown.has_text
                yield shown

    def check(self) -> None:
        """Refuse, once all is read, a set on which the figures would mean nothing."""
        if not self.ids and self._seen["machine_indexed"]:
            raise InputError("every labelled document is machine-indexed, so none is left to score")
        if not self.ids:
            raise InputError("no document has labels to score against; see --labels-field")
        if self._seen["without_text"] == len(self.ids):
            part = "title" if self._title_only else "text"
            raise InputError(f"no labelled document has a {part}; see --{part}-field")
        for name, values in self.fields.items():
            if not any(values):
                known = ", ".join(["label, frequency, tree, children", *sorted(self._field_names)])
                raise InputError(
                    f"no document has the field {name!r}; break down by one of {known}"
                )

    def counts(self, vocabulary: Vocabulary) -> Counts:
        return Counts(
            read=self._seen["read"],
            without_labels=self._seen["without_labels"],
            machine_indexed=self._seen["machine_indexed"],
            without_text=self._seen["without_text"],
            in_index=self._seen["in_index"],
            unknown_labels=len(self._unknown(vocabulary)),
        )

    def caveats(self, vocabulary: Vocabulary) -> list[str]:
        """What a reader of the figures must know."""
        part, unknown = "title" if self._title_only else "text", self._unknown(vocabulary)
        repeats = sum(count - 1 for name, count in Counter(self.ids).items() if name)
        findings = {
            "documents that are in the index, by id or by text: {}; if the model was trained on "
            "them, the figures flatter it": self._seen["in_index"],
            "documents with no labels, which are left out: {}": self._seen["without_labels"],
            f"documents with no {part}, whose labels count as missed: {{}}": self._seen[
                "without_text"
            ],
            "documents that repeat an earlier id, and are scored again: {}": repeats,
        }
        caveats = [text.format(f"{count:,}") for text, count in findings.items() if count]
        if unknown:
            caveats.append(f"true labels that the vocabulary lacks: {listed(unknown)}")
        return caveats

    def _is_scored(self, document: Document) -> bool:
        self._seen["read"] += 1
        if not document.labels:
            self._seen["without_labels"] += 1
        elif self._skip_machine_indexed and document.is_machine_indexed:
            self._seen["machine_indexed"] += 1
        else:
            return True
        return False

    def _record(self, document: Document) -> None:
        self.ids.append(document.id)
        self.true.append(frozenset(self._true_labels(document)))
        opening = (document.title.strip() or document.text)[: 2 * _CAPTION_WIDTH]
        self.captions.append(shorten(opening, _CAPTION_WIDTH, placeholder="…"))
        if self.fields:
            own = {name: getattr(document, name) for name in _OWN_FIELDS}
            found = dict(_leaves({**document.metadata, **own}))
            self._field_names.update(name for name, values in found.items() if values)
            folded = {name.casefold(): values for name, values in found.items()}
            for name, values in self.fields.items():
                key = name.casefold()
                values.append(folded.get(key) or folded.get(key.removeprefix("metadata."), []))

    def _shown(self, document: Document) -> Document:
        if self._title_only:
            return Document(id=document.id, title=document.title, group=document.group)
        return without_answers(document)

    def _unknown(self, vocabulary: Vocabulary) -> list[str]:
        return sorted(label for label in set[str]().union(*self.true) if label not in vocabulary)


def are_indexed(documents: Sequence[Document], store: Store) -> list[bool]:
    """Whether a stored, labelled document has the id or the text of each."""
    stored = store.get([each.id for each in documents if each.id])
    ids = {each.id for each in stored.values() if each.labels}
    texts = store.known_texts([each.text_hash for each in documents if each.has_text])
    return [each.id in ids or each.text_hash in texts for each in documents]


def without_answers(document: Document) -> Document:
    return replace(document, labels=(), major=(), qualifiers={}, label_names={}, spans=())


def listed(names: Sequence[str]) -> str:
    """How many there are, and the first few."""
    return f"{len(names):,} ({'; '.join(names[:3])}{'; …' * (len(names) > 3)})"


def _leaves(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each field's values as text. A nested field is named by its path, with dots."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            values = value if isinstance(value, list | tuple) else [value]
            yield prefix + name, [str(each) for each in values if each not in (None, "")]

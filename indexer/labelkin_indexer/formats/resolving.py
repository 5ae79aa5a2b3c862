"""From labels as a file writes them to a vocabulary's ids."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from labelkin_indexer import icd, mesh
from labelkin_indexer.document import Document
from labelkin_indexer.formats.headings import Heading, split_heading
from labelkin_indexer.vocabulary import Label, Vocabulary

_MOST_COMMAS_IN_A_NAME = 6
_MOST_REMEMBERED = 500_000


class Resolver:
    """A label that the vocabulary lacks stays as it was written."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._known: dict[str, list[Heading]] = {}

    def ids(self, written: str) -> list[str]:
        """Usually one id; several for names with commas between them; none if it is unknown."""
        return [heading.name for heading in self._headings(written)]

    def resolved(self, document: Document) -> Document:
        vocabulary = self._vocabulary
        named = (*document.labels, *document.major, *document.qualifiers)
        is_plain = not document.spans and not document.label_names
        if not (vocabulary or vocabulary.system):
            return document
        if is_plain and all(map(vocabulary.__contains__, named)):
            return document

        def headings(written: str) -> list[Heading]:
            """A vocabulary with ids of its own, or newer ones, may still know the name."""
            name = document.label_names.get(written)
            by_name = name and vocabulary.system not in icd.SYSTEMS  # Codes share names.
            return self._headings(written) or (self._headings(name or "") if by_name else [])

        def id_of(written: str) -> str:
            return next((heading.name for heading in headings(written)), written)

        major = [id_of(label) for label in document.major]
        qualifiers: dict[str, tuple[str, ...]] = {}
        for label, names in document.qualifiers.items():
            _add_qualifiers(qualifiers, id_of(label), names)
        labels = []
        for written in document.labels:
            for label, names, is_major in headings(written) or [Heading(written, (), False)]:
                labels.append(label)
                major += [label] * is_major
                _add_qualifiers(qualifiers, label, names)
        return replace(
            document,
            labels=tuple(dict.fromkeys(labels)),
            major=tuple(dict.fromkeys(major)),
            qualifiers=qualifiers,
            label_names={k: name for k, name in document.label_names.items() if not headings(k)},
            spans=tuple(replace(span, label=id_of(span.label)) for span in document.spans),
        )

    def _headings(self, written: str) -> list[Heading]:
        if written not in self._known:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            whole = self._heading(written)
            self._known[written] = [whole] if whole else self._between_commas(written)
        return self._known[written]

    def _heading(self, written: str) -> Heading | None:
        vocabulary = self._vocabulary
        if label_id := vocabulary.resolve(written):
            return Heading(label_id, (), False)
        if unlisted := vocabulary.unlisted_code(written):
            return Heading(unlisted.id, (), False)
        if not vocabulary and vocabulary.system in icd.SYSTEMS:  # Only the system is known.
            code = icd.dotted(written, vocabulary.system)
            return Heading(code, (), False) if code else None
        if vocabulary.system == mesh.SYSTEM:
            heading = split_heading(mesh.id_in(written) or written)
            if label_id := vocabulary.resolve(heading.name):
                return heading._replace(name=label_id)
        return None

    def _between_commas(self, written: str) -> list[Heading]:
        """`Humans, Aged, 80 and over` is two labels: the longest known name wins at each step."""
        pieces = [piece for piece in written.split(",") if piece.strip()]
        found: list[Heading] = []
        start = 0
        while start < len(pieces):
            for end in range(min(len(pieces), start + _MOST_COMMAS_IN_A_NAME + 1), start, -1):
                name = ", ".join(piece.strip() for piece in pieces[start:end])
                if heading := self._heading(name):
                    found.append(heading)
                    start = end
                    break
            else:
                return []
        return found


def extended(
    vocabulary: Vocabulary, names: Mapping[str, str], *, grows: bool, system: str | None = None
) -> Vocabulary:
    """The vocabulary with what documents add to it; the same object if they add nothing.

    `names` maps labels as written to their names, or to "". Any vocabulary takes the codes that
    refine its own. One that `grows` takes every label.
    """
    if not grows:
        return _with(vocabulary, filter(None, map(vocabulary.unlisted_code, names)))
    if vocabulary.system != (system or vocabulary.system):
        vocabulary = Vocabulary(vocabulary.values(), system=system)
    # Ids that come with names go first, so that a file with names alone resolves to them.
    # If the name came alone in an earlier run, it stays the id, and the two stay one label.
    named = (
        _new_label(vocabulary, written, name)
        for written, name in names.items()
        if name and (written in vocabulary or name not in vocabulary or system in icd.SYSTEMS)
    )
    vocabulary = _with(vocabulary, named)
    first_spellings: dict[str, Label] = {}
    for written, name in names.items():
        if not name and not vocabulary.resolve(written):
            label = _new_label(vocabulary, written, "")
            first_spellings.setdefault(" ".join(label.id.casefold().split()), label)
    return _with(vocabulary, first_spellings.values())


def _new_label(vocabulary: Vocabulary, written: str, name: str) -> Label:
    system = vocabulary.system
    label_id = (system in icd.SYSTEMS and icd.dotted(written, system or "")) or written
    known = vocabulary.get(label_id)
    return replace(known, name=name) if known and name else Label(label_id, name or label_id)


def _with(vocabulary: Vocabulary, labels: Iterable[Label]) -> Vocabulary:
    changed = [label for label in labels if vocabulary.get(label.id) != label]
    if not changed:
        return vocabulary
    return Vocabulary([*vocabulary.values(), *changed], system=vocabulary.system)


def _add_qualifiers(found: dict[str, tuple[str, ...]], label: str, names: tuple[str, ...]) -> None:
    if names:
        found[label] = tuple(dict.fromkeys(found.get(label, ()) + names))

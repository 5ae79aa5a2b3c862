"""Suggestions as RIS keywords or MEDLINE headings, added to the records that they are for."""

import textwrap
from collections.abc import Iterable, Iterator

from labelkin.writing import Answer
from labelkin.writing.control_codes import blanked
from labelkin_indexer.document import Document
from labelkin_indexer.formats.tagged import Field, TaggedRecord
from labelkin_indexer.formats.xml_records import one_line
from labelkin_indexer.vocabulary import Vocabulary

_MEDLINE_WIDTH = 88
# What comes after the headings, for a record that has none yet.
_AFTER_HEADINGS = "PMC OTO OT COIS EDAT MHDA CRDT PHST AID PST SO ER".split()


def ris(answers: Iterable[Answer], vocabulary: Vocabulary) -> Iterator[str]:
    for answer in answers:
        document = answer.document
        is_pmid = document.id.isdecimal()
        own = [
            ("TY", "JOUR" if document.journal else "GEN"),
            ("AN" if is_pmid else "ID", document.id),
            ("TI", document.title),
            ("T2", document.journal),
            ("PY", document.year),
            ("AB", document.text),
            *(("KW", heading) for heading in headings_of(document, vocabulary)),
        ]
        yield _with_suggestions(_record(answer, "ris", own), "KW", answer)


def medline(answers: Iterable[Answer], vocabulary: Vocabulary) -> Iterator[str]:
    for answer in answers:
        document = answer.document
        own = [
            ("PMID", "_".join(document.id.split()) or document.text_hash),
            ("DP", document.year),
            ("TI", document.title),
            ("AB", document.text),
            ("JT", document.journal),
            *(("MH", heading) for heading in headings_of(document, vocabulary)),
        ]
        yield _with_suggestions(_record(answer, "medline", own), "MH", answer)


def _record(answer: Answer, format_name: str, own: Iterable[tuple[str, object]]) -> TaggedRecord:
    """The record as it came, if it came in this format, or else one built of its `own` fields."""
    if isinstance(answer.original, TaggedRecord) and answer.original.format == format_name:
        return answer.original
    fields = [_field(format_name, tag, str(value)) for tag, value in own if value]
    if format_name == "ris":
        fields.append(Field("ER", 6, ["ER  - "]))
    return TaggedRecord(format_name, fields=fields)


def _field(format_name: str, tag: str, value: str) -> Field:
    """A value's own line breaks go, so that no text can pass for a tag."""
    opening, words = f"{tag:<4}- ", one_line(blanked(value))
    if format_name == "ris":
        return Field(tag, 6, [opening + words])
    lines = textwrap.wrap(
        words,
        _MEDLINE_WIDTH,
        initial_indent=opening,
        subsequent_indent=" " * len(opening),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return Field(tag, 6, lines or [opening])


def headings_of(document: Document, vocabulary: Vocabulary) -> Iterator[str]:
    for label in document.labels:
        name = vocabulary[label].name if label in vocabulary else document.label_names.get(label)
        star = "*" if label in document.major else ""
        yield "/".join([f"{star}{name or label}", *document.qualifiers.get(label, ())])


def _with_suggestions(record: TaggedRecord, tag: str, answer: Answer) -> str:
    present = {label.casefold() for label in answer.document.labels}
    new = (
        label.name
        for label in answer.suggestions.labels
        if not {label.id.casefold(), label.name.casefold()} & present
    )
    return with_fields(record, tag, new, replacing=False)


def with_fields(record: TaggedRecord, tag: str, values: Iterable[str], *, replacing: bool) -> str:
    """The record's text, with these values after its own for that tag, or in their place."""
    fields = record.fields
    after_own = [place + 1 for place, field in enumerate(fields) if field.tag == tag]
    later = (place for place, field in enumerate(fields) if field.tag in _AFTER_HEADINGS)
    place = after_own[-1] if after_own else next(later, len(fields))
    before = [field for field in fields[:place] if not (replacing and field.tag == tag)]
    added = [_field(record.format, tag, value) for value in values]
    return record.newline.join([*_lines(before), *_lines(added + fields[place:]), "", ""])


def _lines(fields: Iterable[Field]) -> list[str]:
    """With no blank line at the end, where other programs would take the record to stop."""
    lines = [blanked(line) for field in fields for line in field.lines]
    while lines and not lines[-1].strip():
        lines.pop()
    return lines

"""Suggestions as RIS keywords or MEDLINE headings, added to the records that they are for."""

import textwrap
from collections.abc import Iterable, Iterator

from labelkin.writing import Answer
from labelkin.writing.control_codes import blanked
from labelkin_indexer.document import Document
from labelkin_indexer.formats.tagged import Field, TaggedRecord
from labelkin_indexer.vocabulary import Vocabulary

_MEDLINE_WIDTH = 88
# What PubMed prints after the headings, for a record that has none yet.
_AFTER_HEADINGS = {"MH": "PMC OTO OT COIS EDAT MHDA CRDT PHST AID PST SO".split(), "KW": ["ER"]}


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
            *(("KW", heading) for heading in _headings(document, vocabulary)),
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
            *(("MH", heading) for heading in _headings(document, vocabulary)),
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
    opening, words = f"{tag:<4}- ", " ".join(filter(None, blanked(value).split(" ")))
    words = words.replace("\n", " ")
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


def _headings(document: Document, vocabulary: Vocabulary) -> Iterator[str]:
    for label in document.labels:
        name = vocabulary[label].name if label in vocabulary else document.label_names.get(label)
        star = "*" if label in document.major else ""
        yield "/".join([f"{star}{name or label}", *document.qualifiers.get(label, ())])


def _with_suggestions(record: TaggedRecord, tag: str, answer: Answer) -> str:
    fields = record.fields
    present = {label.casefold() for label in answer.document.labels}
    added = [
        _field(record.format, tag, label.name)
        for label in answer.suggestions.labels
        if not {label.id.casefold(), label.name.casefold()} & present
    ]
    after_own = [place + 1 for place, field in enumerate(fields) if field.tag == tag]
    before = (place for place, field in enumerate(fields) if field.tag in _AFTER_HEADINGS[tag])
    place = after_own[-1] if after_own else next(before, len(fields))
    lines = [blanked(line) for field in fields[:place] for line in field.lines]
    while lines and not lines[-1].strip():  # A blank line would end the record for other programs.
        lines.pop()
    lines += [blanked(line) for field in added + fields[place:] for line in field.lines]
    while lines and not lines[-1].strip():
        lines.pop()
    return record.newline.join([*lines, "", ""])

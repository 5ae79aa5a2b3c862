"""A file given back with a reviewer's final labels in place of its own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from labelkin.writing.as_citations import headings_of, with_fields
from labelkin.writing.as_json import json_text
from labelkin.writing.as_table import line_of
from labelkin.writing.control_codes import blanked, referenced
from labelkin_indexer.document import Document
from labelkin_indexer.formats.fields import Fields
from labelkin_indexer.formats.settings import ReadSettings
from labelkin_indexer.vocabulary import Vocabulary

# What NLM's DTD puts after the headings.
_AFTER_HEADINGS = """NumberOfReferences PersonalNameSubjectList OtherID OtherAbstract KeywordList
    CoiStatement SpaceFlightMission InvestigatorList GeneralNote""".split()


class Reviewed(NamedTuple):
    """A document with its final labels, and its record as it stood in the file."""

    document: Document
    original: Any
    is_changed: bool


def with_labels(document: Document, labels: Sequence[str]) -> Document:
    """A label that is kept keeps its star, its qualifiers and its spans."""
    return replace(
        document,
        labels=tuple(dict.fromkeys(labels)),
        major=tuple(label for label in document.major if label in labels),
        qualifiers={key: own for key, own in document.qualifiers.items() if key in labels},
        label_names={key: name for key, name in document.label_names.items() if key in labels},
        spans=tuple(span for span in document.spans if span.label in labels),
    )


def json_lines(records: Iterable[Reviewed]) -> Iterator[str]:
    return (json_text(record.document.to_json()) + "\n" for record in records)


def table(
    records: Iterable[Reviewed], vocabulary: Vocabulary, settings: ReadSettings
) -> Iterator[str]:
    for number, (document, row, is_changed) in enumerate(records):
        if number == 0:
            fields = Fields(row.columns, settings)
            column = fields.of.get("labels", "labels")
            columns = [*row.columns, *([] if column in row.columns else [column])]
            yield line_of(columns, row.delimiter)
        cells = [*row.cells, ""][: len(columns)]
        if is_changed:
            labels = headings_of(document, vocabulary) if fields.has_headings else document.labels
            cell = "|".join(labels)
            # With no bar in it, a cell would be split at semicolons.
            cells[columns.index(column)] = f"{cell}|" if ";" in cell and "|" not in cell else cell
        yield line_of(cells, row.delimiter)


def tagged(records: Iterable[Reviewed], vocabulary: Vocabulary, tag: str) -> Iterator[str]:
    for document, record, is_changed in records:
        headings = headings_of(document, vocabulary) if is_changed else ()
        yield with_fields(record, tag, headings, replacing=is_changed)


def pubmed_xml(records: Iterable[Reviewed], vocabulary: Vocabulary) -> Iterator[str]:
    from lxml import etree

    yield '<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>\n'
    for document, citation, is_changed in records:
        if is_changed:
            _replace_headings(citation, document, vocabulary)
        wrapper = "PubmedBookArticle" if citation.tag == "BookDocument" else "PubmedArticle"
        parent = citation.getparent()
        is_wrapped = parent is not None and parent.tag == wrapper
        text = etree.tostring(parent if is_wrapped else citation, encoding=str, with_tail=False)
        yield referenced(f"{text}\n" if is_wrapped else f"<{wrapper}>{text}</{wrapper}>\n")
    yield "</PubmedArticleSet>\n"


def _replace_headings(citation: Any, document: Document, vocabulary: Vocabulary) -> None:
    from lxml import etree

    old = {}
    for listing in citation.findall("MeshHeadingList"):
        citation.remove(listing)
        for name in listing.iterfind("MeshHeading/DescriptorName"):
            written = name.get("UI") or name.text or ""
            label = vocabulary.resolve(written) or vocabulary.resolve(name.text or "") or written
            old[label] = name.getparent()
    listing = etree.Element("MeshHeadingList")
    for label in document.labels:
        if label in old:
            listing.append(old[label])
            continue
        heading = etree.SubElement(listing, "MeshHeading")
        name = etree.SubElement(heading, "DescriptorName", UI=blanked(label), MajorTopicYN="N")
        name.text = blanked(vocabulary[label].name if label in vocabulary else label)
    if len(listing):
        later = (place for place, child in enumerate(citation) if child.tag in _AFTER_HEADINGS)
        citation.insert(next(later, len(citation)), listing)

"""PubMed's XML: baseline files, daily update files and efetch's answers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.fields import first_year
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.records import VERSION_FIELD, Deletion, Record, Revision
from labelkin_indexer.formats.xml_records import Element, records, root_name, text_of

_ROOTS = {
    *("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "BookDocumentSet"),
    *("PubmedArticle", "PubmedBookArticle", "MedlineCitation"),
}
_DELETIONS = ("DeleteCitation", "DeleteDocument")


def recognises(file: InputFile) -> bool:
    return root_name(file) in _ROOTS


def documents(file: InputFile) -> Iterator[Record]:
    is_bare = root_name(file) in ("MedlineCitationSet", "MedlineCitation", "BookDocumentSet")
    tags = (
        ("MedlineCitation", "BookDocument") if is_bare else ("PubmedArticle", "PubmedBookArticle")
    )
    for element in records(file, *tags, *_DELETIONS):
        if element.tag in _DELETIONS:
            yield from (Deletion(text_of(pmid)) for pmid in element.iterfind("PMID"))
            continue
        wrapped = element.iterchildren("MedlineCitation", "BookDocument")
        citation = element if is_bare else next(wrapped, element)
        file.original = citation
        try:
            yield _citation(citation)
        except InputError as error:
            from lxml import etree

            yield file.rejected(error, etree.tostring(element, encoding="unicode").strip())


def _children(element: Element | None) -> dict[Any, Element]:
    """One pass over the children costs less than a path search for each."""
    return {} if element is None else {child.tag: child for child in element}


def _citation(citation: Element) -> Revision:
    own = _children(citation)
    pmid = text_of(own.get("PMID"))
    if not pmid:
        raise InputError("the citation has no PMID")
    article = _children(own["Article"]) if "Article" in own else own
    journal, book = _children(article.get("Journal")), _children(own.get("Book"))
    published = _children(journal.get("JournalIssue")).get("PubDate", book.get("PubDate"))
    names, major, qualifiers = _headings(own.get("MeshHeadingList"))
    version = _number(own["PMID"].get("Version"))
    document = Document(
        id=pmid,
        title=text_of(article.get("ArticleTitle"))
        or text_of(article.get("VernacularTitle"))
        or text_of(book.get("BookTitle")),
        text=_abstract(article.get("Abstract", own.get("OtherAbstract"))),
        labels=tuple(names),
        major=major,
        qualifiers=qualifiers,
        label_names={label: name for label, name in names.items() if name and name != label},
        journal=text_of(journal.get("Title")) or None,
        year=None if published is None or not len(published) else first_year(published[0].text),
        indexing_method=citation.get("IndexingMethod"),
        metadata={VERSION_FIELD: version} if version > 1 else {},
    )
    revised = "".join((part.text or "").zfill(2) for part in own.get("DateRevised", ()))
    return Revision(document, _number(revised))


def _abstract(abstract: Element | None) -> str:
    """Each section follows its label, as in PubMed's text export."""
    sections = []
    for section in () if abstract is None else abstract.iterchildren("AbstractText"):
        label = (section.get("Label") or "").strip()
        heading = f"{label}:" if label and label != "UNLABELLED" else ""
        sections += [heading, text_of(section)]
    return " ".join(filter(None, sections))


def _headings(
    headings: Element | None,
) -> tuple[dict[str, str], tuple[str, ...], dict[str, tuple[str, ...]]]:
    names: dict[str, str] = {}
    major: dict[str, None] = {}
    qualifiers: dict[str, tuple[str, ...]] = {}
    label = ""
    for part in () if headings is None else headings.iter("DescriptorName", "QualifierName"):
        name = text_of(part)
        if part.tag == "DescriptorName":
            if label := part.get("UI") or name:  # Files from before 2015 have names only.
                names[label] = name
        elif label and name not in qualifiers.get(label, ()):
            qualifiers[label] = (*qualifiers.get(label, ()), name)
        if label and part.get("MajorTopicYN") == "Y":
            major[label] = None
    return names, tuple(major), qualifiers


def _number(digits: str | None) -> int:
    return int(digits) if digits and digits.isdecimal() and len(digits) < 10 else 0

"""RIS, as reference managers and databases export it. Its keywords are the labels."""

import re
from collections.abc import Iterator

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.fields import first_year
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.headings import with_headings
from labelkin_indexer.formats.records import Record
from labelkin_indexer.formats.tagged import TaggedRecord, tagged_records
from labelkin_indexer.formats.xml_records import one_line

NAME = "ris"

_OPENING = re.compile(r"(?m)^TY([ \xa0]{1,2})[-–][ \xa0]?\w[\w ]{0,30}$")
_PUBMED_URL = re.compile(r"(?:ncbi\.nlm\.nih\.gov/pubmed|pubmed\.ncbi\.nlm\.nih\.gov)/(\d+)")


def recognises(file: InputFile) -> bool:
    return _OPENING.search(file.head_text) is not None


def documents(file: InputFile) -> Iterator[Record]:
    # Some programs put one space before the dash. Where there are two, `AU - ` is only text.
    opening = _OPENING.search(file.head_text)
    gap = "{1,2}" if opening and len(opening[1]) == 1 else "{2}"
    tag_line = re.compile(rf"([A-Z][A-Z0-9])\s{gap}[-–]\s?")
    for record in tagged_records(file, NAME, tag_line, _starts_anew):
        try:
            yield _reference(record, (file.settings.labels_field or "KW").upper())
        except InputError as error:
            yield file.rejected(error, record.text())


def _starts_anew(tag: str, record: TaggedRecord) -> bool:
    return record.fields[-1].tag == "ER" or (tag == "TY" and record.has("TY"))


def keywords(record: TaggedRecord, tag: str = "KW") -> list[str]:
    """EndNote tags only the first of a list of lines. An indented line is a wrapped one."""
    found: list[str] = []
    for field in (each for each in record.fields if each.tag == tag):
        found.append(field.lines[0][field.indent :])
        for line in field.lines[1:]:
            found.append(f"{found.pop()} {line}" if line[:1].isspace() else line)
    return [keyword for line in found for part in line.split(";") if (keyword := one_line(part))]


def _reference(record: TaggedRecord, labels_tag: str) -> Document:
    if record.fields[-1].tag != "ER":
        raise InputError("the record has no `ER  -` line at its end; is the file cut short?")
    is_book = record.first("TY") in ("BOOK", "CHAP", "EBOOK", "ECHAP")
    document = Document(
        id=_identifier(record),
        title=record.first("TI", "T1", "CT", "BT"),
        text=" ".join(record.values("AB") or record.values("N2")),
        journal=None if is_book else record.first("JF", "T2", "JO", "JA", "J2") or None,
        year=first_year(record.first("PY", "Y1", "DA")),
    )
    return with_headings(document, keywords(record, labels_tag))


def _identifier(record: TaggedRecord) -> str:
    """The PMID, wherever it was put. `ID` comes last, as it is often a number within one file."""
    linked = (found[1] for url in record.values("UR") if (found := _PUBMED_URL.search(url)))
    accession = re.sub(r"^PMID:? ?", "", record.first("PM", "AN"))
    own = record.first("ID")
    is_pmid = own.isdecimal() and len(own) > 4
    return next(linked, "") or accession or (own if is_pmid else record.first("DO") or own)

"""PubMed's own text export, which it saves as .nbib or .txt."""

import re
from collections.abc import Iterator

from labelkin_indexer.document import Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.fields import first_year
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.headings import with_headings
from labelkin_indexer.formats.records import Record
from labelkin_indexer.formats.tagged import TaggedRecord, tagged_records

NAME = "medline"

# A tag is padded to four characters, so `AU - ` in a wrapped abstract is none.
_TAG_LINE = re.compile(r"(?=.{4}[-–])([A-Z][A-Z0-9]{1,3})\s*[-–](?:\s|$|(?<=PMID-))")


def recognises(file: InputFile) -> bool:
    tags = re.findall(r"(?m)^(PMID|TY  )-", file.head_text)
    has_fields = re.search(r"(?m)^(TI\s\s|OWN\s|AB\s\s|MH\s\s|BTI\s|STAT)[-–]\s", file.head_text)
    return tags[:1] == ["PMID"] and has_fields is not None


def documents(file: InputFile) -> Iterator[Record]:
    all_have_source = None
    for record in tagged_records(file, NAME, _TAG_LINE, _starts_anew):
        # Nothing marks a record's end, but PubMed closes every article with its source.
        has_source = record.has("SO", "BTI")
        try:
            if not has_source and record.is_last and _is_cut_export(record, all_have_source):
                raise InputError("the record ends before its SO line; is the file cut short?")
            yield _citation(record)
        except InputError as error:
            yield file.rejected(error, record.text())
        all_have_source = has_source and all_have_source is not False


def _is_cut_export(record: TaggedRecord, others_have_source: bool | None) -> bool:
    if others_have_source:
        return record.lacks_newline or record.has("OWN")
    return record.lacks_newline and record.has("OWN") and record.has("LR", "DCOM")


def _starts_anew(tag: str, record: TaggedRecord) -> bool:
    """A second title after a blank line is a record too, though one that lacks its PMID."""
    follows_blank = not record.fields[-1].lines[-1].strip()
    if tag == "PMID":
        return follows_blank or record.has("PMID")
    return follows_blank and tag in ("TI", "OWN") and record.has(tag)


def _citation(record: TaggedRecord) -> Document:
    pmid = record.first("PMID")
    if not pmid or " " in pmid:
        raise InputError("the record has no PMID")
    if len(record.values("TI")) > 1:
        raise InputError("the record has two titles; does the second lack its PMID line?")
    document = Document(
        id=pmid,
        title=record.first("TI", "TT", "BTI"),
        text=" ".join(record.values("AB")) or record.first("OAB"),
        journal=record.first("JT", "TA") or None,
        year=first_year(record.first("DP")),
    )
    return with_headings(document, record.values("MH"), any_qualifier=True)

"""MeSH's descriptors in XML, such as desc2026.xml."""

from labelkin_indexer import mesh
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.xml_records import Element, records, root_name, text_of
from labelkin_indexer.vocabulary import Label, Vocabulary

_NOT_DESCRIPTORS = ("QualifierRecordSet", "SupplementalRecordSet", "PharmacologicalActionSet")


def recognises(file: InputFile) -> bool:
    return root_name(file) in ("DescriptorRecordSet", *_NOT_DESCRIPTORS)


def vocabulary(file: InputFile) -> Vocabulary:
    if root_name(file) in _NOT_DESCRIPTORS:
        raise InputError("this part of MeSH holds no headings; give only descYYYY.xml")
    return Vocabulary(map(_descriptor, records(file, "DescriptorRecord")), system=mesh.SYSTEM)


def _descriptor(record: Element) -> Label:
    label_id, name = text_of(record.find("DescriptorUI")), text_of(record.find("DescriptorName"))
    if not (label_id and name):
        raise InputError("the descriptor lacks its DescriptorUI or its DescriptorName")
    terms = map(text_of, record.iterfind("ConceptList/Concept/TermList/Term/String"))
    return Label(
        label_id,
        name,
        tuple(term for term in dict.fromkeys(terms) if term and term != name),
        tree_numbers=tuple(map(text_of, record.iterfind("TreeNumberList/TreeNumber"))),
    )

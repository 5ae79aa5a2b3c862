"""ICD-10-CM's tabular list, as the CDC publishes it in XML."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from labelkin_indexer import icd
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.icd10_excludes import CodeOrder
from labelkin_indexer.formats.xml_records import Element, records, root_name, text_of
from labelkin_indexer.vocabulary import Label, Vocabulary

_RANGE = re.compile(r"\s*\((\w{3})(?:\s*-\s*(\w{3}))?\)$")
_NO_SEVENTH = re.compile(r"7th characters? (.+?) do(?:es)? not apply to .*?6th character (.*)")


def recognises(file: InputFile) -> bool:
    return root_name(file) == "ICD10CM.tabular"


def vocabulary(file: InputFile) -> Vocabulary:
    # Until every code is known, `excludes` holds the notes as they are written.
    labels = [label for chapter in records(file, "chapter") for label in _chapter(chapter)]
    order = CodeOrder(labels)
    return Vocabulary(
        (
            replace(label, excludes=order.cited(label.excludes)) if label.excludes else label
            for label in labels
        ),
        system=icd.ICD10,
    )


def _chapter(chapter: Element) -> Iterator[Label]:
    top = _grouping(chapter, f"chapter {text_of(chapter.find('name'))}")
    yield top
    enclosing: list[str] = []
    for section in chapter.iterfind("section"):
        block = _grouping(section, section.get("id", ""))
        first, _, last = block.id.partition("-")
        while enclosing and not enclosing[-1][:3] <= first <= last <= enclosing[-1][-3:]:
            enclosing.pop()
        parent = top.id
        if block.id != top.id:
            yield replace(block, parents=(enclosing[-1] if enclosing else top.id,))
            parent = block.id
        for category in section.iterfind("diag"):
            yield from _codes(category, parent, {}, set())
        if section.find("diag") is None:  # It only spans the blocks that follow.
            enclosing.append(parent)


def _grouping(element: Element, otherwise: str) -> Label:
    """A chapter or a block. Its id is its range, so that block B20-B20 is not category B20."""
    name = text_of(element.find("desc"))
    span = _RANGE.search(name) or _RANGE.search(f"({otherwise})")
    return Label(
        f"{span[1]}-{span[2] or span[1]}" if span else otherwise,
        _RANGE.sub("", name) or otherwise,
        assignable=False,
        excludes=_notes(element, "excludes1"),
    )


def _codes(
    diag: Element, parent: str, sevenths: Mapping[str, str], barred: set[str]
) -> Iterator[Label]:
    """The code and all below it. `barred` holds the last two characters of codes ruled out."""
    written, name = text_of(diag.find("name")), text_of(diag.find("desc"))
    code = icd.dotted(written, icd.ICD10)
    if code is None:
        raise InputError(f"{written[:40]!r}, on line {diag.sourceline}, is no ICD-10-CM code")
    own = {each.get("char", ""): text_of(each) for each in diag.iterfind("sevenChrDef/extension")}
    sevenths = own or sevenths
    for note in (
        *_notes(diag, "notes"),
        *_notes(diag, "sevenChrNote"),
        *_notes(diag, "sevenChrDef"),
    ):
        if rule := _NO_SEVENTH.search(note):
            sixths, lasts = re.findall(r"\b\d\b", rule[2]), re.findall(r"\b[A-Z]\b", rule[1])
            barred = barred | {sixth + last for sixth in sixths for last in lasts}
    below = diag.findall("diag")
    yield Label(
        code,
        name or code,
        tuple(dict.fromkeys(_notes(diag, "inclusionTerm") + _notes(diag, "includes"))),
        parents=(parent,),
        assignable=not below and not sevenths,
        excludes=_notes(diag, "excludes1"),
    )
    for child in below:
        yield from _codes(child, code, sevenths, barred)
    for character, meaning in () if below else sevenths.items():
        whole = f"{code[:3]}.{code[4:].ljust(3, 'X')}{character}"
        if whole[-2:] not in barred:
            yield Label(whole, f"{name}, {meaning}", parents=(code,))


def _notes(element: Element, kind: str) -> tuple[str, ...]:
    notes = (note for holder in element.iterchildren(kind) for note in holder.iterchildren("note"))
    return tuple(filter(None, map(text_of, notes)))

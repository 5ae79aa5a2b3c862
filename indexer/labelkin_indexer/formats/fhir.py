"""FHIR R4, as a Bundle or bulk NDJSON: DocumentReference and Condition, joined by encounter."""

import base64
import re
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import orjson

from labelkin_indexer import icd
from labelkin_indexer.errors import InputError, LabelkinWarning
from labelkin_indexer.formats.fields import folded
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.json_values import listed_objects, object_lines
from labelkin_indexer.formats.note_dates import sortable
from labelkin_indexer.formats.records import EncounterCode, EncounterNote, Record, Rejected

_SYSTEMS = {
    "http://hl7.org/fhir/sid/icd-10-cm": icd.ICD10,
    "http://hl7.org/fhir/sid/icd-10": icd.ICD10,
    "urn:oid:2.16.840.1.113883.6.90": icd.ICD10,
    "http://hl7.org/fhir/sid/icd-9-cm": icd.ICD9,
    "urn:oid:2.16.840.1.113883.6.103": icd.ICD9,
}
_WITHDRAWN = ("entered-in-error", "refuted")


def recognises(file: InputFile) -> bool:
    head = file.head_text.lstrip()
    keys = set(re.findall(r'(?<!\\)"(resourceType|labels|abstract)"\s*:', head))
    return head.startswith(("{", "[")) and keys == {"resourceType"}


def documents(file: InputFile) -> Iterator[Record]:
    file.holds_encounters = True
    opening = r'\s*\{ *"' if file.suffix == ".ndjson" else r"\s*\{.*\}\s*\n\s*\{"
    has_lines = re.match(opening, file.head_text)
    unreadable = 0
    for found in object_lines(file) if has_lines else listed_objects(file, ["entry"]):
        if isinstance(found, Rejected):
            yield found
            continue
        for resource in _resources(found):
            kind = folded(_text(resource, "resourceType"))
            try:
                if kind == "condition":
                    yield from _codes(resource)
                elif kind == "documentreference":
                    for note in _notes(resource):
                        unreadable += not note.text
                        yield from [note] if note.text else []
            except InputError as error:
                yield file.rejected(error, orjson.dumps(resource).decode())
    if unreadable:
        message = f"left out notes of {file.name} with no text inside, such as PDFs: {unreadable:,}"
        warnings.warn(message, LabelkinWarning, stacklevel=2)


def _resources(value: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A resource itself, or those in a Bundle or in one of its entries."""
    if "resourceType" in value and value["resourceType"] != "Bundle":
        yield value
    for inner in _all(value, "entry" if "resourceType" in value else "resource"):
        yield from _resources(inner) if isinstance(inner, dict) else ()


def _all(value: object, *path: str) -> list[Any]:
    """Whatever lies at this path, through any lists, as FHIRPath has it."""
    found = [value]
    for key in path:
        inner = (each[key] for each in found if isinstance(each, dict) and key in each)
        found = [item for each in inner for item in (each if isinstance(each, list) else [each])]
    return found


def _text(value: object, *path: str) -> str:
    return next((each.strip() for each in _all(value, *path) if isinstance(each, str)), "")


def _referred(resource: object, *path: str) -> str:
    """The id in `Encounter/7`, in a URL of it, with or without a version, or in `urn:uuid:7`."""
    reference = _text(resource, *path, "reference").partition("/_history")[0]
    return re.split(r"[/:|]", reference)[-1] or _text(resource, *path, "identifier", "value")


def _codes(condition: dict[str, Any]) -> Iterator[EncounterCode]:
    if _text(condition, "verificationStatus", "coding", "code") in _WITHDRAWN:
        return
    codings = [each for each in _all(condition, "code", "coding") if _text(each, "code")]
    in_icd = [each for each in codings if _text(each, "system") in _SYSTEMS]
    for coding in in_icd or codings[:1]:
        stated = _text(coding, "system")
        yield EncounterCode(
            _referred(condition, "encounter"),
            _text(coding, "code"),
            _SYSTEMS.get(stated, stated or None),
            _text(coding, "display"),
            group=_referred(condition, "subject") or None,
        )


def _notes(reference: dict[str, Any]) -> Iterator[EncounterNote]:
    """The note, unless it was withdrawn. With no encounter, it is a document of its own."""
    if {_text(reference, "status"), _text(reference, "docStatus")} & set(_WITHDRAWN):
        return
    # Several attachments are forms of one note, and plain text is the best.
    forms = _all(reference, "content", "attachment")
    forms.sort(key=lambda form: not _text(form, "contentType").startswith("text/plain"))
    kind = _text(reference, "type", "text") or _text(reference, "type", "coding", "display")
    when = _text(reference, "date") or _text(reference, "context", "period", "start")
    yield EncounterNote(
        _referred(reference, "context", "encounter") or _text(reference, "id"),
        next(filter(None, map(_attached_text, forms)), ""),
        " ".join(filter(None, (kind, _text(reference, "id")))),
        _in_utc(when),
        _referred(reference, "subject") or None,
    )


def _attached_text(attachment: object) -> str:
    kind = _text(attachment, "contentType").lower() or "text/plain"
    if not kind.startswith(("text/plain", "text/markdown", "text/html", "application/xhtml")):
        return ""
    charset = re.search(r'charset="?([\w-]+)', kind)
    try:
        data = base64.b64decode("".join(_text(attachment, "data").split()), validate=True)
        text = data.decode(charset[1] if charset else "utf-8")
    except (ValueError, LookupError) as error:
        raise InputError(
            f"the note's data is not base64 of text in its charset ({error})"
        ) from None
    if "html" in kind:
        text = _without_markup(text)
    return text.replace("\r\n", "\n").lstrip("\ufeff").strip()


def _without_markup(page: str) -> str:
    from lxml import etree

    root = etree.fromstring(page.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return ""
    etree.strip_elements(root, "head", "script", "style", with_tail=False)
    for block in root.iter("p", "div", "br", "li", "tr", "td", "th", "h1", "h2", "h3", "h4"):
        block.tail = f"\n{block.tail or ''}"
    return etree.tostring(root, method="text", encoding="unicode")


def _in_utc(when: str) -> str:
    try:
        moment = datetime.fromisoformat(when)
        return sortable((moment.astimezone(UTC) if moment.tzinfo else moment).isoformat())
    except (ValueError, OverflowError):
        return ""

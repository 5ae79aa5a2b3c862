"""The records of an XML file, one at a time. No entity is resolved and nothing is fetched."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from labelkin_indexer.errors import InputError, LimitError
from labelkin_indexer.formats import limits
from labelkin_indexer.formats.files import InputFile

if TYPE_CHECKING:
    from lxml import etree

Element: TypeAlias = "etree._Element"

_BLOCK_BYTES = 1 << 16
_SPACES = re.compile(r"[ \t\r\n]+")
_PROLOG = re.compile(r"\s*+(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)", re.DOTALL)


def root_name(file: InputFile) -> str | None:
    """The name of the outermost element, less any prefix; None if the file is not XML."""
    head, at = _markup(file), 0
    while prolog := _PROLOG.match(head, at):
        at = prolog.end()
    root = re.match(r"\s*<(?:[\w.-]+:)?([A-Za-z][\w.-]*)(?:\s|/?>)", head[at:])
    return root[1] if root else None


def records(file: InputFile, *tags: str) -> Iterator[Element]:
    """Each element with one of these tags. It is dropped when the next one is asked for."""
    from lxml import etree

    if "<!ENTITY" in _markup(file):
        raise _declares_entities()
    parser: Any = etree.XMLPullParser(
        events=("end",),
        tag=tags,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    size = parts = 0
    is_first = True
    with syntax_errors(file):
        block = file.stream.read(_BLOCK_BYTES).lstrip(b" \t\r\n")
        while block:
            size, parts = size + len(block), parts + block.count(b"<")
            if size > limits.MAX_RECORD_BYTES or parts > limits.MAX_RECORD_PARTS:
                raise limits.record_too_large()
            parser.feed(block)
            for _, element in parser.read_events():
                if is_first and _has_entities(element):
                    raise _declares_entities()
                is_first, size, parts = False, 0, 0
                file.position = f"line {element.sourceline}"
                yield element
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
            block = file.stream.read(_BLOCK_BYTES)
        parser.close()


def text_of(element: Element | None) -> str:
    """All the text within, in order, without tags, on one line."""
    if element is None:
        return ""
    text = "".join(element.itertext()) if len(element) else element.text or ""  # type: ignore[arg-type]
    return one_line(text)


def one_line(text: str) -> str:
    is_tidy = "\n" not in text and "  " not in text and "\t" not in text and "\r" not in text
    return (text if is_tidy else _SPACES.sub(" ", text)).strip()


@contextmanager
def syntax_errors(file: InputFile) -> Iterator[None]:
    from lxml import etree

    try:
        yield
    except etree.XMLSyntaxError as error:
        file.position = f"line {error.lineno}" if error.lineno else ""
        reason = re.sub(r",? line \d+, column \d+$", "", one_line(error.msg or ""))
        if "Excessive depth" in reason:
            raise limits.nested_too_deeply(limits.MAX_XML_NESTING) from error
        if re.search("XML_PARSE_HUGE|amplification|too long|huge", reason):
            raise LimitError("a text or an entity is over XML's limit of 10 MB") from error
        raise InputError(f"the XML is malformed or cut short ({reason}); fetch it again") from error


def _markup(file: InputFile) -> str:
    """The head, readable enough to find tags in, whatever encoding the XML declares."""
    is_wide = file.head.startswith((b"\xff\xfe", b"\xfe\xff"))
    return file.head.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _has_entities(element: Any) -> bool:
    declarations = element.getroottree().docinfo.internalDTD
    return declarations is not None and bool(declarations.entities())


def _declares_entities() -> InputError:
    return InputError("the XML declares entities, which are never resolved; remove its DOCTYPE")

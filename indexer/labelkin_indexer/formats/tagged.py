"""Records of tagged lines, as MEDLINE text and RIS both have them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from labelkin_indexer.formats import limits
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.xml_records import one_line


@dataclass
class Field:
    """A tag, and its lines as they stood, less their endings. The value starts at `indent`."""

    tag: str
    indent: int
    lines: list[str]

    @property
    def value(self) -> str:
        return one_line(" ".join([self.lines[0][self.indent :], *self.lines[1:]]))


@dataclass
class TaggedRecord:
    format: str
    newline: str = "\n"
    is_last: bool = False
    lacks_newline: bool = False
    fields: list[Field] = field(default_factory=list)

    def has(self, *tags: str) -> bool:
        return any(each.tag in tags for each in self.fields)

    def values(self, tag: str) -> list[str]:
        return [value for each in self.fields if each.tag == tag and (value := each.value)]

    def first(self, *tags: str) -> str:
        """The value of the first of these tags that has one."""
        return next((value for tag in tags for value in self.values(tag)), "")

    def text(self) -> str:
        return "\n".join(line for each in self.fields for line in each.lines).rstrip()


def tagged_records(
    file: InputFile,
    format_name: str,
    tag_line: re.Pattern[str],
    starts_anew: Callable[[str, TaggedRecord], bool],
) -> Iterator[TaggedRecord]:
    """Any line that is not a `tag_line`, even a blank one, carries on the field before it."""
    record, size, parts, line = TaggedRecord(format_name), 0, 0, ""
    for number, line in enumerate(file.lines(), 1):
        content = line.rstrip("\r\n")
        if tagged := tag_line.match(content):
            if record.fields and starts_anew(tagged[1], record):
                yield record
                record, size, parts = TaggedRecord(format_name), 0, 0
            if not record.fields:
                file.position, file.original = f"line {number}", record
                record.newline = "\r\n" if line.endswith("\r\n") else "\n"
            record.fields.append(Field(tagged[1], tagged.end(), [content]))
        elif record.fields:
            record.fields[-1].lines.append(content)
        size, parts = size + len(line), parts + 1
        if size > limits.MAX_RECORD_BYTES or parts > limits.MAX_RECORD_PARTS:
            raise limits.record_too_large()
    if record.fields:
        record.is_last, record.lacks_newline = True, not line.endswith(("\r", "\n"))
        yield record

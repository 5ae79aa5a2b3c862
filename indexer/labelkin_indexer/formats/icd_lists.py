"""ICD codes, one a line: ICD-10-CM's order and codes files, and CMS's ICD-9-CM descriptions."""

import re

from labelkin_indexer import icd
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.vocabulary import Label, Vocabulary

_ORDER_LINE = re.compile(r"\d{5} (?P<code>\w{3,7}) +(?P<billable>[01]) .{60} (?P<name>\S.*)")
_CODE_LINE = re.compile(r"(?P<code>[0-9A-Za-z.]{3,8})[ \t]+(?P<name>\S[^\t]*)")
_UTF8_AS_LATIN1 = re.compile("[\xc2-\xf4][\x80-\xbf]")
_LINES_TO_TELL = 50


def recognises(file: InputFile) -> bool:
    lines = [line.strip() for line in file.head_text.split("\n") if line.strip()][:_LINES_TO_TELL]
    return sum(bool(_systems(line)) for line in lines) > len(lines) / 2


def vocabulary(file: InputFile) -> Vocabulary:
    # E and V codes can have the shape of either system, so it takes the other codes to tell.
    certain = (
        systems for line in file.head_text.split("\n") if len(systems := _systems(line)) == 1
    )
    [system] = next(certain, [file.settings.code_system])
    if system is None:
        raise InputError("these codes could be ICD-9 or ICD-10; say which with --code-system")
    is_from_cms = system == icd.ICD9 and not file.head.startswith(b"\xef\xbb\xbf")
    labels: list[Label] = []
    for number, line in enumerate(file.lines("latin-1" if is_from_cms else "utf-8"), 1):
        file.position = f"line {number}"
        if is_from_cms and not file.settings.encoding and _UTF8_AS_LATIN1.search(line):
            raise InputError("CMS's own file is Latin-1, but this is not; add --encoding utf-8")
        parts = _parts(line)
        if parts and (code := icd.dotted(parts["code"], system)):
            labels.append(Label(code, parts["name"], assignable=parts.get("billable") != "0"))
        elif line.strip() and (labels or _systems(line)):  # A title may stand above the codes.
            raise InputError(f"expected an {system} code and its name, not {line.strip()[:40]!r}")
    return Vocabulary(labels, system=system)


def _parts(line: str) -> dict[str, str] | None:
    line = line.strip().replace("\xa0", " ")
    pattern = _ORDER_LINE if re.match(r"\d{5} [A-Z]\w{2,6} +[01] ", line) else _CODE_LINE
    return found.groupdict() if (found := pattern.fullmatch(line)) else None


def _systems(line: str) -> list[str]:
    """The systems that the line's code could be of."""
    parts = _parts(line)
    if parts is None or not re.search(r"\d", parts["code"][:3]):
        return []
    if "billable" in parts:
        return [icd.ICD10]
    if "\t" in line.strip():  # A table, whose header says more.
        return []
    return [system for system in icd.SYSTEMS if icd.dotted(parts["code"], system)]

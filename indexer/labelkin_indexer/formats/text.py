"""A .txt file is one document. Its labels may stand beside it, in Annif's .tsv or .key file."""

from collections.abc import Iterator
from pathlib import Path

from labelkin_indexer.document import MAX_TEXT_CHARACTERS, Document
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.annif_vocabulary import subject_on
from labelkin_indexer.formats.files import InputFile, opened
from labelkin_indexer.formats.records import Record


def recognises(file: InputFile) -> bool:
    return file.suffix == ".txt" and (file.folder is not None or bool(file.head_text.strip()))


def documents(file: InputFile) -> Iterator[Record]:
    try:
        names = dict(_labels(file))
        yield Document(
            id=name_as_id(file),
            text=_text(file),
            labels=tuple(names),
            label_names={label: name for label, name in names.items() if name},
        )
    except InputError as error:
        yield file.rejected(error)


def name_as_id(file: InputFile) -> str:
    """The file's path within the folder that was named, less its ending."""
    if file.path is None:
        return ""
    relative = _bare(file.path).relative_to(file.folder or file.path.parent)
    return relative.as_posix().encode(errors="replace").decode()


def _bare(path: Path) -> Path:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


def _text(file: InputFile) -> str:
    lines, size = [], 0
    for line in file.lines():
        lines.append(line)
        if (size := size + len(line)) > 2 * MAX_TEXT_CHARACTERS:
            break  # Enough for the document to refuse it.
    text = "".join(lines)
    if "\0" in text:
        raise InputError("this is not plain text; if it is UTF-16, say so with --encoding")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip()


def _labels(file: InputFile) -> Iterator[tuple[str, str]]:
    beside = (Path(f"{_bare(file.path)}{end}") for end in (".tsv", ".key") if file.path)
    if path := next(filter(Path.is_file, beside), None):
        with opened(path, file.settings) as subjects:
            for line in filter(None, map(str.strip, subjects.lines())):
                label, _, name = line.partition("\t")
                yield subject_on(line) or (label.strip("<> "), name.partition("\t")[0].strip())

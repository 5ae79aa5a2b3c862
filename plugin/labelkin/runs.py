"""Runs: what another system suggested, as JSON Lines or as NLM's Medical Text Indexer prints it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from labelkin.gold_set import TrueLabels, listed
from labelkin_indexer.document import Document
from labelkin_indexer.durable import replacing
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.fields import USUAL_NAMES, column_among, identifier, split_labels
from labelkin_indexer.formats.files import InputFile, opened
from labelkin_indexer.formats.json_values import object_lines
from labelkin_indexer.formats.records import Rejected
from labelkin_indexer.formats.settings import ReadSettings
from labelkin_indexer.vocabulary import Vocabulary
from labelkin_ranker.evaluation.breakdowns import name_of
from labelkin_ranker.evaluation.metrics import Outcome
from labelkin_ranker.suggestions import Suggestion

Answer = tuple[str, list[Suggestion]]

# The other types are subheadings, and supplementary concepts with the headings that they map to.
_MTI_HEADINGS = ("MH", "ET", "CT")
_MTI_TYPE = re.compile(r"([A-Z]{2})(?:\d|\+|-[A-Z])?")
_MTI_REPLACEMENT = re.compile(r'Entry Term Replacement for "+([^"]+)"', re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_FORMS = 'JSON Lines such as {"id": "1", "labels": […]}, or MTI\'s PMID|term|CUI|score|type|…'


@dataclass(frozen=True)
class Run:
    """Each document's labels, best first. A score is NaN where the run gives none."""

    name: str
    answers: Mapping[str, Sequence[Suggestion]]

    def outcome(self, document_id: str, true: Iterable[str]) -> Outcome:
        return Outcome.of(true, self.answers.get(document_id, ()))

    def check_covers(self, ids: Sequence[str]) -> None:
        if self.answers.keys().isdisjoint(ids):
            raise InputError(
                f"the run has none of the labelled documents: its ids are like "
                f"{next(iter(self.answers))!r}, theirs like {next(iter(ids), '')!r}; "
                "give the documents that the run was made from"
            )

    def caveats(self, ids: Sequence[str], vocabulary: Vocabulary) -> list[str]:
        """What a reader must know of the run's figures on the documents with these ids."""
        labels = {each.id for own in ids for each in self.answers.get(own, ())}
        findings = {
            "documents that the run lacks, whose labels count as missed by it": [
                own for own in ids if own not in self.answers
            ],
            "documents of the run that are not scored": sorted(self.answers.keys() - set(ids)),
            "labels of the run that the vocabulary lacks": sorted(labels - vocabulary.keys()),
        }
        return [f"{text}: {listed(names)}" for text, names in findings.items() if names]


def read_run(path: Path, true_labels: TrueLabels, encoding: str | None = None) -> Run:
    """`true_labels` turns labels as the run writes them into the ids that they are scored by."""
    label_id = cache(lambda written: next(iter(true_labels(Document(labels=(written,)))), written))
    answers: dict[str, list[Suggestion]] = {}
    with opened(path, ReadSettings(encoding=encoding)) as file:
        is_json = file.head_text.lstrip().startswith(("{", "["))
        for document_id, labels in _json_answers(file) if is_json else _mti_answers(file):
            if document_id in answers:
                raise InputError(f"the id {document_id!r} came before; give a document one line")
            answers[document_id] = _distinct(replace(e, id=label_id(e.id)) for e in labels)
        if not answers:
            raise InputError(f"the run is empty; it must be {_FORMS}")
    return Run(Path(path.name.removesuffix(".gz")).stem, answers)


def write_run(path: Path, labels: Mapping[str, Sequence[str]], vocabulary: Vocabulary) -> None:
    """Each document's label ids, best first, as JSON Lines that `read_run` reads."""
    with replacing(path) as file:
        for document_id, ids in labels.items():
            named = [{"id": each, "name": name_of(each, vocabulary)} for each in ids]
            file.write(orjson.dumps({"id": document_id, "labels": named}) + b"\n")


def _distinct(labels: Iterable[Suggestion]) -> list[Suggestion]:
    """A label that comes twice, say by two of its names, keeps its better place."""
    first: dict[str, Suggestion] = {}
    for label in labels:
        first.setdefault(label.id, label)
    return list(first.values())


def _json_answers(file: InputFile) -> Iterator[Answer]:
    for record in object_lines(file):
        if isinstance(record, Rejected):
            raise record.kind(f"{record.reason}; a run is {_FORMS}")
        document_id = identifier(_field(record, *USUAL_NAMES["id"]))
        # Annif calls them results, and keeps a document's own labels beside them.
        written = _field(record, "results", "suggestions", "labels")
        if not document_id or not isinstance(written, list | str):
            raise InputError(f"a record needs an id and a list of labels; a run is {_FORMS}")
        labels = list(map(_label, split_labels(written) if isinstance(written, str) else written))
        unscored = sum(math.isnan(label.score) for label in labels)
        if 0 < unscored < len(labels):
            raise InputError("only some labels have a score; give one to all of them or to none")
        yield document_id, labels if unscored else sorted(labels, key=lambda label: -label.score)


def _field(record: Mapping[str, Any], *names: str) -> Any:
    return record.get(column_among(record, names) or "")


def _label(item: object) -> Suggestion:
    record = item if isinstance(item, dict) else {"id": item}
    written = _field(record, "id") or _field(record, "uri") or _field(record, "name", "label")
    score, selected = _field(record, "score"), _field(record, "selected")
    if type(written) not in (str, int) or not str(written).strip():
        raise InputError("a label must be an id or a name, or an object with 'id', 'uri' or 'name'")
    if score is not None and not _NUMBER.fullmatch(str(score).strip()):
        raise InputError(f"a score must be a number, not {score!r:.40}")
    if selected not in (None, True, False):
        raise InputError(f"'selected' must be true or false, not {selected!r:.40}")
    return Suggestion(
        id=str(written).strip(),
        name="",
        score=math.nan if score is None else float(score),
        selected=selected is None or bool(selected),
    )


def _mti_answers(file: InputFile) -> Iterable[Answer]:
    """MTI lists its check tags last, with a nominal score, though they are its surest labels.

    So they go first here, and its scores, which then no longer give the order, are dropped.
    """
    headings: dict[str, list[tuple[bool, str]]] = defaultdict(list)
    for number, line in enumerate(file.lines(), 1):
        file.position = f"line {number}"
        if not line.strip("-| \t\r\n"):
            continue
        document_id, term, _, _, kind, notes, *_ = *map(str.strip, line.split("|")), *[""] * 5
        found = _MTI_TYPE.fullmatch(kind.upper())
        if not (document_id and term and found):
            if not headings and kind.casefold() == "type":
                continue  # A header row.
            raise InputError(f"this is no line of a run, which is {_FORMS}")
        own = headings[identifier(document_id)]
        if found[1] in _MTI_HEADINGS:
            replacement = _MTI_REPLACEMENT.search(notes) if found[1] == "ET" else None
            own.append((found[1] == "CT", replacement[1] if replacement else term.lstrip("* ")))
    file.position = ""
    return [
        (document_id, [_label(name) for _, name in sorted(own, key=lambda pair: not pair[0])])
        for document_id, own in headings.items()
    ]

"""Suggestions as JSON."""

from collections.abc import Iterable, Iterator

import orjson

from labelkin.writing import Answer
from labelkin.writing.control_codes import escaped
from labelkin_indexer.vocabulary import Vocabulary


def json_lines(answers: Iterable[Answer], vocabulary: Vocabulary) -> Iterator[str]:
    for answer in answers:
        yield json_text(answer.suggestions.to_json()) + "\n"


def bioasq_submission(answers: Iterable[Answer], vocabulary: Vocabulary) -> Iterator[str]:
    """What BioASQ's task A takes: each PMID with its descriptors' ids."""
    opening = before = '{"documents": [\n'
    for document, _, suggestions in answers:
        is_number = document.id.isascii() and document.id.isdigit() and document.id[0] != "0"
        pmid = int(document.id) if is_number and len(document.id) < 16 else document.id
        yield before + json_text({"pmid": pmid, "labels": [each.id for each in suggestions.labels]})
        before = ",\n"
    yield f"{opening if before is opening else chr(10)}]}}\n"


def json_text(value: object) -> str:
    return escaped(orjson.dumps(value).decode())

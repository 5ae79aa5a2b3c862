"""Bulk writes in which every item's fate is known."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores.cluster.connection import (
    PASSING_STATUSES,
    Connection,
    Json,
    PassingError,
    cause_of,
    path_of,
)

K = TypeVar("K")

_CHUNK_ITEMS = 1000
_CHUNK_BYTES = 5_000_000
_IDS_IN_A_MESSAGE = 20


class Action(NamedTuple):
    """A document's id, and the lines of a bulk request that write it."""

    id: str
    lines: bytes


def send(
    connection: Connection,
    path: str,
    actions: Mapping[K, bytes],
    outcomes: dict[K, Json],
    *,
    patient: bool = True,
) -> None:
    """Put each action's final outcome in `outcomes`, repeating those that were turned away.

    After a ClusterError, an action with no outcome may or may not have been carried out.
    """

    def send_the_rest() -> None:
        keys = [key for key in actions if key not in outcomes]
        answer = connection.attempt("POST", path, b"".join(actions[key] for key in keys))
        turned_away = None
        for key, item in zip(keys, answer["items"], strict=True):
            (outcome,) = item.values()
            if outcome["status"] in PASSING_STATUSES:
                turned_away = outcome
            else:
                outcomes[key] = outcome
        if turned_away:
            raise PassingError(
                f"the search server at {connection.url} kept turning writes away "
                f"({cause_of(turned_away)[1]}); try again when it is healthy"
            )

    if actions:
        connection.retrying(send_the_rest, patient=patient)


def load(connection: Connection, index: str, actions: Iterable[Action], *, verb: str) -> None:
    """Carry out every action and make it searchable, or raise an error that names the rest."""
    failed: list[str] = []
    cause, is_given_up, patient = "", False, False
    for chunk in _chunks(actions):
        outcomes: dict[str, Json] = {}
        patient = patient or len(chunk) > 1  # A reviewer's one document is no load.
        if not is_given_up:
            try:
                send(connection, path_of(index, "_bulk"), chunk, outcomes, patient=patient)
            except ClusterError as error:
                cause, is_given_up = str(error), True
        for document_id in chunk:
            outcome = outcomes.get(document_id)
            if outcome is None or "error" in outcome:
                failed.append(document_id)
                cause = cause or f"the search server refused them ({cause_of(outcome)[1]})"
    try:
        connection.request("POST", path_of(index, "_refresh"), patient=patient and not failed)
    except ClusterError:
        if not failed:
            raise
    if failed:
        raise unfinished(failed, verb, cause)


def unfinished(ids: Sequence[str], verb: str, cause: str) -> ClusterError:
    """An error that names these documents: in its line if they are few, or else in a file."""
    named = ", ".join(ids[:_IDS_IN_A_MESSAGE])
    if len(ids) > _IDS_IN_A_MESSAGE:
        named += ", …"
        with (
            suppress(OSError),
            tempfile.NamedTemporaryFile(
                prefix="labelkin-ids-", suffix=".txt", delete=False
            ) as file,
        ):
            file.writelines(f"{each}\n".encode() for each in ids)
            file.flush()
            named += f" all listed in {file.name}"
    count = "1 document was" if len(ids) == 1 else f"{len(ids):,} documents were"
    return ClusterError(f"{count} not confirmed as {verb} ({named}): {cause}")


def _chunks(actions: Iterable[Action]) -> Iterator[dict[str, bytes]]:
    # Only an id's last action is kept, since a repeated earlier one would overtake it.
    chunk: dict[str, bytes] = {}
    size = 0
    for document_id, lines in actions:
        if chunk and (len(chunk) >= _CHUNK_ITEMS or size + len(lines) > _CHUNK_BYTES):
            yield chunk
            chunk, size = {}, 0
        chunk[document_id] = lines
        size += len(lines)
    if chunk:
        yield chunk

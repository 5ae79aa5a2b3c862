"""Bulk writes in which every item's fate is known."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from labelkin_indexer.errors import ClusterError
from labelkin_indexer.stores.cluster.connection import (
    PASSING_STATUSES,
    Connection,
    Json,
    PassingError,
    cause_of,
    long_work,
    path_of,
)
from labelkin_indexer.stores.unfinished import UnfinishedError

K = TypeVar("K")

_CHUNK_ITEMS = 1000
_CHUNK_BYTES = 5_000_000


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


def load(
    connection: Connection,
    index: str,
    actions: Iterable[Action],
    *,
    verb: str,
    check: Callable[[], None] = lambda: None,
) -> None:
    """Carry out every action and make it searchable, or raise an error that names the rest."""
    unsettled: dict[str, None] = {}
    refusal, patient = "", False

    def noted() -> Iterator[Action]:
        for action in actions:
            unsettled[action.id] = None
            yield action

    coming = noted()
    chunks = _chunks(coming)
    try:
        check()
        while True:
            with long_work():  # Whoever makes the actions may be reading from the cluster.
                chunk = next(chunks, None)
            if chunk is None:
                break
            patient = patient or len(chunk) > 1  # A reviewer's one document is no load.
            outcomes: dict[str, Json] = {}
            try:
                send(connection, path_of(index, "_bulk"), chunk, outcomes, patient=patient)
            finally:
                for document_id in chunk:
                    outcome = outcomes.get(document_id)
                    if outcome and "error" not in outcome:
                        unsettled.pop(document_id, None)
                        continue
                    unsettled[document_id] = None
                    if outcome:
                        refusal = f"the search server refused them ({cause_of(outcome)[1]})"
    except ClusterError as error:
        with suppress(ClusterError):
            deque(coming, maxlen=0)
        if patient:
            with suppress(ClusterError):
                connection.attempt("POST", path_of(index, "_refresh"))
        raise UnfinishedError(unsettled, verb, str(error)) from error
    try:
        connection.request("POST", path_of(index, "_refresh"), patient=patient)
    except ClusterError as error:
        cause = f"the documents that were {verb} may not be searchable yet, since {error}"
        raise UnfinishedError(unsettled, verb, refusal or cause) from error
    if unsettled:
        raise UnfinishedError(unsettled, verb, refusal)


def _chunks(actions: Iterable[Action]) -> Iterator[dict[str, bytes]]:
    # Only an id's last action is kept, since a repeated earlier one would overtake it.
    chunk: dict[str, bytes] = {}
    size = 0
    for document_id, lines in actions:
        chunk[document_id] = lines
        size += len(lines)
        if len(chunk) >= _CHUNK_ITEMS or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = {}, 0
    if chunk:
        yield chunk

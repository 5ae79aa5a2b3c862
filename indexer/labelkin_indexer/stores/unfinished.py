"""The error of a write to a cluster that ended part of the way through."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from labelkin_indexer.errors import ClusterError

_IDS_IN_A_MESSAGE = 20


class UnfinishedError(ClusterError):
    """Names the documents: in its line if they are few, or else in a file.

    A caller that knows of documents which it never got to hand over adds them to `ids`.
    """

    def __init__(self, ids: Iterable[str], verb: str, cause: str) -> None:
        self.ids = list(ids)
        self._verb = verb
        self._cause = cause
        super().__init__(self.ids, verb, cause)

    def __str__(self) -> str:
        return self._message if self.ids else self._cause

    @cached_property
    def _message(self) -> str:
        named = ", ".join(self.ids[:_IDS_IN_A_MESSAGE])
        if len(self.ids) > _IDS_IN_A_MESSAGE:
            named += ", …"
            with suppress(OSError):
                named += f" all listed in {self._listing()}"
        count = "1 document was" if len(self.ids) == 1 else f"{len(self.ids):,} documents were"
        return f"{count} not confirmed as {self._verb} ({named}): {self._cause}"

    def _listing(self) -> str:
        with tempfile.NamedTemporaryFile(
            prefix="labelkin-ids-", suffix=".txt", delete=False
        ) as file:
            file.writelines(f"{each}\n".encode() for each in self.ids)
        return file.name

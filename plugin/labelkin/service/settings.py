"""What `labelkin serve` was told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address

from labelkin_indexer.errors import InputError

TOKEN_VARIABLE = "LABELKIN_TOKEN"
TOKEN_HEADER = "X-Labelkin-Token"


@dataclass(frozen=True, kw_only=True)
class ServiceSettings:
    """With no `names`, every collection in `home` is served, also those that are made later."""

    names: Sequence[str] = ()
    home: str | None = None
    host: str = "127.0.0.1"
    port: int = 8470
    token: str | None = field(default=None, repr=False)
    feedback: bool | None = None
    search_indices: Sequence[str] = ()
    search_url: str | None = None
    title_field: str | None = None
    text_field: str | None = None
    filter_field: str | None = None
    access_log: bool = False

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise InputError(
                f"other machines can reach {self.host!r}, so the service needs a token; "
                f"set {TOKEN_VARIABLE} to a long random secret"
            )
        if self.token is not None and not (self.token.isascii() and self.token.isprintable()):
            raise InputError(f"{TOKEN_VARIABLE} must fit in a header; use printable ASCII only")

    @property
    def takes_feedback(self) -> bool:
        return is_loopback(self.host) if self.feedback is None else self.feedback

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}/"


def is_loopback(host: str) -> bool:
    """Judged by the name alone: what DNS says of a name is up to whoever owns it."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"

"""What labelkin refuses to read. Each limit lies far above real use."""

from labelkin_indexer.errors import LimitError

MEGABYTE = 1 << 20

MAX_RECORD_BYTES = 32 * MEGABYTE  # PubMed's largest citations, with 15,000 authors, take 6 MB.
MAX_RECORD_PARTS = 1_000_000  # Tags, lines or values, each of which takes memory.
MAX_NESTING = 100
MAX_XML_NESTING = 256  # libxml2 enforces this one.
MAX_EXPANSION = 250  # PubMed's files expand 10 times, and FHIR exports 30.
FREE_EXPANSION_BYTES = 32 * MEGABYTE  # A small file may expand as much as it likes.


def record_too_large() -> LimitError:
    return LimitError(
        f"a record is over the limit of {MAX_RECORD_BYTES // MEGABYTE} MB "
        f"or {MAX_RECORD_PARTS:,} parts; "
        "split it, or look for a quote or a tag that is not closed"
    )


def nested_too_deeply(limit: int = MAX_NESTING) -> LimitError:
    return LimitError(f"a record is nested over the limit of {limit} levels")


def expands_too_much() -> LimitError:
    return LimitError(
        f"it expands over the limit of {MAX_EXPANSION} times its size; "
        "if you trust it, decompress it first"
    )

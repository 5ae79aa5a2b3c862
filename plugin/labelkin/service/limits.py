"""The most that one request may hold. Each limit is well above real use."""

from collections.abc import Sized

from labelkin_indexer.document import Document
from labelkin_indexer.errors import LimitError

BODY_BYTES = 32 * 2**20
TEXT_CHARACTERS = 2_000_000  # Three times a record of 100,000 words.
BATCH_DOCUMENTS = 1_000
LABELS = 1_000
TYPED_CHARACTERS = 500

# One of NLM's baseline files holds 30,000 citations.
UPLOAD_BYTES = 256 * 2**20
UPLOAD_DOCUMENTS = 50_000
UPLOAD_CHARACTERS = 100_000_000


def check_text(document: Document) -> Document:
    length = len(document.title) + len(document.text)
    if length > TEXT_CHARACTERS:
        raise LimitError(
            f"a text of {length:,} characters is over the limit of {TEXT_CHARACTERS:,}; "
            "shorten it, or use `labelkin suggest`"
        )
    return document


def check_batch(documents: Sized) -> None:
    if len(documents) > BATCH_DOCUMENTS:
        raise LimitError(
            f"{len(documents):,} documents are over the limit of {BATCH_DOCUMENTS:,} a request; "
            "send them in several"
        )

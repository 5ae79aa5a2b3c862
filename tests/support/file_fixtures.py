import gzip

import pytest

from labelkin import read_documents, read_vocabulary


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file of that name, gzipped if the name says so."""

    def saved(content, name="input"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return saved


@pytest.fixture
def documents_in(saved):
    """The documents in some content. The file's name gives no hint, unless one is given."""
    return lambda content, name="input", **options: list(
        read_documents(saved(content, name), **options)
    )


@pytest.fixture
def vocabulary_in(saved):
    def vocabulary_in(*contents, **options):
        paths = (saved(content, f"vocabulary{at}") for at, content in enumerate(contents))
        return read_vocabulary(*paths, **options)

    return vocabulary_in

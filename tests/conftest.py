import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from labelkin import Collection, Vocabulary
from labelkin.cli import main
from tests.support import corpus

# As training does, but some tests import LightGBM first, and parallel workers share the cores.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

pytest_plugins = [
    f"tests.support.{path.stem}" for path in Path(__file__).parent.glob("support/*_fixtures.py")
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty LABELKIN_HOME, and none of the developer's own settings."""
    for name in list(os.environ):
        if name.startswith("LABELKIN_") and not name.startswith("LABELKIN_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LABELKIN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def trained_home(tmp_path_factory):
    """A home that holds the trained collection `toy`. Tests that write use `toy` instead."""
    home = tmp_path_factory.mktemp("trained")
    with Collection.create("toy", home=home) as collection:
        collection.index(corpus.documents(150), vocabulary=Vocabulary(corpus.LABELS))
        collection.train()
    return home


@pytest.fixture
def toy(trained_home, home):
    """A private copy of the trained collection, in LABELKIN_HOME."""
    shutil.copytree(trained_home / "toy", home / "toy")
    with Collection.open("toy") as collection:
        yield collection


@pytest.fixture
def run():
    """Runs a command in this process. Unless told otherwise, it must succeed."""

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def real_data():
    """A folder of real corpora that cannot be redistributed. Tests that need it skip without."""
    beside_checkout = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("LABELKIN_TEST_DATA", beside_checkout))
    if not folder.is_dir():
        pytest.skip("no real corpora: set LABELKIN_TEST_DATA")
    return folder

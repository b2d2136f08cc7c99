import contextlib
import shutil

import pytest

from mdcourse.cli import main
from mdcourse.sandbox import client
from tests.mdcourse.seeding import seed_secrets


@pytest.fixture(autouse=True)
def _seeded(monkeypatch, request):
    seed_secrets(monkeypatch, request.node.nodeid)


@pytest.fixture(scope="session")
def sandbox():
    with client.Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def warm(sandbox, monkeypatch):
    """Commands share one sandbox, which saves each of them two seconds."""
    if not shutil.which("bwrap"):
        pytest.skip("grading needs bubblewrap, which is not on the PATH")
    monkeypatch.setattr(client, "Sandbox", lambda *_: contextlib.nullcontext(sandbox))


@pytest.fixture(scope="session")
def _ready(tmp_path_factory):
    return tmp_path_factory.mktemp("ready") / "class"


@pytest.fixture
def ready(_ready, warm, tmp_path, monkeypatch):
    """tmp_path/class has no students, but has released two lessons, which saves each test some seconds."""
    if not _ready.exists():
        seed_secrets(monkeypatch, "ready")  # whichever test comes first
        for words in (["new", "05_em"], ["new", "06_sem"], ["build"]):
            assert main([*words, "--class", str(_ready)]) == 0
    return shutil.copytree(_ready, tmp_path / "class")

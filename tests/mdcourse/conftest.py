import contextlib
import shutil

import pytest

from mdcourse.sandbox import client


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

"""hub/jupyterhub_config.py on a real JupyterHub, with two students under user ids of their own."""

import contextlib
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from mdcourse.classroom.folder import ClassFolder
from tests.mdcourse.browser import (
    THREADS,
    browse,
    comes_up,
    free_port,
    notebook,
    run_over_first_answer,
    wait_for_kernel,
)
from tests.mdcourse.commands import run
from tests.mdcourse.lessons import ROOT

pytestmark = [pytest.mark.install, pytest.mark.skipif(os.geteuid() != 0, reason="a hub runs as root")]
USERS = {"sample1": 61001, "sample2": 61002}

# The login and the account database are the test's own, so that no account is made on this machine.
OVERLAY = """
import pwd
exec(open({config!r}).read())
real = pwd.getpwnam
accounts = {{}}
for name, uid in {users}.items():
    accounts[name] = pwd.struct_passwd((name, "x", uid, uid, "", f"{top}/{{name}}", "/bin/sh"))
pwd.getpwnam = lambda name: accounts.get(name) or real(name)
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.Authenticator.allowed_users = set(accounts)
c.JupyterHub.bind_url = {address!r}
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
"""


@pytest.fixture
def top():
    """A folder that other users can enter, with the course installed as the manual says."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        run("/usr/bin/python3", "-m", "venv", "--without-pip", top / "course")
        pip = [sys.executable, "-m", "pip", "--python", top / "course/bin/python", "install", "-q"]
        run(*pip, "-c", ROOT / "binder/requirements.txt", ROOT, "jupyterhub")
        next(top.glob("course/lib/*/site-packages/mdcourse/solutions")).chmod(0o700)
        for user, uid in USERS.items():
            (top / user).mkdir(mode=0o700)
            os.chown(top / user, uid, uid)
        yield top


@contextlib.contextmanager
def hub(top, password):
    assert shutil.which("configurable-http-proxy"), "run: npm install -g configurable-http-proxy"
    address, state = f"http://127.0.0.1:{free_port()}", top / "state"
    state.mkdir(mode=0o700, exist_ok=True)
    settings = {
        "config": str(ROOT / "hub/jupyterhub_config.py"),
        "hub_port": free_port(),
        "proxy_port": free_port(),
    }
    (state / "config.py").write_text(
        OVERLAY.format(top=top, users=USERS, password=password, address=address, **settings)
    )
    with subprocess.Popen([top / "course/bin/jupyterhub", "-f", "config.py"], cwd=state) as process:
        try:
            assert comes_up(process, f"{address}/hub/login")
            yield address
        finally:
            process.terminate()


def as_student(address, password, user, code):
    """Log in, run `code` over the first answer, and save."""
    with browse(address, "", "/hub/login") as page:
        page.fill("#username_input", user)
        page.fill("#password_input", password)
        page.click("#login_submit")
        expect(notebook(page).get_by_role("heading", name="Start here")).to_be_visible()
        wait_for_kernel(page)
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        result = run_over_first_answer(page, code)
        with page.expect_response(
            lambda response: response.request.method == "PUT" and "contents" in response.url
        ):
            page.keyboard.press("ControlOrMeta+s")
        return result


def test_each_student_gets_and_keeps_a_private_copy(top):
    password = secrets.token_hex()
    with ClassFolder(top / "class").opened():
        solutions = next(top.glob("course/lib/*/site-packages/mdcourse/solutions"))
    paths = [
        top / "sample2/my-course",
        top / "sample1/my-course",
        top / "class/gradebook.db",
        solutions / "05_em",
    ]
    probe = f"import os; print([os.access(path, os.R_OK) for path in {list(map(str, paths))}])"
    with hub(top, password) as address:
        assert as_student(address, password, "sample1", "print('my work')")[1] == "my work"
        before, output = as_student(address, password, "sample2", probe)
        assert "YOUR CODE HERE" in before and output == "[True, False, False, False]"
    with hub(top, password) as address:
        assert as_student(address, password, "sample1", THREADS) == ("print('my work')", "1")

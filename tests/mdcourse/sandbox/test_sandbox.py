"""What students' code can reach, tried on canary files, processes and a loopback server of the test's own."""

import os
import shutil
import site
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mdcourse.classroom.sample import answered
from mdcourse.errors import CourseError
from mdcourse.paths import bundled
from mdcourse.sandbox.client import Died, Sandbox
from tests.mdcourse.classroom.classes import FULL, LESSON, grade, hand_in, mdcourse, needs_sandbox

SETUP = "import ctypes, fcntl, gc, os, resource, signal, socket, sys\nimport numpy as np"
LIBC = "assert ctypes.CDLL(None).{} == 0"


def run_in(runner, source):
    """The first error, if there is one."""
    return next((error for _, error, *_ in runner.ask(("cell", source), 60) if error), "")


def errors(cells, sandbox):
    with sandbox.runner(SETUP) as runner:
        return {name: run_in(runner, source) for name, source in cells.items()}


def work_outside(cells, cwd):
    """So that a failure in the sandbox is the sandbox's doing."""
    subprocess.run([sys.executable, "-c", "\n".join([SETUP, *cells.values()])], cwd=cwd, check=True)


@needs_sandbox
def test_files_environment_and_network_are_out_of_reach(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY", "secret")
    (tmp_path / "gradebook.db").write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server, Sandbox() as sandbox:
        reaches = {
            "read": f"open({str(tmp_path / 'gradebook.db')!r}).read()",
            "write": f"open({str(tmp_path / 'written')!r}, 'w').close()",
            "solutions": f"open({str(bundled('solutions') / LESSON / f'{LESSON}.ipynb')!r}).read()",
            "bank": "__import__('mdcourse.bank.families.claims')",
            "network": f"socket.create_connection({server.getsockname()!r}, 5).close()",
            "environment": "os.environ['CANARY']",
        }
        work_outside(reaches, tmp_path)
        (tmp_path / "written").unlink()
        refused = errors(reaches | {"root": "open('/x', 'w')", "devices": "open('/dev/shm/x', 'w')"}, sandbox)
    assert all(refused.values()) and not (tmp_path / "written").exists()


@needs_sandbox
def test_scratch_space_works_but_is_limited_and_no_lesson_is_anywhere_inside(sandbox):
    outcome = errors(
        {
            "scratch": "open('notes.txt', 'w').write('x')",
            "lessons": "assert not [n for _, _, names in os.walk('/') for n in names if n == '05_em.ipynb']",
            "process": "os.fork() or os._exit(0)",
            "thread": "import _thread; _thread.start_new_thread(print, ())",
            "memory": "bytearray(4 * 2**30)",
        },
        sandbox,
    )
    assert [name for name, error in outcome.items() if error] == ["process", "thread", "memory"]
    for size, count in [(2**25, 4), (1, 2000)]:
        fill = (
            f"for i in range({count}): open(str(i), 'wb').write(bytes({size}))\nimport time; time.sleep(30)"
        )
        with pytest.raises(Died):
            errors({"disk": fill}, sandbox)


@needs_sandbox
def test_the_warm_process_cannot_be_seen_signalled_or_slowed(sandbox, tmp_path):
    # Outside, each is aimed at the test's own child. Inside, at the warm process and at the runner itself.
    reaches = {
        "signal": "os.kill(target, 0)",
        "signal a thread": LIBC.format("tgkill(target, target, 0)"),
        "signal by a file": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, target)",
        "a handle": "os.pidfd_open(target)",
        "memory": LIBC.format("process_vm_readv(target, 0, 0, 0, 0, 0)"),
        "look": "os.listdir(f'/proc/{target}')",
        "limits": "resource.prlimit(target, resource.RLIMIT_CORE, (0, 0))",
        "priority": "os.setpriority(os.PRIO_PROCESS, target, 19)",
        "cores": "os.sched_setaffinity(target, os.sched_getaffinity(0))",
        "lock": "fcntl.flock(open(np.__file__), fcntl.LOCK_SH)",
    }
    work_outside({"": "target = os.getpid()"} | reaches, tmp_path)
    for target in ("2", "os.getpid()"):
        outcome = errors({"": f"target = {target}"} | reaches, sandbox)
        assert [name for name, error in outcome.items() if not error] == [""]
    descriptors = (
        "assert sum(os.path.stat.S_ISSOCK(os.fstat(n).st_mode) for n in range(256) if is_open(n)) == 1"
    )
    is_open = "def is_open(n):\n    return ctypes.CDLL(None).fcntl(n, fcntl.F_GETFD) >= 0\n"
    assert errors({"only its own channel": is_open + descriptors}, sandbox) == {"only its own channel": ""}


LEAVE = """
secret = 'left ' + 'behind'
np.secret = os.environ['SECRET'] = secret
os.makedirs('a/b'); open('a/b/secret', 'w').write(secret)
"""
FIND = """
assert 'secret' not in globals() and not hasattr(np, 'secret') and 'SECRET' not in os.environ
assert not os.listdir() and os.stat('.').st_mtime == 0
gc.unfreeze()
texts = [item for owner in gc.get_objects() for item in gc.get_referents(owner) if type(item) is str]
assert not any("'left ' + " + "'be" + "hind'" in text and 'gc.unfreeze' not in text for text in texts)
"""


@needs_sandbox
@pytest.mark.parametrize("mess", ["", "os.mkdir('locked', 0o300); open('locked/x', 'w').close()"])
def test_a_student_finds_nothing_of_one_before_or_beside_them(sandbox, mess):
    with sandbox.runner(SETUP) as first:
        assert not run_in(first, LEAVE + mess)
        assert all(run_in(first, line) for line in FIND.strip().split("\n", 2))
        assert errors({"beside": FIND}, sandbox) == {"beside": ""}
    assert errors({"after": FIND}, sandbox) == {"after": ""}


@needs_sandbox
def test_a_private_folder_inside_pythons_own_is_hidden(sandbox):
    folder = Path(pytest.__file__).parent
    cells = {"look": f"assert os.listdir({str(folder)!r})"}
    with Sandbox(private=(folder,)) as hiding:
        assert not errors(cells, sandbox)["look"] and errors(cells, hiding)["look"]


@needs_sandbox
def test_a_hung_runner_leaves_no_process():
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(Died), Sandbox() as sandbox, sandbox.runner(SETUP) as runner:
        started = set(psutil.Process().children(recursive=True)) - before
        runner.ask(("cell", "os.setsid()\nwhile True: pass"), 0.5)
    _, alive = psutil.wait_procs(started, timeout=20)
    assert started and [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


@needs_sandbox
def test_a_sandbox_that_is_warm_starts_no_further_process(sandbox):
    errors({}, sandbox)
    before = set(psutil.Process().children())
    sandbox.warm_up()
    assert set(psutil.Process().children()) == before


@needs_sandbox
def test_an_interruption_is_not_taken_for_the_students_crash():
    with pytest.raises(CourseError, match="stopped"), Sandbox() as sandbox, sandbox.runner(SETUP) as runner:
        sandbox.__exit__()
        with pytest.raises(Died):
            runner.ask(("cell", "1"), 60)


@needs_sandbox
def test_libraries_may_be_installed_under_tmp(tmp_path, monkeypatch):
    (tmp_path / "library.py").write_text("")
    monkeypatch.setattr(
        site, "getsitepackages", lambda *_, real=site.getsitepackages: [*real(), str(tmp_path)]
    )
    with Sandbox() as sandbox:
        assert errors({"": "import library, tempfile; tempfile.mkdtemp()"}, sandbox) == {"": ""}


@needs_sandbox
def test_a_failure_to_start_names_its_cause(sandbox):
    with pytest.raises(CourseError, match="No module named 'not_here'$"), sandbox.runner("import not_here"):
        pass


@needs_sandbox
def test_only_options_of_bubblewrap_0_4_are_used(tmp_path, monkeypatch):
    old = "unshare-all|cap-drop|dev|remount-ro|tmpfs|ro-bind|symlink|chdir"
    (tmp_path / "bwrap").write_text(
        f"""#!/bin/sh
        for word; do case $word in -S) break;; --{old.replace("|", "|--")}) ;; --*) exit 1;; esac; done
        exec {shutil.which("bwrap")} "$@"
        """
    )
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with Sandbox() as sandbox:
        assert errors({"sum": "assert np.ones(3).sum() == 3"}, sandbox) == {"sum": ""}


def test_without_isolation_grading_is_refused_unless_asked_for(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    hand_in(tmp_path / "in", "sample", answered(LESSON))
    assert mdcourse(tmp_path, "grade", LESSON, tmp_path / "in") == 1
    message = capsys.readouterr().err
    assert "apt install bubblewrap" in message and "--no-sandbox" in message
    status, rows = grade(tmp_path, "--no-sandbox")
    assert (status, rows["sample"]["score"]) == (0, str(FULL))

"""What students' code can reach, tried on canary files and a loopback server of the test's own."""

import socket
import sys
from pathlib import Path

import psutil
import pytest

from mdcourse.cli import main
from mdcourse.classroom.sample import answered
from mdcourse.grading.sandbox import Died, Limits, start_runner
from mdcourse.paths import bundled
from tests.mdcourse.classroom.classes import FULL, LESSON, grade, hand_in, needs_sandbox


def errors(cells, limits):
    with start_runner("import os, socket, glob", limits) as runner:
        return {name: runner.ask(("cell", source), 60).get("error") for name, source in cells.items()}


@needs_sandbox
def test_files_environment_and_network_are_out_of_reach(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY", "secret")
    (tmp_path / "gradebook.db").write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        reaches = {
            "read": f"open({str(tmp_path / 'gradebook.db')!r}).read()",
            "write": f"open({str(tmp_path / 'written')!r}, 'w').close()",
            "solutions": f"open({str(bundled('solutions') / LESSON / f'{LESSON}.ipynb')!r}).read()",
            "network": f"socket.create_connection({server.getsockname()!r}, 5).close()",
        }
        # Each works without the sandbox, so each failure below is the sandbox's doing.
        assert not any(errors(reaches, Limits(isolated=False)).values())
        (tmp_path / "written").unlink()
        refused = errors(
            reaches | {"environment": "os.environ['CANARY']", "root": "open('/x', 'w')"}, Limits()
        )
    assert all(refused.values()) and not (tmp_path / "written").exists()


@needs_sandbox
def test_scratch_space_works_but_is_limited_and_no_lesson_is_anywhere_inside():
    outcome = errors(
        {
            "scratch": "open('notes.txt', 'w').write('x')",
            "lessons": "assert not [n for _, _, names in os.walk('/') for n in names if n == '05_em.ipynb']",
            "disk": "[open(f'{i}', 'wb').write(bytes(2**25)) for i in range(4)]",
            "process": "os.fork() or os._exit(0)",
            "memory": "bytearray(4 * 2**30)",
        },
        Limits(),
    )
    assert [name for name, error in outcome.items() if error] == ["disk", "process", "memory"]


@needs_sandbox
def test_a_private_folder_inside_pythons_own_is_hidden():
    folder = Path(pytest.__file__).parent
    cells = {"look": f"assert os.listdir({str(folder)!r})"}
    assert not errors(cells, Limits())["look"] and errors(cells, Limits(private=(folder,)))["look"]


@needs_sandbox
def test_a_hung_runner_leaves_no_process():
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(Died), start_runner("import os", Limits()) as runner:
        started = set(psutil.Process().children(recursive=True)) - before
        runner.ask(("cell", "os.setsid()\nwhile True: pass"), 0.5)
    _, alive = psutil.wait_procs(started, timeout=20)
    assert started and [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def test_without_isolation_grading_is_refused_unless_asked_for(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    hand_in(tmp_path / "in", "sample", answered(LESSON))
    assert main(["grade", LESSON, str(tmp_path / "in"), "--class", str(tmp_path / "class")]) == 1
    message = capsys.readouterr().err
    assert "apt install bubblewrap" in message and "--no-sandbox" in message
    status, rows = grade(tmp_path, "--no-sandbox")
    assert (status, rows["sample"]["score"]) == (0, str(FULL))

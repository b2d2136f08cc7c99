"""Starting the runner, and talking to it with a limit on time and on the size of a reply."""

import contextlib
import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib

from mdcourse.errors import CourseError
from mdcourse.grading.bubblewrap import ADVICE, isolated_python
from mdcourse.paths import PACKAGE

START_SECONDS = 300
MOST_REPLY_BYTES = 16 * 2**20


class Limits(NamedTuple):
    seconds: float = 20.0
    isolated: bool = True
    private: tuple[Path, ...] = ()  # folders to hide, should they lie inside one that Python needs


class Died(Exception):
    """The runner ended, or stopped making sense."""


class TimedOut(Died):
    pass


class Runner:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel

    def ask(self, request: Any, seconds: float) -> dict[str, Any]:
        message, deadline, received = pickle.dumps(request), time.monotonic() + seconds, bytearray()
        try:
            self._channel.settimeout(seconds)
            self._channel.sendall(message)
            while not received.endswith(b"\n"):
                self._channel.settimeout(max(deadline - time.monotonic(), 1e-9))
                received += (chunk := self._channel.recv(2**16))
                if not chunk or len(received) > MOST_REPLY_BYTES:
                    raise Died
            return dict(json.loads(received))
        except TimeoutError:
            raise TimedOut from None
        except (OSError, TypeError, ValueError, RecursionError):
            raise Died from None


@contextlib.contextmanager
def start_runner(setup: str, limits: Limits) -> Iterator[Runner]:
    """A fresh Python that has run the lesson's `setup` cell. It is killed on the way out."""
    ours, theirs = socket.socketpair()
    with ours, tempfile.TemporaryFile() as log, contextlib.ExitStack() as stack:
        scratch = "/tmp" if limits.isolated else stack.enter_context(tempfile.TemporaryDirectory())
        command, environment = isolated_python(limits.private) if limits.isolated else _bare()
        environment |= {"HOME": scratch, "MPLBACKEND": "agg", "MDLIB_PROGRESS": "0", "PYTHONHASHSEED": "0"}
        environment |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
        with theirs:
            process = subprocess.Popen(
                [*command, "-m", "mdcourse.grading.runner"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd=scratch,
                env=environment,
                start_new_session=True,
            )
        try:
            runner = Runner(ours)
            try:
                fault = runner.ask(setup, START_SECONDS).get("error")
            except Died:
                log.seek(0)
                fault = log.read().decode(errors="replace").strip()[-500:] or "it did not start"
            if fault:
                advice = f"\n{ADVICE}" if limits.isolated else ""
                raise CourseError(f"Python could not be started for grading: {fault}{advice}")
            yield runner
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _bare() -> tuple[list[str], dict[str, str]]:
    return [sys.executable], {"MPLCONFIGDIR": matplotlib.get_cachedir(), "PYTHONPATH": str(PACKAGE.parent)}

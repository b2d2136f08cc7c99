"""Starting the warm processes, and talking to a runner with a limit on time and on the size of a reply.

This module is light on purpose: a warm process is started before the grader loads its own libraries.
"""

import contextlib
import json
import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.font_manager  # makes the list of fonts that the sandbox borrows

from mdcourse.errors import CourseError
from mdcourse.paths import PACKAGE
from mdcourse.sandbox.bubblewrap import ADVICE, SCRATCH, isolated_python

START_SECONDS = 300
MOST_REPLY_BYTES = 16 * 2**20


class Died(Exception):
    """The runner ended, or stopped making sense."""


class TimedOut(Died):
    pass


class Runner:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel

    def ask(self, request: Any, seconds: float) -> Any:
        message, deadline, received = pickle.dumps(request), time.monotonic() + seconds, bytearray()
        try:
            self._channel.settimeout(seconds)
            self._channel.sendall(message)
            while not received.endswith(b"\n"):
                self._channel.settimeout(max(deadline - time.monotonic(), 1e-9))
                received += (chunk := self._channel.recv(2**16))
                if not chunk or len(received) > MOST_REPLY_BYTES:
                    raise Died
            return json.loads(received)
        except TimeoutError:
            raise TimedOut from None
        except (OSError, ValueError, RecursionError):
            raise Died from None


class WarmProcess:
    def __init__(self, is_isolated: bool, private: tuple[Path, ...]) -> None:
        self._scratch = None if is_isolated else tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        scratch, fonts = self._scratch.name if self._scratch else SCRATCH, matplotlib.get_cachedir()
        command, environment = (
            isolated_python(private, fonts)
            if is_isolated
            else ([sys.executable], {"MPLCONFIGDIR": fonts, "PYTHONPATH": str(PACKAGE.parent)})
        )
        environment |= {
            "HOME": scratch,
            "TMPDIR": scratch,
            "MPLBACKEND": "agg",
            "MDLIB_PROGRESS": "0",
            "PYTHONHASHSEED": "0",
        }
        environment |= {"PYTHONBREAKPOINT": "0"}
        environment |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
        self.control, theirs = socket.socketpair()
        self.control.settimeout(START_SECONDS)
        with theirs:
            self._process = subprocess.Popen(
                [*command, "-m", "mdcourse.sandbox.warm", *["--isolated"] * is_isolated],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/" if is_isolated else scratch,
                env=environment,
                start_new_session=True,
            )

    def end_runner(self) -> bool:
        """Whether the runner is gone, and has left nothing behind."""
        with contextlib.suppress(OSError):
            self.control.sendall(b".")
            return self.control.recv(1) == b"."
        return False

    def stop(self, grace: float = 0) -> str:
        """Kill it, with its runner. Returns its last words, for which it is given `grace` seconds."""
        self.control.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        words = self._process.communicate()[1].decode(errors="replace").strip()
        if self._scratch:
            self._scratch.cleanup()
        return words.rpartition("\n")[2][-500:]


class Sandbox(contextlib.AbstractContextManager["Sandbox"]):
    """Hands out runners. Those in use at one time each have a warm process, and so a bubblewrap, to themselves.

    `private` folders are hidden, should they lie inside one that Python needs.
    """

    def __init__(self, is_isolated: bool = True, private: tuple[Path, ...] = ()) -> None:
        self._is_isolated, self._private = is_isolated, private
        self._idle: list[WarmProcess] = []
        self._channels: set[socket.socket] = set()
        self._is_closed = False

    def warm_up(self) -> None:
        if not self._idle:
            self._idle.append(WarmProcess(self._is_isolated, self._private))

    @contextlib.contextmanager
    def runner(self, setup: str, files: dict[str, bytes] | None = None) -> Iterator[Runner]:
        """A fresh process that has the lesson's data `files` and has run its `setup`. It is killed on the way out."""
        self._stop_if_closed()
        try:
            warm = self._idle.pop()
        except IndexError:
            warm = WarmProcess(self._is_isolated, self._private)
        ours, theirs = socket.socketpair()
        with ours:
            try:
                with theirs:
                    socket.send_fds(warm.control, [b"."], [theirs.fileno()])
                Runner(ours).ask((setup, files or {}), START_SECONDS)
            except (Died, OSError):
                cause = warm.stop(grace=5) or "it did not start"
                advice = f"\n{ADVICE}" * bool(re.search("bwrap|seccomp|system-call filter", cause))
                raise CourseError(f"Python could not be started for grading: {cause}{advice}") from None
            self._channels.add(ours)
            try:
                yield Runner(ours)
            finally:
                self._channels.discard(ours)
                if warm.end_runner() and not self._is_closed:
                    self._idle.append(warm)
                else:
                    warm.stop()
        # Or a runner that we cut short would be recorded as the student's crash.
        self._stop_if_closed()

    def _stop_if_closed(self) -> None:
        if self._is_closed:
            raise CourseError("Grading was stopped.")

    def __exit__(self, *_: object) -> None:
        """Also cuts short the runners that other threads are waiting for."""
        self._is_closed = True
        for channel in list(self._channels):
            with contextlib.suppress(OSError):
                channel.shutdown(socket.SHUT_RDWR)
        while self._idle:
            self._idle.pop().stop()

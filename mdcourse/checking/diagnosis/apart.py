"""Running a diagnosis in a copy of the kernel. A changed line of code could hang in NumPy, or fill the memory."""

import contextlib
import json
import os
import select
import signal
from collections.abc import Callable, Sequence
from pathlib import Path

SECONDS = 4
MEMORY_BYTES = 2**29


def run_apart(work: Callable[[], Sequence[str]]) -> Sequence[str]:
    """What `work` returns, or nothing if it fails or takes too long."""
    reader, writer = os.pipe()
    with open(reader, "rb") as reply:
        try:
            child = os.fork()
        except (AttributeError, OSError):
            # Windows cannot fork. Nor can the grader's sandbox, which has limits of its own.
            os.close(writer)
            return work()
        if child == 0:
            try:
                _limit_memory()
                for stream in (1, 2):  # LAPACK's complaints about changed code would show in the notebook
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                with open(writer, "w") as answer:
                    json.dump(work(), answer)
            finally:
                os._exit(0)
        os.close(writer)
        try:
            return json.loads(select.select([reply], [], [], SECONDS)[0] and reply.read() or "[]")
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _limit_memory() -> None:
    import resource

    with contextlib.suppress(OSError, ValueError):
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_BYTES,) * 2)

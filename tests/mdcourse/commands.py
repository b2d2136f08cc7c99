"""Running commands as a user would."""

import multiprocessing
import os
import subprocess
import sys
import warnings
from pathlib import Path

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def exit_status_of(function):
    """Call it in a copy of this process."""
    process = multiprocessing.get_context("fork").Process(target=function)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()
    process.join()
    return process.exitcode


def run(*command, cwd=None, env=None, check=True):
    """Run with this environment's tools first on the PATH, and return all that was printed."""
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | {"PATH": PATH} | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
    )
    assert not check or result.returncode == 0, result.stdout[-4000:]
    return result.stdout

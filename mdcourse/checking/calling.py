"""Calling a student's function: their errors, their printing, and whether they handed the work to mdlib."""

import contextlib
import io
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from mdcourse.checking.exercise import Case, Exercise
from mdcourse.checking.verdicts import CheckFailed, CodeFailed, NotAttempted

MOST_PRINTED = 2000


class _Head(io.StringIO):
    """Keeps the start of what is written to it."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


@contextlib.contextmanager
def output_to_stdout() -> Iterator[None]:
    """Show an answer's printing and warnings as ordinary output: nbgrader scores any stderr as zero."""
    head = _Head()
    try:
        with contextlib.redirect_stdout(head), contextlib.redirect_stderr(head), warnings.catch_warnings():
            warnings.simplefilter("default")
            warnings.showwarning = lambda message, *_, **__: print(f"(warning: {message})")
            yield
    finally:
        if text := head.getvalue().rstrip():
            print(text + ("\n… (the rest is not shown)" if head.tell() >= MOST_PRINTED else ""))


@contextlib.contextmanager
def without_mdlib(exercise: Exercise) -> Iterator[None]:
    """Fail if the block runs any of mdlib, under whatever name it was reached."""
    used = []

    def notice(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and str(frame.f_globals.get("__name__")).startswith("mdlib."):
            used.append(frame.f_code.co_qualname.removesuffix(".__init__"))

    previous = sys.getprofile()
    if not exercise.may_use_mdlib:
        sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(previous)
    if used:
        raise CheckFailed(
            exercise.name,
            f"Your function calls mdlib ({used[0]}), which earns no marks here: "
            "the exercise is to write this step yourself. NumPy, SciPy and pandas are fine.",
        )


def results_of(exercise: Exercise, answer: Any, case: Case, calls: int | None) -> list[Any]:
    """What `answer` returns for `case`: once, or else `calls` times with `rng` as a last argument."""
    if not callable(answer):
        raise NotAttempted(
            exercise.name, f"there is no function called {exercise.name} yet. Run the cell above first."
        )
    # Seeded, so that one answer always gets one verdict.
    extra = () if calls is None else (np.random.default_rng(0),)
    with without_mdlib(exercise):
        first = _call(exercise, answer, case, *extra)
    return [first, *(_call(exercise, answer, case, *extra) for _ in range(1, calls or 1))]


def _call(exercise: Exercise, answer: Callable[..., Any], case: Case, *extra: Any) -> Any:
    """The answer's result for `case`. An exception becomes a verdict that quotes the student's own line."""
    try:
        got = answer(*case.arguments(), *extra)
    except NotImplementedError:
        raise NotAttempted(
            exercise.name,
            "not attempted yet. Replace the `raise` line above with your code, and run that cell.",
        ) from None
    except (Exception, SystemExit) as error:
        raise _crash(exercise.name, case, error) from None
    if got is None:
        raise CheckFailed(exercise.name, "Your function returns None. Is its `return` line missing?")
    return got


def _crash(name: str, case: Case, error: BaseException) -> CodeFailed:
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
    if not own:
        return CodeFailed(name, f"Your function could not be called: {error}. Keep the `def` line as given.")
    (place,) = traceback.StackSummary.extract(own[-1:])
    return CodeFailed(
        name,
        f"Your code raised {type(error).__name__}: {error}",
        f"At line {place.lineno} of its cell, in {place.name}:\n  {place.line}\nThe input was\n{case}",
    )

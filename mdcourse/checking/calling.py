"""Calling a student's function: its errors, its printing, a limit on its time, and the rules of the course."""

import contextlib
import dis
import inspect
import io
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from copy import deepcopy
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdcourse.checking.derivations import derived
from mdcourse.checking.exercise import Calls, Parts, Question
from mdcourse.checking.kinds.draws import FEWEST_CALLS
from mdcourse.checking.kinds.value import Function
from mdcourse.checking.values import agree, as_numbers, fingerprint
from mdcourse.checking.verdicts import CheckFailed, CodeFailed, Endless, KnownMistake, NotAttempted

MOST_PRINTED = 2000
SECONDS = 5.0  # of processor time, for one call
# Watching slows a call, and a random answer is called thousands of times.
WATCHED_CALLS = 20
# As in `while True: pass`, which on Python 3.11 never reaches a new line.
JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
MUTABLE = (np.ndarray, pd.DataFrame, pd.Series, set, dict, list)
_libraries: set[str] = set()  # the files that are known to be neither the student's nor mdlib's


class Observation(NamedTuple):
    got: Any
    breach: str = ""  # a rule that was broken, which matters once the values are right


class _Stop(BaseException):
    """Not an Exception, so that the student's own `except` lets it through."""


class _Head(io.StringIO):
    """Keeps the start of what is written to it."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


@contextlib.contextmanager
def captured_output(is_shown: bool) -> Iterator[None]:
    """An answer's printing and warnings, shown as ordinary output if at all: nbgrader scores any stderr as zero."""
    head = _Head()
    try:
        with contextlib.redirect_stdout(head), contextlib.redirect_stderr(head), warnings.catch_warnings():
            warnings.simplefilter("default" if is_shown else "ignore")
            warnings.showwarning = lambda message, *_, **__: print(f"(warning: {message})")
            yield
    finally:
        if is_shown and (text := head.getvalue().rstrip()):
            print(text + ("\n… (the rest is not shown)" if head.tell() >= MOST_PRINTED else ""))


def observe(
    namespace: dict[str, Any], question: Question, seconds: float = SECONDS, is_patient: bool = False
) -> Observation:
    """What the function in `namespace` does. If it has no result, this raises the verdict."""
    patience = np.inf if is_patient else seconds
    answer = Guarded(namespace.get(question.name), question, seconds, patience=patience)
    with standing_in(namespace, question.parts):
        got = question.kind.observe(answer, question.inputs, question.calls)
        if question.calls > 1 and not answer.breach:
            again = as_numbers(question.kind.observe(answer, question.inputs, WATCHED_CALLS))
            first = as_numbers(got[:WATCHED_CALLS])
            if again is not None and first is not None and not np.array_equal(again, first, equal_nan=True):
                answer.breach = (
                    "Your draws do not all come from `rng`, so the same seed gives different results. Call its "
                    "methods, not those of `np.random` or `random`, and give SciPy `random_state=rng`."
                )
    return Observation(got, answer.breach)


class Guarded:
    """Calls a function on copies of its arguments, and turns whatever goes wrong into a verdict."""

    def __init__(
        self,
        function: Any,
        question: Question,
        seconds: float,
        watched: float = WATCHED_CALLS,
        patience: float = np.inf,
    ) -> None:
        if not callable(function):
            raise NotAttempted(
                question.name, f"there is no function called {question.name} yet. Run the cell above first."
            )
        self._function, self._question, self._seconds, self._watched = function, question, seconds, watched
        self._patience, self.breach = patience, ""

    def __call__(self, *arguments: Any) -> Any:
        copies = [_fresh(value) if isinstance(value, MUTABLE) else value for value in arguments]
        name = self._question.name
        self._watched -= 1
        try:
            got = self._watch(copies) if self._watched >= 0 else self._function(*copies)
        except KnownMistake:
            raise
        except (Exception, SystemExit, _Stop) as error:
            raise self._verdict(error) from None
        if got is None and self._question.kind.must_return:
            raise CheckFailed(name, "Your function returns None. Is its `return` line missing?")
        if self._watched >= 0:
            for key, given, after in zip(self._question.inputs, arguments, copies):
                if given is not after and not _is_same(given, after):
                    self.breach = (
                        f"Your function writes into its argument `{key}`, which destroys the caller's data. "
                        f"Work on `{key}.copy()`: a plain `=` or a slice only gives the same data another name."
                    )
        return got

    def once(self, *symbols: Any) -> Any:
        return derived(self._question.name, self._function, symbols, self)

    def repeated(self, arguments: list[Any], calls: int) -> list[Any]:
        """A slow answer is called less often, in tens, since a smaller sample is as safe for a right one."""
        results = [self(*arguments) for _ in range(min(calls, WATCHED_CALLS))]
        start = time.process_time()
        while len(results) < calls:
            results += [self(*arguments) for _ in range(min(10, calls - len(results)))]
            if (spent := time.process_time() - start) < self._patience:
                continue
            if len(results) >= FEWEST_CALLS:
                break
            if (each := spent / (len(results) - WATCHED_CALLS)) * FEWEST_CALLS > 2.5 * self._patience:
                raise Endless(
                    self._question.name,
                    f"Your function takes {each:.2g} seconds a call, and a random answer is called hundreds of "
                    "times. Draw a whole array at once, with `size=`, and keep `sp.solve` out of a loop.",
                )
        return results

    def _watch(self, arguments: list[Any]) -> Any:
        clock, spent, used = time.monotonic, time.process_time(), []
        started = clock()
        soonest = started + self._seconds

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            # Processor time, so that a busy machine fails nobody; the clock too, for a loop that only waits.
            if (
                clock() > soonest
                and max(time.process_time() - spent, (clock() - started) / 10) > self._seconds
            ):
                raise _Stop
            return on_line

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            # This runs at every call within NumPy or SymPy too, so for those it does all but nothing.
            if frame.f_code.co_filename in _libraries and clock() < soonest:
                return None
            on_line(frame, event, None)
            module = str(frame.f_globals.get("__name__"))
            if module.startswith("mdlib.") and not module.startswith("mdlib.plots"):
                used.append(frame.f_code.co_qualname.removesuffix(".__init__"))
            elif module != "__main__" and frame.f_code.co_filename.endswith(".py"):
                _libraries.add(frame.f_code.co_filename)
            if module != "__main__":
                return None
            frame.f_trace_opcodes = JUMP_TO_ITSELF in frame.f_code.co_code
            return on_line

        previous = sys.gettrace()
        sys.settrace(on_call)
        try:
            got = self._function(*arguments)
        finally:
            sys.settrace(previous)
        if used and not self._question.may_use_mdlib:
            raise KnownMistake(
                self._question.name,
                f"Your function calls mdlib ({used[0]}), which earns no marks here: "
                "the exercise is to write this step yourself. NumPy, SciPy and pandas are fine.",
            )
        return got

    def _verdict(self, error: BaseException) -> CheckFailed:
        """It quotes the student's own line, and none of ours."""
        name, frames = self._question.name, traceback.walk_tb(error.__traceback__)
        own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
        places = traceback.StackSummary.extract(own[:1] if isinstance(error, _Stop) else own[-1:])
        if isinstance(error, NotImplementedError) and len(own) <= 1:
            said = "not attempted yet. Write your code in the cell above, and run it."
            return NotAttempted(name, said)
        if not places:
            return CodeFailed(
                name, f"Your function could not be called: {error}. Keep the `def` line as given."
            )
        where = f"At line {places[0].lineno} of its cell, in {places[0].name}:\n  {places[0].line}"
        if isinstance(error, _Stop):
            said = f"Your code was still running after {self._seconds:g} seconds, so it was stopped."
            return Endless(
                name, f"{said} Does each turn of its loop change what the stopping rule looks at?", where
            )
        if isinstance(error, NotImplementedError) and self._question.parts.get(places[0].name):
            said = f"Your code gives {places[0].name} other arguments than a right answer does."
            return CodeFailed(name, f"{said} The check can stand in for it only on the right ones.")
        if isinstance(error, NotImplementedError):
            return CodeFailed(name, f"Your code calls {places[0].name}, which is not written yet.", where)
        return CodeFailed(name, f"Your code raised {type(error).__name__}: {str(error)[:300]}", where)


def _fresh(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) and value.dtype != object else deepcopy(value)


def _is_same(given: Any, after: Any) -> bool:
    if isinstance(given, pd.DataFrame | pd.Series):
        return given.equals(after)
    if isinstance(given, np.ndarray) and given.dtype != object:
        return np.array_equal(given, after, equal_nan=given.dtype.kind == "f")
    return repr(given) == repr(after) or isinstance(given, set) and given == after


@contextlib.contextmanager
def standing_in(namespace: dict[str, Any], parts: Parts) -> Iterator[None]:
    """Let each of these earlier parts give its right result, on the calls that a right later part makes.

    A toy takes its part's place altogether.
    """
    own = {name: namespace.get(name) for name in parts}
    namespace.update({name: _stand_in(own[name], calls) for name, calls in parts.items()})
    try:
        yield
    finally:
        namespace.update(own)


def arguments_of(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> np.ndarray:
    return fingerprint(
        inspect.signature(function).bind(*arguments, **keywords).args if keywords else arguments
    )


def _stand_in(own: Any, calls: Calls | str) -> Function:
    if isinstance(calls, str):
        return eval(calls, {"np": np})
    if not calls:
        return own
    known = np.array([arguments for arguments, _ in calls])

    def part(*arguments: Any, **keywords: Any) -> Any:
        given = arguments_of(own, arguments, keywords)
        if given.shape == known.shape[1:]:
            nearest = np.abs(known - given).sum(axis=1).argmin()
            if agree(given, known[nearest], 1e-8).all():
                return deepcopy(calls[nearest][1])
        return own(*arguments, **keywords)

    return part

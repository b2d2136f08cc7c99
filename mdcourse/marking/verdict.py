"""Testing one exercise, in a runner that has been given the student's code."""

import re
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mdcourse.checking import Case, CheckFailed, Exercise, NotAttempted
from mdcourse.checking.check import judge
from mdcourse.checking.verdicts import CodeFailed, KnownMistake
from mdcourse.lesson import Lesson
from mdcourse.sandbox.client import Died, Runner
from mdcourse.sandbox.wire import unpack

LONGEST = 2000
OTHER_INPUTS = "Your function passes the visible check, but not the same check on other inputs."
NOT_ATTEMPTED, HIDDEN_ONLY = "not attempted", "hidden tests only"
FAILURES = {kind.__name__: kind for kind in (NotAttempted, CodeFailed)}


class Mark(NamedTuple):
    """`kind` groups like failures for the class report. It is empty if the exercise was passed."""

    kind: str = ""
    diagnosis: str = "Correct."
    details: str = ""
    doubt: str = ""  # why a person should look, for the instructor alone: it may hold a hidden input
    passed_visible: bool = False


def printable(text: Any) -> str:
    return str(text)[:LONGEST].encode("utf-8", "replace").decode()


def try_exercise(name: str, runner: Runner, lesson: Lesson, seconds: float) -> Mark:
    """Only a wrong result is beyond doubt."""
    exercise = lesson.namespace["check"].exercises[name]
    caller = partial(_call, runner, exercise, seconds)
    try:
        judge(exercise, exercise.cases, caller)
    except NotAttempted:
        diagnosis = "Not attempted: the function is missing, or still raises NotImplementedError."
        return Mark(
            NOT_ATTEMPTED, diagnosis, doubt=f"{name} is not defined, or still raises NotImplementedError"
        )
    except CodeFailed as failure:
        return Mark("the code raises an error", failure.diagnosis, failure.details, _raised(name, failure))
    except CheckFailed as failure:
        kind = failure.diagnosis if isinstance(failure, KnownMistake) else "another mistake"
        return Mark(kind, failure.diagnosis, failure.details)
    return _try_hidden(exercise, caller, lesson)._replace(passed_visible=True)


def _raised(name: str, failure: CheckFailed) -> str:
    return f"{name}: {re.sub('^Your (code|function) ', '', failure.diagnosis)}"


def _try_hidden(exercise: Exercise, caller: Any, lesson: Lesson) -> Mark:
    """Only fixed words go back to the student: anything else could carry a hidden input."""

    def check(_: str, *hidden: Case) -> None:
        if hidden:
            judge(exercise, hidden, caller)

    def answer(*arguments: Any) -> Any:
        return caller(
            Case(expect=None, **{f"argument {i}": value for i, value in enumerate(arguments)}), None
        )[0]

    name, general = exercise.name, f"{OTHER_INPUTS} Does it do all that the task says, for any input?"
    try:
        exec(lesson.tests[name].source, lesson.namespace | {"check": check, name: answer})
    except KnownMistake as failure:
        return Mark(failure.diagnosis, f"{OTHER_INPUTS} {failure.diagnosis}")
    except (CodeFailed, NotAttempted) as failure:
        return Mark(HIDDEN_ONLY, general, doubt=f"{_raised(name, failure)}, on a hidden input")
    except (CheckFailed, AssertionError):
        return Mark(HIDDEN_ONLY, general)
    except Died:
        raise
    except Exception as error:
        return Mark(
            "the test failed to run", OTHER_INPUTS, doubt=printable(f"the test of {name} raised {error!r}")
        )
    return Mark()


def _call(runner: Runner, exercise: Exercise, seconds: float, case: Case, calls: int | None) -> Any:
    reply = runner.ask(("call", exercise.name, exercise.may_use_mdlib, case.inputs, calls), seconds)
    try:
        if "failure" in reply:
            kind = FAILURES.get(reply["failure"], CheckFailed)
            raise kind(exercise.name, printable(reply["diagnosis"]), printable(reply["details"]))
        results = unpack(reply["results"])
        if isinstance(results, tuple | np.ndarray) and len(results) == (calls or 1):
            return results
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        pass
    raise Died

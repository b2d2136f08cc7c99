"""Marking one notebook. The tests run here, outside the sandbox; only the student's functions run inside."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from mdcourse.checking import Case, CheckFailed, Exercise, NotAttempted
from mdcourse.checking.check import judge
from mdcourse.checking.verdicts import KnownMistake
from mdcourse.grading.lesson import Lesson
from mdcourse.grading.sandbox import Died, Limits, Runner, TimedOut, start_runner
from mdcourse.grading.wire import unpack
from mdcourse.grading.work import Step, Work

LONGEST = 2000
# After this many restarts for cells that are not answers, the rest of those cells are passed over.
MOST_RESTARTS = 3
OTHER_INPUTS = "Your function passes the visible check, but not the same check on other inputs."


class Mark(NamedTuple):
    """`kind` groups like failures for the class report. It is empty if the exercise was passed."""

    kind: str = ""
    diagnosis: str = "Correct."
    details: str = ""
    doubt: str = ""


@dataclass
class Marking:
    marks: dict[str, Mark] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)  # by step
    fatal: set[int] = field(default_factory=set)  # steps that hung or killed Python
    timed_out: bool = False


def mark_work(work: Work, lesson: Lesson, limits: Limits) -> Marking:
    """The lesson's own demonstrations are most of its running time, so they run only if they are missed."""
    marking = _run(work, lesson, limits, with_demos=False)
    messages = [*marking.errors.values(), *(mark.diagnosis + mark.details for mark in marking.marks.values())]
    missed = re.findall(r"NameError: name '(\w+)'", " ".join(messages))
    demos = set(re.findall(r"\w+", " ".join(step.source or "" for step in work.steps if step.is_demo)))
    if demos.intersection(missed) and any(mark.kind for mark in marking.marks.values()):
        marking = _run(work, lesson, limits, with_demos=True)
    for name in lesson.tests:
        marking.marks.setdefault(name, Mark("not found", f"No code cell in your notebook defines {name}."))
    return marking


def _run(work: Work, lesson: Lesson, limits: Limits, with_demos: bool) -> Marking:
    """Go through the steps. When one hangs or kills Python, start again without it."""
    marking = Marking()
    while True:
        with start_runner(lesson.setup, limits) as runner:
            try:
                for index, step in enumerate(work.steps):
                    if index in marking.fatal or step.source is None and step.name in marking.marks:
                        continue
                    if step.source is None:
                        marking.marks[step.name] = _test(
                            step.name, runner, lesson, limits, _own_error(step, work, marking)
                        )
                    elif _is_wanted(step, work, marking, with_demos) and (
                        error := runner.ask(("cell", step.source), limits.seconds).get("error")
                    ):
                        marking.errors[index] = str(error)[:LONGEST]
                return marking
            except Died as death:
                marking.fatal.add(index)
                _record_death(marking, index, step, isinstance(death, TimedOut), limits)


def _is_wanted(step: Step, work: Work, marking: Marking, with_demos: bool) -> bool:
    if step.is_demo:
        return with_demos
    return bool(step.name) or sum(not work.steps[index].name for index in marking.fatal) < MOST_RESTARTS


def _record_death(marking: Marking, index: int, step: Step, timed_out: bool, limits: Limits) -> None:
    marking.timed_out |= timed_out
    if timed_out:
        what = f"did not finish within {limits.seconds:g} seconds"
        mark = Mark("too slow", f"Your code {what}.", doubt=f"{step.name} {what}, even when graded alone")
    else:
        what = "stopped Python, or returned far too much"
        mark = Mark("crash", f"Your code {what}.")
    marking.errors[index] = f"it {what}"
    if step.name:
        marking.marks[step.name] = mark


def _own_error(test: Step, work: Work, marking: Marking) -> str:
    """The error, if any, from running the cell that should have defined the answer."""
    return next((error for index, error in marking.errors.items() if work.steps[index].name == test.name), "")


def _test(name: str, runner: Runner, lesson: Lesson, limits: Limits, cell_error: str) -> Mark:
    exercise = lesson.checks.exercises[name]
    caller = partial(_call, runner, exercise, limits)
    try:
        judge(exercise, exercise.cases, caller)
    except NotAttempted:
        if cell_error:
            return Mark("the cell has an error", f"Your cell did not run: {cell_error}")
        return Mark(
            "not attempted", "Not attempted: the function is missing, or still raises NotImplementedError."
        )
    except CheckFailed as failure:
        kind = failure.diagnosis if isinstance(failure, KnownMistake) else "another mistake"
        return Mark(kind, failure.diagnosis, failure.details)

    def check(_: str, *hidden: Case) -> None:
        judge(exercise, hidden, caller)

    def answer(*arguments: Any) -> Any:
        return caller(
            Case(expect=None, **{f"argument {i}": value for i, value in enumerate(arguments)}), None
        )[0]

    # From here on, only fixed words go back to the student: anything else could carry a hidden input.
    try:
        exec(lesson.tests[name].source, lesson.namespace | {"check": check, name: answer})
    except KnownMistake as failure:
        return Mark(failure.diagnosis, f"{OTHER_INPUTS} {failure.diagnosis}")
    except (CheckFailed, AssertionError) as failure:
        lacking = re.search(r"NameError: name '\w{1,40}'", str(failure))
        cause = lacking[0] if lacking and lacking[0].split("'")[1] in " ".join(lesson.given_text) else ""
        return Mark(
            "hidden tests only", f"{OTHER_INPUTS} Does it do all that the task says, for any input?", cause
        )
    except Died:
        raise
    except Exception as error:
        return Mark(
            "the test failed to run", OTHER_INPUTS, doubt=f"the test of {name} raised {error!r}"[:LONGEST]
        )
    return Mark()


def _call(runner: Runner, exercise: Exercise, limits: Limits, case: Case, calls: int | None) -> list[Any]:
    reply = runner.ask(("call", exercise.name, exercise.may_use_mdlib, case.inputs, calls), limits.seconds)
    if "failure" in reply:
        kind = NotAttempted if reply["failure"] == "NotAttempted" else CheckFailed
        raise kind(exercise.name, *(_printable(reply.get(key)) for key in ("diagnosis", "details")))
    try:
        results = [unpack(result) for result in reply["results"]]
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise Died from None
    if len(results) != (calls or 1):
        raise Died
    return results


def _printable(text: Any) -> str:
    return str(text)[:LONGEST].encode("utf-8", "replace").decode()

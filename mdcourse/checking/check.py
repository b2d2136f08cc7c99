"""The `check` that a lesson's test cells call."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mdcourse.checking.calling import output_to_stdout, results_of
from mdcourse.checking.exercise import Case, Exercise
from mdcourse.checking.random_answers import Random
from mdcourse.checking.values import as_numbers, close, difference, show, wrong_form
from mdcourse.checking.verdicts import CheckFailed, KnownMistake

# Calls an answer on a case: once if the count is None, or else that many times, with `rng`.
Caller = Callable[[Case, int | None], Sequence[Any] | np.ndarray]


class Attempt(NamedTuple):
    case: Case
    got: Any
    fault: str | None


class Checks:
    """A lesson's exercises. `check(name)` tries the visible cases, `check(name, *cases)` those given."""

    def __init__(self, *exercises: Exercise) -> None:
        self.exercises = {exercise.name: exercise for exercise in exercises}

    def __call__(self, name: str, *hidden: Case) -> None:
        exercise = self.exercises[name]
        # Looking the answer up by name lets us explain a cell that was not run, where Python would not.
        answer = inspect.currentframe().f_back.f_globals.get(name)  # type: ignore[union-attr]
        with output_to_stdout():
            judge(exercise, hidden or exercise.cases, partial(results_of, exercise, answer))
        print(f"✓ {name}: " + ("the hidden tests pass too." if hidden else "correct."))


def judge(exercise: Exercise, cases: Sequence[Case], caller: Caller) -> None:
    """Raise unless the answer behind `caller` is right on every case."""
    attempts = [_attempt(exercise, case, caller) for case in cases]
    if failed := [attempt for attempt in attempts if attempt.fault]:
        raise _verdict(exercise, failed)


def _attempt(exercise: Exercise, case: Case, caller: Caller) -> Attempt:
    if not isinstance(case.expect, Random):
        (got,) = caller(case, None)
        is_right = close(got, case.expect, exercise.tolerance)
        return Attempt(case, got, None if is_right else difference(got, case.expect, exercise.returns))
    results = caller(case, case.expect.calls)
    got = as_numbers(results)
    if got is None or got.shape[1:] != case.expect.shape:
        for result in results:
            if problem := wrong_form(result, case.expect.shape, "Your result"):
                return Attempt(case, result, problem)
        got = np.array([np.reshape(result, case.expect.shape) for result in results], dtype=float)
    fault = case.expect.fault(got)
    if fault and (got == got[0]).all():
        fault = (
            "Every call returns the same value. Does it depend on a draw from the `rng` that you are given?"
        )
    return Attempt(case, got, fault)


def _verdict(exercise: Exercise, failed: list[Attempt]) -> CheckFailed:
    """Name a mistake only if it explains every case that failed: one match could be a coincidence."""
    case, got, fault = failed[0]
    details = f"For the input\n{case}"
    if not isinstance(case.expect, Random):
        details += f"\nthe results are\n{show('expected', case.expect)}\n{show('   yours', got)}"
    for mistake in exercise.mistakes:
        if all(mistake.explains(attempt.case, attempt.got) for attempt in failed):
            return KnownMistake(exercise.name, mistake.message, details)
    return CheckFailed(exercise.name, str(fault), details)

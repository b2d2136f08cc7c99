"""Help for a mistake that nobody foresaw. It runs the student's code on the visible cases, and changes no verdict."""

import contextlib
import time
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mdcourse.checking.calling import captured_output, observe
from mdcourse.checking.diagnosis.apart import run_apart
from mdcourse.checking.diagnosis.code import Code
from mdcourse.checking.diagnosis.contrast import contrasts, suspect_line
from mdcourse.checking.diagnosis.pointers import repair_pointers
from mdcourse.checking.diagnosis.relations import relations
from mdcourse.checking.diagnosis.slips import mishaps, slips
from mdcourse.checking.diagnosis.steps import worked_steps
from mdcourse.checking.exercise import Exercise, parts_of
from mdcourse.checking.judging import attempts_at, wrong_among

SECONDS = 1.1  # for the search, which leaves the whole check under two
MOST_TRACED = 4


class Explanation(NamedTuple):
    pointers: str = ""
    steps: str = ""

    def around(self, evidence: str) -> str:
        return "\n\n".join(filter(None, [self.pointers, evidence, self.steps]))


def explain(
    exercise: Exercise, exercises: Mapping[str, Exercise], namespace: dict[str, Any], diagnosis: str
) -> Explanation:
    """`diagnosis` is what the student has been told already."""
    # The student's code can do anything, and a diagnosis that trips over it must not hide the verdict.
    with contextlib.suppress(Exception), captured_output(is_shown=False):
        return Explanation(*run_apart(partial(diagnose, exercise, exercises, namespace, diagnosis)))
    return Explanation()


@np.errstate(all="ignore")
def diagnose(
    exercise: Exercise, exercises: Mapping[str, Exercise], namespace: dict[str, Any], diagnosis: str
) -> Explanation:
    deadline, observer = time.monotonic() + SECONDS, partial(observe, namespace)
    code = Code.of(namespace[exercise.name], leave_out=exercises.keys() - {exercise.name})
    if diagnosis in exercise.mistakes:
        # That names the effect, whose cause may still be a slip that the student cannot see.
        traces = (
            [code.trace(exercise.question(case)) for case in exercise.cases[:MOST_TRACED]] if code else []
        )
        return Explanation("\n\n".join(mishaps(code, traces) if code else []))
    mended = wrong_among(parts_of(exercise.cases), exercises, observer)
    attempts = sorted(
        attempts_at(exercise, exercise.cases, observer, mended), key=lambda each: not each.fault
    )
    if not attempts[0].fault:
        return Explanation()
    pointers, steps = [*relations(exercise, attempts), *contrasts(exercise, attempts)], ""
    if code:
        trials = [(attempt, exercise.question(attempt.case, mended)) for attempt in attempts]
        failing = [code.trace(question) for own, question in trials[:MOST_TRACED] if own.fault]
        passing = [code.trace(question) for own, question in trials[-MOST_TRACED:] if not own.fault]
        # A mishap is the cause itself, and a repair could only be a way round it.
        places = mishaps(code, failing) or list(repair_pointers(code, exercise, trials, deadline))
        pointers = [
            *slips(code, failing, attempts[0]),
            *pointers,
            *(places or suspect_line(code, failing, passing)),
        ]
        steps = "" if attempts[0].error else worked_steps(code, exercise, attempts, failing)
    breaches = [attempt.breach for attempt in attempts if attempt.breach]
    return Explanation("\n\n".join(dict.fromkeys(pointers + breaches[:1])), steps)

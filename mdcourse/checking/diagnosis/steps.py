"""The solution's named steps, worked on the failing input, and where the student's own code met each."""

import ast
from typing import Any

import numpy as np

from mdcourse.checking.diagnosis.code import Code, Trace
from mdcourse.checking.exercise import Case, Exercise
from mdcourse.checking.judging import Attempt
from mdcourse.checking.values import agree, on_one_line

WIDEST = 160
# Code that has a step's root or its reciprocal has the step, by another route.
FORMS = (np.positive, np.sqrt, np.reciprocal)


def worked_steps(code: Code, exercise: Exercise, attempts: list[Attempt], traces: list[Trace]) -> str:
    """A step counts as met where one expression has its value on every traced input: on one, it might by chance."""
    shown = {i: value for i, value in enumerate(attempts[0].case.steps) if value is not None}
    places = {
        i: [
            _places(exercise, own.case, i, trace)
            for own, trace in zip(attempts, traces)
            if own.case.steps and own.case.steps[i] is not None
        ]
        for i in shown
    }
    met = {
        i: node for i, own in places.items() for node in reversed(own[0]) if all(node in each for each in own)
    }
    # What a step that they have rests on, they must have had by another route.
    bypassed = {earlier for i in met for earlier in exercise.sources[i]}
    bypassed |= {
        i for i in shown if any(_places(exercise, attempts[0].case, i, traces[0], form) for form in FORMS)
    }
    # A random answer's steps leave out its draws, so the first that is unseen tells little.
    is_random = exercise.kind.calls > 1
    first = next((i for i in shown if i not in met and i not in bypassed and not is_random), None)
    lines = []
    for i, value in shown.items():
        text = on_one_line(value)
        mark, where = "→" if i == first else "·", ""
        if i in met:
            mark, where = "✓", f"   (your {code.place(met[i])})"
        lines.append(
            f"  {mark} {exercise.steps[i]}: {text if len(text) <= WIDEST else text[:WIDEST] + ' …'}{where}"
        )
    if first is not None:
        lines.append(
            "A step with ✓ was seen in your code. The one with → is the first that it seems to lack: that may be "
            "the fault, or only another route."
        )
    elif not is_random and shown and shown.keys() == met.keys():
        lines.append("Your code gets this far, so look at what else it does, and at how it combines these.")
    return "\n".join(["One way to work it out, on this input:", *lines]) if shown else ""


def steps_reached(exercise: Exercise, case: Case, trace: Trace) -> set[int]:
    return {i for i, step in enumerate(case.steps) if step is not None and _places(exercise, case, i, trace)}


def _places(
    exercise: Exercise, case: Case, index: int, trace: Trace, form: Any = np.positive
) -> list[ast.expr]:
    """The expressions that have a step's value, with those that compute it ahead of those that only name it."""
    step, size = form(np.asarray(case.steps[index], dtype=float)), np.size(case.steps[index])

    def is_step(value: Any) -> bool:
        if getattr(value, "size", size) != size or (own := exercise.kind.number(value, case.inputs)) is None:
            return False
        return own.squeeze().shape == step.squeeze().shape and bool(
            agree(own.ravel(), step.ravel(), exercise.kind.tolerance).all()
        )

    # A loop may build a step up, or make it one entry at a time.
    found = [
        node
        for node, own in trace.items()
        if is_step(own[0]) or len(own) > 1 and (is_step(own[-1]) or is_step(own))
    ]
    return sorted(found, key=lambda node: isinstance(node, ast.Name))

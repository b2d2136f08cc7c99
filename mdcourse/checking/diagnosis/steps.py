"""The solution's named steps, worked on the failing input, and where the student's own code met each."""

import ast
from typing import Any

import numpy as np

from mdcourse.checking.diagnosis.code import Code, Trace
from mdcourse.checking.exercise import Case, Exercise
from mdcourse.checking.judging import Attempt
from mdcourse.checking.values import agree, on_one_line

WIDEST = 160


def worked_steps(code: Code, exercise: Exercise, attempts: list[Attempt], traces: list[Trace]) -> str:
    """A step counts as met where one expression has its value on every traced input: on one, it might by chance."""
    lines, met = [], list[ast.expr | None]()
    for index, (name, value) in enumerate(zip(exercise.steps, attempts[0].case.steps)):
        if value is None:
            continue
        places = [
            _places(exercise, own.case, index, trace)
            for own, trace in zip(attempts, traces)
            if own.case.steps and own.case.steps[index] is not None
        ]
        node = next((node for node in places[0] if all(node in others for others in places)), None)
        mark, text = "✓" if node else "→" if all(met) else "·", on_one_line(value)
        where = f"   (your {code.place(node)})" if node else ""
        lines.append(f"  {mark} {name}: {text if len(text) <= WIDEST else text[:WIDEST] + ' …'}{where}")
        met.append(node)
    if not lines:
        return ""
    legend = "→ is the first of these that your code does not compute. Another route may not need it."
    legend = (
        "Your code has all of these, so look at what else it does, and at how it combines them."
        if all(met)
        else legend
    )
    return "\n".join(["One way to work it out, on this input:", *lines, legend])


def steps_reached(exercise: Exercise, case: Case, trace: Trace) -> set[int]:
    return {i for i, step in enumerate(case.steps) if step is not None and _places(exercise, case, i, trace)}


def _places(exercise: Exercise, case: Case, index: int, trace: Trace) -> list[ast.expr]:
    """The expressions that have a step's value, with those that compute it ahead of those that only name it."""
    step, size = np.asarray(case.steps[index], dtype=float), np.size(case.steps[index])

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

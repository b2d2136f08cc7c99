"""Saying where a repair was found. The student is shown the place, and never the change."""

from collections.abc import Iterator

from mdcourse.checking.diagnosis.code import Code
from mdcourse.checking.diagnosis.repair import Change, Repair, Trial
from mdcourse.checking.exercise import Case, Exercise
from mdcourse.checking.values import on_one_line

FEWEST_INPUTS = 4  # of an answer that is not random: on fewer, a wrong change can be right by chance
WIDEST = 60


def repair_pointers(code: Code, exercise: Exercise, trials: list[Trial], deadline: float) -> Iterator[str]:
    if not exercise.kind.must_return or exercise.kind.calls == 1 and len(trials) < FEWEST_INPUTS:
        return
    repair, outcome = (
        Repair(code, exercise, trials, deadline),
        f"your function right on all {len(trials)} inputs",
    )
    step = repair.misplaced_step()
    changes = list(filter(None, [repair.change_behind(step.node)])) if step else repair.changes()
    if not (step or changes) and repair.partial:
        change, parts = repair.partial
        step, changes = (None, [change]) if change.nudge else (change, [])
        outcome = f"your {' and '.join(sorted(parts))} right on every input, though not yet the rest"
    if step:
        yield _about_a_step(step, repair, exercise, trials[0][0].case) + (
            ""
            if changes
            else f" The fault is there or in what goes into it: that value makes {outcome}.\n"
            + code.underlined(step.node)
        )
    if len(changes) > 1:
        yield f"There are {len(changes)} small changes that, together, make {outcome}."
    for change in changes:
        place = change.code.place(change.node)
        said = f"One is on {place}." if len(changes) > 1 else f"One small change on {place} makes {outcome}."
        if right := repair.step_at(change.node):
            said = f"On {place} you have {right}, rightly, but its later use is not right."
        yield f"{said} Look there first. It may be a matter of {change.nudge}.\n{change.code.underlined(change.node)}"


def _about_a_step(change: Change, repair: Repair, exercise: Exercise, case: Case) -> str:
    assert change.step is not None
    code, own = change.code, repair.value_of(change.node, case.steps[change.step])
    said = f"On {code.place(change.node)}, {code.text(change.node)} should be {exercise.steps[change.step]}."
    right, theirs = on_one_line(case.steps[change.step]), on_one_line(own)
    is_brief = own is not None and max(len(right), len(theirs)) <= WIDEST
    return said + f" On the input below that is {right}, and you have {theirs}." * is_brief

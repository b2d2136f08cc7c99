"""Reaching a verdict from what an answer was seen to do. In the grader, this runs outside the sandbox."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mdcourse.checking.calling import Observation
from mdcourse.checking.exercise import Case, Exercise, Question, parts_of
from mdcourse.checking.kinds.formula import Formula
from mdcourse.checking.values import as_numbers, close, listed
from mdcourse.checking.verdicts import CheckFailed, Endless, KnownMistake, NotAttempted

Observer = Callable[[Question], Observation]
NUDGE = 1e-4
AWKWARD = (
    "Look at what those return. A SymPy number needs float() around it, an array needs its full shape, and the "
    "result of sp.diff must be typed in. Until then, the cells that run your code wait."
)


class Attempt(NamedTuple):
    case: Case
    got: Any = None
    fault: str | None = None
    error: CheckFailed | None = None
    breach: str = ""


def attempts_at(
    exercise: Exercise, cases: Sequence[Case], observer: Observer, mended: Collection[str] = ()
) -> list[Attempt]:
    attempts: list[Attempt] = []
    for case in (case.fair_to(mended) for case in cases):
        try:
            got, breach = observer(exercise.question(case, mended))
            attempts.append(Attempt(case, got, exercise.kind.fault(got, case.expect), breach=breach))
        except (NotAttempted, KnownMistake):
            raise
        except CheckFailed as error:
            attempts.append(Attempt(case, fault=error.diagnosis, error=error))
            if isinstance(error, Endless):
                break
    return attempts


def wrong_among(
    names: Collection[str],
    exercises: Mapping[str, Exercise],
    observer: Observer,
    known: Mapping[str, bool] = {},
) -> list[str]:
    """Those that fail their own visible cases, in the lesson's order. Of some it is `known` whether they pass."""
    wrong: list[str] = []
    for name in (name for name in exercises if name in names):
        is_right = known[name] if name in known else _is_right(exercises[name], observer, wrong)
        wrong += [name] * (not is_right)
    return wrong


def _is_right(exercise: Exercise, observer: Observer, mended: Collection[str]) -> bool:
    attempts = (
        attempt for case in exercise.cases for attempt in attempts_at(exercise, [case], observer, mended)
    )
    try:
        return not any(attempt.fault or attempt.breach for attempt in attempts)
    except CheckFailed:
        return False


def judge(
    exercise: Exercise, cases: Sequence[Case], exercises: Mapping[str, Exercise], observer: Observer
) -> str:
    """Raise unless the answer earns its points. Returns a remark, if it earns them despite an earlier mistake."""
    attempts, remark = _fairest_attempts(exercise, cases, exercises, observer)
    if _is_wrong(attempts):
        objective = exercises.get(getattr(exercise.kind, "maximises", ""))
        slopes = _slopes_at(attempts, objective, observer) if objective else None
        if objective and slopes == [] and _uses_every_input(exercise, attempts[0], observer):
            return (
                f"It follows from your {objective.name}, so it earns its points. But that is not right, and so "
                "neither is this: mend both before you build on them."
            )
        preface = ""
        if objective and slopes:
            preface = (
                f"Your update does not set the derivative of your {objective.name} in {slopes[0]} to zero."
            )
        raise _verdict(exercise, attempts, preface)
    if breach := next((attempt.breach for attempt in attempts if attempt.breach), ""):
        raise KnownMistake(exercise.name, f"The values are right. {breach}")
    return remark


def is_right_given_its_parts(exercise: Exercise, observer: Observer) -> bool:
    """With their recorded results, which spares the student's own: those may take seconds in a loop."""
    if not (parts := parts_of(exercise.cases)) or any(case.with_toys for case in exercise.cases):
        return False
    return _is_right(exercise, observer, parts)


def resting_on(wrong: Collection[str]) -> str:
    return f"It earns its points, but rests on {listed(wrong)}, which you have yet to get right." * bool(
        wrong
    )


def _fairest_attempts(
    exercise: Exercise, cases: Sequence[Case], exercises: Mapping[str, Exercise], observer: Observer
) -> tuple[list[Attempt], str]:
    """With stand-ins for the earlier parts that would let it down, and a remark on those."""
    parts = parts_of(cases)
    # An earlier part may be wrong on hidden inputs alone, and has then paid for it.
    is_hidden = cases is not exercise.cases
    if parts and is_hidden and not _is_wrong(lent := attempts_at(exercise, cases, observer, parts)):
        return lent, ""
    mended = wrong_among(parts, exercises, observer)
    attempts = attempts_at(exercise, cases, observer, mended)
    # A part can be right, and yet too slow for a loop, or awkward to build on.
    error = next((attempt.error for attempt in reversed(attempts) if attempt.error), None)
    if error and parts > set(mended):
        lent = attempts_at(exercise, cases, observer, parts)
        if isinstance(error, Endless) and not isinstance(lent[-1].error, Endless):
            advice = "If one calls sp.solve, type in the result."
            return lent, f"It earns its points, but its earlier parts are very slow. {advice}"
        if not _is_wrong(lent):
            return (
                lent,
                f"It earns its points, but stops with your own earlier parts. {error.diagnosis}\n{AWKWARD}",
            )
    if mended and _is_wrong(attempts) and not _is_wrong(own := attempts_at(exercise, cases, observer)):
        return (
            own,
            f"It earns its points. Check it again once {listed(mended)} is right: two faults can cancel.",
        )
    return attempts, resting_on(mended)


def _is_wrong(attempts: list[Attempt]) -> bool:
    return any(attempt.fault for attempt in attempts)


def _slopes_at(attempts: list[Attempt], objective: Exercise, observer: Observer) -> list[str] | None:
    """The parameters in which the student's own objective is not level at their update. None if that cannot be told."""
    assert isinstance(objective.kind, Formula)
    names = objective.kind.up_to
    probe = replace(objective, kind=replace(objective.kind, factors=(1 - NUDGE, 1 + NUDGE)))
    sloping = np.zeros(len(names), dtype=bool)
    for attempt in attempts:
        if (update := as_numbers(attempt.got)) is None or update.size != len(names) or not update.all():
            return None
        known = attempt.case.inputs | dict(zip(names, update.flat))
        try:
            got = observer(probe.question(Case(**{key: known[key] for key in objective.cases[0].inputs}))).got
        except CheckFailed:
            return None
        if (changes := as_numbers(got)) is None or changes.shape != (len(names), 2):
            return None
        # A nudge each way changes it in the same direction at a stationary point, and in opposite ones on a slope.
        if not (np.abs(changes) > 0).all():
            return None
        sloping |= changes.prod(axis=1) < 0
    return [name for name, slopes in zip(names, sloping) if slopes]


def _uses_every_input(exercise: Exercise, attempt: Attempt, observer: Observer) -> bool:
    """A mistake that makes the problem easier is not followed through."""
    inputs = attempt.case.inputs
    moved = (Case(**inputs | {name: 0.9 * value + 0.01}) for name, value in inputs.items())
    return not any(close(observer(exercise.question(case)).got, attempt.got) for case in moved)


def _verdict(exercise: Exercise, attempts: list[Attempt], preface: str) -> CheckFailed:
    case, got, fault, error, _ = next(attempt for attempt in attempts if attempt.fault)
    n_right = sum(not attempt.fault for attempt in attempts)
    given = f"Yours is right on {n_right} of the {len(attempts)} inputs. " * bool(n_right)
    given += f"The one below {case.about}. " * bool(n_right and case.about)
    given = f"{given.strip()}\nFor the input\n{case}".lstrip()
    if case.toys:
        given = (
            "An earlier part is not right yet, so simple made-up functions took the place of all of them: "
            f"{listed(case.toys)}. The numbers here are theirs. This tests only how you call the parts, and "
            f"what you do next.\n\n{given}"
        )
    if error:
        error.details = f"{error.details}\n\n{given}".strip()
        return error
    details = f"{given}\n{exercise.kind.evidence(got, case.expect, case.inputs)}".strip()
    if message := _known_mistake(exercise, attempts):
        return KnownMistake(exercise.name, message, details)
    return CheckFailed(exercise.name, preface or str(fault), details)


def _known_mistake(exercise: Exercise, attempts: list[Attempt]) -> str | None:
    """A mistake is named only if it gives what the student got on every case, whether right or wrong."""
    known = [attempt for attempt in attempts if attempt.case.mistaken]
    for index, message in enumerate(exercise.mistakes):
        pairs = [(attempt, attempt.case.mistaken[index]) for attempt in known]
        pairs = [(attempt, value) for attempt, value in pairs if value is not None and not attempt.error]
        if any(attempt.fault for attempt, _ in pairs) and all(
            exercise.kind.resembles(attempt.got, value, attempt.case.expect) for attempt, value in pairs
        ):
            return message
    return None

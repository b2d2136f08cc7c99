"""Finding the place of a mistake, by changing a copy of the student's code until it is right on every visible input."""

import ast
import time
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, takewhile
from typing import Any, NamedTuple

import numpy as np

from mdcourse.checking.calling import Guarded, standing_in
from mdcourse.checking.diagnosis.code import Code
from mdcourse.checking.diagnosis.edits import alterations
from mdcourse.checking.diagnosis.steps import steps_reached
from mdcourse.checking.diagnosis.templates import NUMPY, filled, wrappings
from mdcourse.checking.exercise import Exercise, Question
from mdcourse.checking.judging import Attempt
from mdcourse.checking.values import close, count_numbers

STEPS, TURNS = "_mdcourse_steps", "_mdcourse_turns"
SECONDS = 0.1  # for one call of the changed code
SCREENS = (40, 400)  # a random answer is tried on small samples first
GRACE = 0.2  # seconds past the deadline, to finish with a change that looks right
MOST_CHANGES = 3
MOST_CONFIRMED = 4
LARGE = 100
JOINS = {"+": "a term", "-": "a term", "*": "a factor", "/": "a factor"}
Trial = tuple[Attempt, Question]


class Change(NamedTuple):
    code: Code
    node: Any
    new: ast.AST
    nudge: str = ""  # empty if it puts a step in the node's place
    step: int | None = None


class Repair:
    """The first of the `trials` is one that fails."""

    def __init__(self, code: Code, exercise: Exercise, trials: list[Trial], deadline: float) -> None:
        self._code, self._exercise, self._trials, self._deadline = code, exercise, trials, deadline
        self._first, question = trials[0]
        # Nearly every change is wrong, and one that squares a size must be found out before it meets a large one.
        self._small_first = sorted(trials, key=lambda trial: any(map(_is_large, trial[1].inputs.values())))
        code.namespace[NUMPY] = np
        self._original, self._trace = code.copy(), code.trace(question, SECONDS)
        self._reached = steps_reached(exercise, self._first.case, self._trace)
        is_usable = not getattr(exercise.kind, "up_to", ())
        self._steps = [i for i, value in enumerate(self._first.case.steps) if value is not None and is_usable]
        # Where a result has parts, each may have a mistake of its own, so mending one is worth telling.
        self._right_parts = set.intersection(*(self._parts_right(own.got, own) for own, _ in trials))
        self.partial: tuple[Change, set[str]] | None = None

    def misplaced_step(self) -> Change | None:
        """The first expression that, given the value of one of the solution's steps, makes all the rest right."""
        unfinished = [node for node in reversed(self._code.expressions) if node not in self._trace]
        nodes = [*self._trace, *unfinished * bool(self._first.error)]
        changes = (self._with_step(node, i) for node in nodes for i in self._steps)
        return self._first_that_mends(filter(self._could_be_meant, changes))

    def _with_step(self, node: ast.expr, index: int) -> Change:
        """In a loop, each turn gets the step's next entry."""
        is_by_turns = self._is_by_turns(node, self._first.case.steps[index])
        template = f"next({TURNS}[{index}])" if is_by_turns else f"{STEPS}[{index}]"
        return Change(self._code, node, filled(template), step=index)

    def _is_by_turns(self, node: ast.expr, step: Any) -> bool:
        values = self._trace.get(node, [])
        own = self.value_of(node)
        return (
            own is not None and np.shape(step) == (len(values), *own.shape) and self._code.is_in_a_loop(node)
        )

    def changes(self, most: int = MOST_CHANGES) -> list[Change]:
        """The fewest small changes that make it right, if any are found in time."""
        nodes = [*self._trace, *(node for node in self._code.owners if node not in self._trace)]
        nodes = [node for node in nodes if hasattr(node, "lineno")]
        if change := self._first_that_mends(chain(self._alterations(nodes), self._wrappings(nodes))):
            return [change]
        # One change is likelier than several, but there are so many additions that they get only half the time.
        halfway = (time.monotonic() + self._deadline) / 2
        if change := self._first_that_mends(
            takewhile(lambda _: time.monotonic() < halfway, self._additions(nodes))
        ):
            return [change]
        return self._one_step_further(nodes, most)

    def change_behind(self, spoilt: ast.expr) -> Change | None:
        """One that mends this expression: within it, or else in what was worked out before it."""
        within = [node for node in reversed(list(ast.walk(spoilt))) if hasattr(node, "lineno")]
        before = [
            node for node in takewhile(lambda node: node is not spoilt, self._trace) if node not in within
        ]
        edits = (own(nodes) for nodes in (within, before) for own in (self._alterations, self._wrappings))
        return self._first_that_mends(chain(*edits, self._additions(within)))

    def _one_step_further(self, nodes: list[Any], most: int) -> list[Change]:
        """A change that reaches another of the steps, and the changes that then finish the job."""
        if most == 1 or not set(self._steps) - self._reached:
            return []
        for change in self._alterations([node for node in nodes if not isinstance(node, ast.Name)]):
            if time.monotonic() > self._deadline:
                break
            with self._code.changed(change.node, change.new):
                code = self._code.copy()
            after = Repair(code, self._exercise, self._trials, self._deadline)
            if after._reached > self._reached and (rest := after.changes(most=most - 1)):
                return [change, *rest]
        return []

    def step_at(self, node: Any) -> str | None:
        """The step that this expression computes, if any. On one input alone, it might do so by chance."""
        if node not in self._trace or isinstance(node, ast.Name | ast.Constant):
            return None
        steps = set(range(len(self._exercise.steps)))
        for attempt, question in self._trials[:MOST_CONFIRMED]:
            if values := self._code.trace(question, SECONDS).get(node):
                steps &= steps_reached(self._exercise, attempt.case, {node: values})
        return self._exercise.steps[min(steps)] if steps else None

    def value_of(self, node: Any, step: Any = None) -> np.ndarray | None:
        """Its last value; or all of them, if it makes this `step` one entry at a time."""
        values = self._trace.get(node, [None])
        own = values if step is not None and self._is_by_turns(node, step) else values[-1]
        return self._exercise.kind.number(own, self._first.case.inputs)

    def _could_be_meant(self, change: Change) -> bool:
        """A step can mend things by a detour, in a place where the student never meant it."""
        node, step = change.node, self._first.case.steps[change.step or 0]
        is_argument = isinstance(node, ast.Name) and node.id not in self._code.assigned(node)
        if is_argument or isinstance(node, ast.Constant) and self._exercise.kind.calls > 1:
            return False
        if (own := self.value_of(node, step)) is None:
            return node not in self._trace
        if isinstance(node, ast.List | ast.Tuple) and not np.isfinite(own).any():
            return False
        first, *later = self._trace[node]
        if close(own, step) or np.asarray(first).dtype == bool != np.asarray(step).dtype:
            return False
        if later and not self._is_by_turns(node, step):
            return bool(np.isfinite(own).all()) and close(first, own) and own.size == np.size(step)
        return own.size == np.size(step) or bool(own.ndim and np.ndim(step))

    def _alterations(self, nodes: list[Any]) -> Iterator[Change]:
        """Another variable comes last, being the likeliest to be right by a detour."""
        for node in sorted(nodes, key=lambda node: isinstance(node, ast.Name)):
            if not isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(node, ast.Tuple):
                yield from (Change(self._code, node, *edit) for edit in alterations(node, self._code))

    def _wrappings(self, nodes: list[Any]) -> Iterator[Change]:
        found = [
            (rank, Change(self._code, node, filled(template, node), nudge))
            for node in nodes
            if node in self._trace
            for rank, template, nudge in wrappings(self._trace[node][-1], self.value_of(node))
            # So much mends a word or a yes-or-no by chance that only the first, a negation, is believed.
            if rank == 0 or not isinstance(self._first.case.expect, str | bool)
        ]
        yield from (change for _, change in sorted(found, key=lambda pair: pair[0]))

    def _additions(self, nodes: list[Any]) -> Iterator[Change]:
        code, nodes = self._code, [node for node in reversed(nodes) if self.value_of(node) is not None]
        known = {node.id: self._trace[node][-1] for node in nodes if isinstance(node, ast.Name)}
        arrays = {
            name: value
            for name, value in (self._first.case.inputs | known).items()
            if count_numbers(value) > 1
        }
        masks = [
            mask
            for name, own in arrays.items()
            if np.asarray(own).dtype == bool
            for mask in (name, f"~{name}")
        ]
        masks += [
            f"~np.isnan({name})" for name, own in arrays.items() if np.isnan(np.asarray(own, float)).any()
        ]
        for node in (node for node in nodes if count_numbers(self.value_of(node)) > 1):
            yield from (
                Change(code, node, filled(f"_[{own}]", node), "which entries take part") for own in masks
            )
        for i in self._steps:
            nudge = f"what it leaves out: {self._exercise.steps[i]}"
            for node in (node for node in nodes if not isinstance(node, ast.Compare | ast.BoolOp)):
                yield from (
                    Change(code, node, filled(f"_ {join} {STEPS}[{i}]", node), nudge, i) for join in JOINS
                )
        for node in nodes:
            for other in [*code.variables(node), *(f"len({name})" for name in arrays)]:
                for join, what in JOINS.items():
                    yield Change(
                        code,
                        node,
                        filled(f"_ {join} {other}", node),
                        f"{what} that is missing, or counted once too often",
                    )

    def _first_that_mends(self, changes: Iterable[Change]) -> Change | None:
        for change in changes:
            if time.monotonic() > self._deadline:
                break
            with self._code.changed(change.node, change.new):
                try:
                    if self._mends(change, self._code.compiled()):
                        return change
                except Exception:
                    continue
        return None

    def _parts_right(self, got: Any, attempt: Attempt) -> set[str]:
        sides = self._exercise.kind.sides(got, attempt.case.expect)
        return {
            name for name, pair in sides.items() if close(pair[0], pair[1], self._exercise.kind.tolerance)
        }

    def _supply_steps(self, attempt: Attempt) -> None:
        steps = [np.copy(own)[()] for own in attempt.case.steps]
        self._code.namespace.update({STEPS: steps, TURNS: [cycle(np.atleast_1d(own)) for own in steps]})

    def _spoils_a_step(self, change: Change) -> bool:
        """Two wrongs can make a right: the change as it stands must not undo what the student had right."""
        spoilt = self._reached - set([] if change.nudge else self._exercise.sources[change.step or 0])
        for attempt, question in self._trials[:2]:
            self._supply_steps(attempt)
            case, changed = attempt.case, self._code.copy()
            had = steps_reached(self._exercise, case, self._original.trace(question, SECONDS))
            spoilt = spoilt & had - steps_reached(self._exercise, case, changed.trace(question, SECONDS))
        return bool(spoilt)

    def _mends(self, change: Change, function: Any) -> bool:
        kind, is_whole, parts = self._exercise.kind, True, None
        trials = [
            trial
            for trial in self._small_first
            if change.step is None or trial[0].case.steps[change.step] is not None
        ]
        for size in [*SCREENS * (kind.calls > 1), None]:
            for attempt, question in trials:
                self._supply_steps(attempt)
                with standing_in(self._code.namespace, question.parts):
                    answer = Guarded(function, question, SECONDS, watched=size or 1)
                    got = kind.observe(answer, question.inputs, size or question.calls)
                is_idle = size and attempt is self._first and _is_start_of(got, attempt.got)
                if is_idle or time.monotonic() > self._deadline + GRACE:
                    return False
                right = self._parts_right(got, attempt)
                parts = right if parts is None else parts & right
                is_whole &= kind.fault(got, attempt.case.expect) is None
                if not is_whole and (self.partial or self._first.error or not parts > self._right_parts):
                    return False
        if self._spoils_a_step(change):
            return False
        if not is_whole and parts:
            self.partial = change, parts - self._right_parts
        return is_whole


def _is_large(value: Any) -> bool:
    return count_numbers(value) > LARGE or isinstance(value, int) and value > LARGE


def _is_start_of(sample: Any, longer: Any) -> bool:
    """Then the change has done nothing to the draws."""
    is_arrays = isinstance(sample, np.ndarray) and isinstance(longer, np.ndarray)
    return is_arrays and np.array_equal(sample, longer[: len(sample)], equal_nan=True)

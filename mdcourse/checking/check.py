"""The `check` that a lesson's test cells call."""

import contextlib
import inspect
import json
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from IPython import get_ipython

from mdcourse.checking.calling import SECONDS, Guarded, captured_output, observe
from mdcourse.checking.diagnosis import explain
from mdcourse.checking.encoding import decode, unpacked
from mdcourse.checking.exercise import Case, Exercise, parts_of
from mdcourse.checking.judging import judge, wrong_among
from mdcourse.checking.kinds.form import RIGHT_FORM, Form
from mdcourse.checking.verdicts import CheckFailed, CodeFailed, Endless, NotAttempted, wrapped
from mdcourse.student import history


class Checks:
    """A lesson's exercises. `check(name)` tries the visible cases, `check(name, *cases)` those given.

    A bundled lesson's are in a JSON file beside its `module`. A class's lesson carries its own, to be `loaded`.
    """

    def __init__(self, module: str | None = None) -> None:
        self._module = module
        # Of each random answer, which is slow to try: whether it passed, and the functions that there were then.
        self._verdicts: dict[str, tuple[bool, dict[str, Any]]] = {}

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        path = Path(self._module).with_suffix(".json") if self._module else None
        return decode(json.loads(path.read_bytes())) if path and path.exists() else {}

    @staticmethod
    def loaded(text: str) -> "Checks":
        checks = Checks()
        checks.exercises = dict(unpacked(text))
        return checks

    def __call__(self, name: str, *hidden: Case) -> None:
        if name not in self.exercises:
            raise NotAttempted(name, "there is no check of that name. Run the set-up cell at the top first.")
        exercise = self.exercises[name]
        is_form = isinstance(exercise.kind, Form)
        # Looking the answer up by name lets us explain a cell that was not run, where Python would not.
        namespace = inspect.currentframe().f_back.f_globals  # type: ignore[union-attr]
        if run := None if hidden else history.current:
            run.passes[name] = None
            # An earlier version of the function may still be there, and might even pass.
            if name in run.broken:
                raise CodeFailed(
                    name, "Its cell did not run. Mend the error shown under it, and run it again."
                )
        try:
            if get_ipython() and not hidden:
                self._present(exercise, namespace)
            with captured_output(is_shown=True):
                remark = judge(
                    exercise, hidden or exercise.cases, self.exercises, partial(observe, namespace)
                )
        except CheckFailed as failure:
            self._remember(exercise, False, namespace, hidden)
            if not (hidden or is_form or isinstance(failure, NotAttempted | Endless)):
                failure.details = explain(exercise, self.exercises, namespace, failure.diagnosis).around(
                    failure.details
                )
            raise
        self._remember(exercise, None if remark else True, namespace, hidden)
        remark = RIGHT_FORM if is_form else remark
        print(wrapped(f"✓ {name}: " + ("the hidden tests pass too." if hidden else remark or "correct.")))
        if run:
            run.record_pass(name, set(self.exercises))

    def _remember(
        self, exercise: Exercise, is_right: bool | None, namespace: dict, hidden: Sequence[Case]
    ) -> None:
        self._verdicts.pop(exercise.name, None)
        if exercise.kind.calls > 1 and is_right is not None and not hidden:
            functions = {key: own for key, own in namespace.items() if inspect.isfunction(own)}
            self._verdicts[exercise.name] = (
                is_right,
                functions | {exercise.name: namespace.get(exercise.name)},
            )

    @staticmethod
    def _present(exercise: Exercise, namespace: dict) -> None:
        question = exercise.question(exercise.cases[0])
        # Whatever goes wrong here, the verdict will say it better.
        with contextlib.suppress(Exception), captured_output(is_shown=False):
            exercise.kind.present(Guarded(namespace.get(exercise.name), question, SECONDS), question.inputs)

    def passed(self, *names: str) -> bool:
        """For a cell that runs the student's own answers: whether they are right. If not, it says which is not."""
        namespace = inspect.currentframe().f_back.f_globals  # type: ignore[union-attr]
        known = {
            name: is_right
            for name, (is_right, functions) in self._verdicts.items()
            if all(namespace.get(key) is own for key, own in functions.items())
        }
        cases = [case for name in names for case in self.exercises[name].cases]
        with captured_output(is_shown=False):
            wrong = wrong_among(
                {*names, *parts_of(cases)}, self.exercises, partial(observe, namespace), known
            )
        if wrong:
            print(wrapped(f"○ This cell runs your own code. It is waiting for: {', '.join(wrong)}."))
        return not wrong

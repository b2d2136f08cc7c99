"""An exercise as students get it: inputs, and the values that the solution gave on them. There is no code in it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mdcourse.checking.kinds.value import Value
from mdcourse.checking.values import show

# Each call that the solution made to an earlier part: a fingerprint of its arguments, and its result.
Calls = list[tuple[np.ndarray, Any]]
# What stands in for an earlier part: those, or else the text of a toy that takes the same arguments.
Parts = dict[str, Calls | str]


class Case:
    """The arguments of one call, in the order of the signature. A list reaches the answer as an array.

    `expect` is a number, a list (for an array), a string, a tuple of those, or a `Random`. `about` says what is
    special here, to a student who gets the ordinary cases right.
    """

    # The same call with toys for its earlier parts, where their arguments cannot be foreseen.
    with_toys: "Case | None" = None

    def __init__(self, *, expect: Any = None, about: str = "", **inputs: Any) -> None:
        self.expect, self.about = expect, about
        self.inputs: dict[str, Any] = {
            key: np.array(own) if isinstance(own, list) else own for key, own in inputs.items()
        }
        self.steps: list[Any] = []  # the value of each of the exercise's steps
        self.mistaken: list[Any] = []  # what each of its mistakes gives
        self.parts: Parts = {}

    @property
    def toys(self) -> Parts:
        return {name: toy for name, toy in self.parts.items() if isinstance(toy, str)}

    def fair_to(self, mended: Collection[str]) -> "Case":
        return self.with_toys if self.with_toys and self.parts.keys() & mended else self

    def __str__(self) -> str:
        return "\n".join(show(name, value) for name, value in self.inputs.items())


def parts_of(cases: Iterable[Case]) -> set[str]:
    """The earlier parts that the solution calls on any of these."""
    return {name for case in cases for name in case.parts}


class Question(NamedTuple):
    """All that the student's side is told of a case."""

    name: str
    kind: Value
    may_use_mdlib: bool
    inputs: dict[str, Any]
    calls: int
    parts: Parts


@dataclass
class Exercise:
    name: str
    kind: Value
    cases: list[Case]
    steps: list[str] = field(default_factory=list)
    sources: list[list[int]] = field(default_factory=list)  # for each step, those that it is worked out from
    mistakes: list[str] = field(default_factory=list)
    may_use_mdlib: bool = False

    def question(self, case: Case, mended: Collection[str] = ()) -> Question:
        """`mended` names the earlier parts whose right results stand in for the student's."""
        parts = {name: calls for name, calls in case.parts.items() if name in mended} | case.toys
        calls = getattr(case.expect, "calls", self.kind.calls)
        return Question(self.name, self.kind, self.may_use_mdlib, case.inputs, calls, parts)

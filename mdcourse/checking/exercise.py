"""What an exercise is made of: cases to try, and mistakes to recognise."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from mdcourse.checking.values import RTOL, close, show


def _as_array(value: Any) -> Any:
    return np.array(value) if isinstance(value, list) else value


def _fresh(value: Any) -> Any:
    """A deep copy, by a shorter way where there is one: a random answer is called thousands of times."""
    if isinstance(value, int | float | str) or callable(value):
        return value
    return value.copy() if isinstance(value, np.ndarray) and value.dtype != object else deepcopy(value)


class Case:
    """The arguments of one call, in the order of the signature, and what the call should return.

    A list argument reaches the answer as an array. `expect` is a number, a list (for an array), a string,
    a tuple of those, or a `Random`.
    """

    def __init__(self, *, expect: Any, **inputs: Any) -> None:
        self.expect = expect
        self.inputs = {name: _as_array(value) for name, value in inputs.items()}

    def arguments(self) -> list[Any]:
        """Fresh copies, so an answer that writes into its input spoils nothing."""
        return [_fresh(value) for value in self.inputs.values()]

    def __str__(self) -> str:
        return "\n".join(show(name, value) for name, value in self.inputs.items())


@dataclass(frozen=True)
class Mistake:
    """A message, and how to tell that it applies: the value that the mistake `gives`, or a test, `when`.

    Either function takes, by name, any of a case's inputs, `right` (the expected value) and `got`.
    """

    message: str
    gives: Callable[..., Any] | None = None
    when: Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        if (self.gives is None) == (self.when is None):
            raise TypeError("A Mistake takes either gives= or when=.")

    def explains(self, case: Case, got: Any) -> bool:
        function: Any = self.gives or self.when
        right = (
            tuple(map(_as_array, case.expect)) if isinstance(case.expect, tuple) else _as_array(case.expect)
        )
        known = deepcopy(case.inputs) | {"right": right, "got": got}
        arguments = [known[name] for name in inspect.signature(function).parameters]
        try:
            with np.errstate(all="ignore"):
                value = function(*arguments)
                return close(got, value) if self.gives else bool(value)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            # `got` can be anything at all, and a test that cannot read it does not explain it.
            return False


class Exercise:
    """A function to write. `returns` names the parts of a tuple; `mistakes` are tried in order."""

    def __init__(
        self,
        name: str,
        *cases: Case,
        mistakes: list[Mistake],
        returns: tuple[str, ...] = (),
        may_use_mdlib: bool = False,
        tolerance: float = RTOL,
    ) -> None:
        self.name = name
        self.cases = cases
        self.mistakes = mistakes
        self.returns = returns
        self.may_use_mdlib = may_use_mdlib
        self.tolerance = tolerance

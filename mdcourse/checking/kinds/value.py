"""An answer that returns numbers, a word, or several of those."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mdcourse.checking.values import RTOL, as_numbers, as_parts, close, show, wrong_form

Function = Callable[..., Any]
UNEXPECTED = "is not what was expected."


@dataclass(frozen=True)
class Value:
    """`returns` names the parts of a tuple. Only `observe` and `present` run beside the student's code."""

    returns: tuple[str, ...] = ()
    tolerance: float = RTOL
    calls: ClassVar[int] = 1
    must_return: ClassVar[bool] = True

    def observe(self, function: Function, inputs: dict[str, Any], calls: int) -> Any:
        """What the function does on these inputs, as numbers, text and tuples."""
        return function(*inputs.values())

    def is_whole(self, got: Any, calls: int) -> bool:
        """Could `observe` have returned this? What comes out of the sandbox might be anything."""
        return True

    def present(self, function: Function, inputs: dict[str, Any]) -> None:
        """Show the student their answer, in a notebook."""

    def expectation(self, got: Any) -> Any:
        """What to expect of others, given that the solution `got` this."""
        if self.returns and (parts := as_parts(got, len(self.returns))):
            return tuple(map(_plain, parts))
        return _plain(got)

    def fault(self, got: Any, expect: Any) -> str | None:
        if close(got, expect, self.tolerance):
            return None
        if not isinstance(expect, tuple):
            return self._difference(got, expect, "Your result")
        if (parts := as_parts(got, len(expect))) is None:
            return f"Return {len(expect)} things, in this order: {', '.join(self.returns)}."
        if close(parts[::-1], expect, self.tolerance):
            return f"The values are right but out of order. Return {', '.join(self.returns)}."
        names = self.returns or tuple(f"part {i + 1}" for i in range(len(expect)))
        right = [name for name, *pair in zip(names, parts, expect) if close(pair[0], pair[1], self.tolerance)]
        name, part, wanted = next(row for row in zip(names, parts, expect) if row[0] not in right)
        praise = f" Right on this input: {', '.join(right)}." if right else ""
        return self._difference(part, wanted, f"Your value for {name}") + praise

    def _difference(self, got: Any, expect: Any, label: str) -> str:
        if isinstance(expect, str):
            return f"{label} {UNEXPECTED}"
        if problem := wrong_form(got, np.shape(expect), label):
            return problem
        if np.isnan(np.asarray(got, dtype=float)).sum() > np.isnan(expect).sum():
            return f"{label} contains NaN."
        if close(got, expect, max(1e-3, 3 * self.tolerance)):
            return f"{label} is close, but not close enough."
        return f"{label} {UNEXPECTED}"

    def evidence(self, got: Any, expect: Any, inputs: dict[str, Any]) -> str:
        return f"the results are\n{show('expected', expect)}\n{show('   yours', got)}"

    def remember(self, got: Any, expect: Any) -> Any:
        """What to keep of a mistake's result, to know it again."""
        return self.expectation(got)

    def resembles(self, got: Any, remembered: Any, expect: Any) -> bool:
        return close(got, remembered, self.tolerance)

    def sides(self, got: Any, expect: Any) -> dict[str, tuple[Any, Any]]:
        """Each part of the result that can be compared alone, beside its right value."""
        if not isinstance(expect, tuple):
            return {"result": (got, expect)}
        return dict(zip(self.returns, zip(as_parts(got, len(expect)) or [], expect)))

    def number(self, value: Any, inputs: dict[str, Any]) -> np.ndarray | None:
        """One of the values that the code computes along the way, as numbers."""
        return as_numbers(value)


def _plain(value: Any) -> Any:
    if isinstance(value, str) or as_numbers(value) is None:
        return value if isinstance(value, str) else None
    return np.array(value if np.asarray(value).dtype == bool else as_numbers(value))[()]

"""Comparing and showing what an answer returns, whatever container it comes in."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

RTOL = 1e-5
ATOL = 1e-8
LONGEST = 600
DEEPEST = 8  # lists within lists


def as_numbers(value: Any) -> np.ndarray | None:
    """`value` as an array of floats, or None if it is not made of numbers."""
    is_candidate = isinstance(value, Sequence) or hasattr(value, "__array__") or hasattr(value, "__float__")
    if not is_candidate or _is_bottomless(value):
        return None
    try:
        array = np.asarray(value)
        is_numeric = array.dtype.kind == "O" and all(hasattr(item, "__float__") for item in array.flat)
        return array.astype(float) if is_numeric or array.dtype.kind in "fiub" else None
    except (OverflowError, TypeError, ValueError):
        return None


def _is_bottomless(value: Any) -> bool:
    """NumPy would fill the memory in following a list that holds itself."""
    for _ in range(DEEPEST):
        if not (isinstance(value, list | tuple) and value):
            return False
        value = value[0]
    return True


def count_numbers(value: Any) -> int:
    return 0 if (numbers := as_numbers(value)) is None else numbers.size


def as_parts(value: Any, count: int) -> list[Any] | None:
    """The parts of a tuple, or of a list or array used as one."""
    is_sequence = isinstance(value, tuple | list | pd.Series) or getattr(value, "ndim", 0) > 0
    return list(value) if is_sequence and len(value) == count else None


def has_shape(numbers: np.ndarray, shape: tuple[int, ...]) -> bool:
    """One number is one number, however many brackets it comes in."""
    return numbers.shape == shape or numbers.size == 1 == np.prod(shape)


def close(got: Any, expected: Any, tolerance: float = RTOL) -> bool:
    """Does `got` equal `expected`, up to rounding and the choice of container?"""
    if isinstance(expected, tuple):
        parts = as_parts(got, len(expected))
        return parts is not None and all(close(*pair, tolerance) for pair in zip(parts, expected))
    if isinstance(expected, str):
        return isinstance(got, str) and got.strip().casefold() == expected.casefold()
    numbers, wanted = as_numbers(got), np.asarray(expected, dtype=float)
    if numbers is None or not has_shape(numbers, wanted.shape):
        return False
    return bool(agree(numbers, wanted, tolerance).all())


def agree(got: Any, expected: Any, tolerance: float = RTOL) -> np.ndarray:
    """`np.isclose` with NaN equal to NaN, at a tenth of its cost: a diagnosis compares thousands of values."""
    with np.errstate(all="ignore"):
        is_near = (np.abs(got - expected) <= ATOL + tolerance * np.abs(expected)) & np.isfinite(expected)
    return is_near | (got == expected) | (got != got) & (expected != expected)


def fingerprint(arguments: Any) -> np.ndarray:
    """A number for each argument, which nearly equal arguments nearly share."""
    # An interval's open end must not swamp the sum.
    tables = [
        np.nan_to_num(own, posinf=99, neginf=-99).ravel() if own is not None else np.empty(0)
        for own in map(as_numbers, arguments)
    ]
    return np.array([np.sqrt(np.arange(2, len(own) + 2)) @ own for own in tables])


def wrong_form(got: Any, shape: tuple[int, ...], label: str) -> str | None:
    """Say so if `got` is not numbers of this shape."""
    wanted = f"an array of shape {shape}" if shape else "one number"
    numbers = as_numbers(got)
    if numbers is None:
        return f"{label} should be {wanted}, but it is a {type(got).__name__}."
    if not has_shape(numbers, shape):
        actual = f"has shape {numbers.shape}" if numbers.ndim else "is one number"
        return f"{label} should be {wanted}, but it {actual}."
    return None


def show(label: str, value: Any) -> str:
    """One labelled value, indented and cut to a readable length."""
    text = as_text(value)
    text = text if len(text) <= LONGEST else text[:LONGEST] + " …"
    prefix = f"  {label} = "
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def listed(words: Iterable[str]) -> str:
    *others, last = [*words] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def on_one_line(value: Any) -> str:
    return " ".join(as_text(value).split()).replace("[ ", "[")


def as_text(value: Any) -> str:
    if isinstance(value, tuple):
        parts = [as_text(part) for part in value]
        return "(" + (",\n" if any("\n" in part for part in parts) else ", ").join(parts) + ")"
    if isinstance(value, np.polynomial.Polynomial):
        return f"the function x ↦ {value}"
    if isinstance(value, pd.DataFrame):
        return value.to_string(max_rows=6, max_cols=8)
    if (numbers := as_numbers(value)) is None:
        return repr(value)
    value = numbers if np.asarray(value).dtype == object else value
    number = {"float_kind": lambda item: f"{item:.7g}"}
    return np.array2string(np.asarray(value), separator=", ", threshold=60, formatter=number)  # type: ignore[arg-type]

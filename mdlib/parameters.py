"""Operations that work on the parameters of any model: a NamedTuple of numbers and arrays."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from mdlib.arrays import Floats

T = TypeVar("T")


def flatten(params: Any) -> Floats:
    """Every number in `params`, field after field."""
    return np.concatenate(list(params), axis=None, dtype=float)


def unflatten(numbers: Floats, like: Any) -> Any:
    """The inverse of `flatten`, with the type and shapes of `like`."""
    pieces = np.split(numbers, np.cumsum([np.size(field) for field in like])[:-1])
    return like._make(
        piece.reshape(np.shape(field)) if np.ndim(field) else piece.item()
        for piece, field in zip(pieces, like)
    )


def stack(sequence: Iterable[Any]) -> Any:
    """Many parameter values as one, each field gaining a first axis."""
    values = list(sequence)
    return values[0]._make(np.array(field) for field in zip(*values))


def unstack(stacked: Any) -> list[Any]:
    return [stacked._make(values) for values in zip(*stacked)]


def each_field(function: Callable[[Any], Any], params: Any) -> Any:
    return params._make(map(function, params))


def average(stacked: Any) -> Any:
    return each_field(lambda values: values.mean(axis=0), stacked)


def starting_point(model: Any, given: Any) -> Any:
    """`given` as the model's parameters, or the model's own start if it is None.

    It may be a tuple of all the fields, a dict of some, or the value of the only field.
    """
    default = model.start()
    if not hasattr(default, "_fields"):
        raise TypeError(f"A model's parameters must be a NamedTuple; start() gave {type(default).__name__}.")
    if given is None:
        return default
    if isinstance(given, Mapping):
        given = default._replace(**given)
    fields = given if isinstance(given, tuple) else (given,)
    shapes = [np.shape(field) for field in default]
    if [np.shape(field) for field in fields] != shapes or not np.isfinite(flatten(fields)).all():
        wanted = ", ".join(f"{name} of shape {shape}" for name, shape in zip(default._fields, shapes))
        raise ValueError(f"start must give finite values for {wanted}.")
    return unflatten(flatten(fields), default)


def remember_last(method: Callable[[Any, Any], T]) -> Callable[[Any, Any], T]:
    """Keep a method's result for the latest θ: ℓ(θ) and the E step at θ share most of their work."""
    slot = f"_last{method.__name__}"

    @wraps(method)
    def remembering(model: Any, params: Any) -> T:
        key = flatten(params).tobytes()
        last = getattr(model, slot, None)
        if last is None or last[0] != key:
            last = (key, method(model, params))
            setattr(model, slot, last)
        return last[1]

    return remembering

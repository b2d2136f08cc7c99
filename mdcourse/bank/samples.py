"""A model's data. They come from `RandomState`, whose numbers NumPy promises never to change."""

import hashlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import optimize

from mdcourse.bank.model import Model
from mdcourse.errors import CourseError

Data = dict[str, Any]
SIZE, MOST_TRIES = 120, 300
CLEAR_GAP = 0.04  # between the shortcut and the estimate, as a share of the latter


def stream(*names: object) -> np.random.RandomState:
    return np.random.RandomState(np.frombuffer(hashlib.sha256(repr(names).encode()).digest(), "<u4"))


def some_values(model: Model, rng: np.random.RandomState) -> dict[str, float]:
    return {parameter.name: round(rng.uniform(*parameter.span), 2) for parameter in model.parameters}


def _samples(
    model: Model, rng: np.random.RandomState, n: int, truth: dict[str, float] | None
) -> Iterator[Data]:
    """With two decimals, and with every kind of record in them."""
    for _ in range(MOST_TRIES):
        drawn = model.simulate(rng, n, *(truth or some_values(model, rng)).values())
        data = [np.round(own, 2) + 0 if np.ndim(own) else np.round(own, 2).item() for own in drawn]
        if all(len(own) > 1 and np.any(own) if np.ndim(own) else own for own in data):
            yield dict(zip(model.story.data, data, strict=True))
    raise CourseError(
        f"The model {model.name} gave no usable data in {MOST_TRIES} tries. Every kind of record must occur, "
        f"the maximum must lie near the parameters' spans, and the shortcut must come out too "
        f"{model.story.errs}."
    )


def sample(
    model: Model,
    rng: np.random.RandomState,
    n: int = SIZE,
    is_wanted: Callable[[Data], bool] = bool,
    truth: dict[str, float] | None = None,
) -> Data:
    return next(filter(is_wanted, _samples(model, rng, n, truth)))


@np.errstate(all="ignore")
def maximum(model: Model, data: Data) -> tuple[np.ndarray, float]:
    fit = optimize.minimize(
        lambda values: -model.run["loglik"](*values, **data),
        [parameter.usual for parameter in model.parameters],
        method="Nelder-Mead",
        bounds=[parameter.bounds for parameter in model.parameters],
    )
    return fit.x, -fit.fun


def is_inside(model: Model, values: np.ndarray) -> bool:
    low, high = np.transpose([parameter.bounds for parameter in model.parameters])
    return bool(np.all(np.minimum(values - low, high - values) > 0.02 * (high - low)))


def telling_sample(model: Model, rng: np.random.RandomState) -> tuple[Data, np.ndarray]:
    """One on which the shortcut errs as it usually does, so that the model answer is true of it; and its maximum."""
    for data in _samples(model, rng, SIZE, None):
        best = maximum(model, data)[0]
        gap = model.story.guess(*data.values()) / model.run["quantity"](*best) - 1
        if is_inside(model, best) and (gap if model.story.errs == "high" else -gap) > CLEAR_GAP:
            break
    return data, best

"""A model's data. They come from `RandomState`, whose numbers NumPy promises never to change."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import product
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
        "the maximum must lie near the parameters' spans, and the shortcut must come out too "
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
def maximum(model: Model, data: Data, start: Sequence[float] = ()) -> tuple[np.ndarray, float]:
    fit = optimize.minimize(
        lambda values: -model.run["loglik"](*values, **data),
        start or [parameter.usual for parameter in model.parameters],
        method="Nelder-Mead",
        bounds=[parameter.bounds for parameter in model.parameters],
        options={"xatol": 1e-6},
    )
    return fit.x, -fit.fun


def is_inside(model: Model, values: np.ndarray) -> bool:
    low, high = np.transpose([parameter.bounds for parameter in model.parameters])
    return bool(np.all(np.minimum(values - low, high - values) > 0.02 * (high - low)))


def has_one_peak(model: Model, data: Data) -> bool:
    """Or at least, the usual start leads to the highest. With one parameter, no model of the bank has two."""
    best, height = maximum(model, data)
    corners = (
        product(*(np.quantile(own.bounds, [0.1, 0.9]) for own in model.parameters)) if best[1:].size else ()
    )
    return is_inside(model, best) and all(maximum(model, data, own)[1] < height + 1e-3 for own in corners)


def _is_usual(model: Model, values: np.ndarray) -> bool:
    """Near an edge, SEM's chain could reach it, and would never leave."""
    low, high = np.transpose([parameter.span for parameter in model.parameters])
    return bool(np.all(np.minimum(values - low, high - values) > -0.15 * (high - low)))


def telling_sample(model: Model, rng: np.random.RandomState) -> tuple[Data, np.ndarray]:
    """One on which the shortcut errs as it usually does, so that the model answer is true of it; and its maximum."""
    for data in _samples(model, rng, SIZE, None):
        best = maximum(model, data)[0]
        gap = model.story.guess(*data.values()) / model.run["quantity"](*best) - 1
        if _is_usual(model, best) and (gap if model.story.errs == "high" else -gap) > CLEAR_GAP:
            break
    return data, best

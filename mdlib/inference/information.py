"""The observed information, by finite differences that do not depend on the data's units."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from mdlib.arrays import Floats
from mdlib.errors import NotIdentifiableError
from mdlib.progress import progress

# A step should lower ℓ by about this share of its size: far above rounding, and well within the parabola.
RELATIVE_DROP = 1e-8
# The information counts as singular when, scaled to a unit diagonal, it has an eigenvalue below this.
SINGULAR = 1e-5

Loglik = Callable[[Floats], float]


def _drop(loglik: Loglik, top: Floats, height: float, step: Floats) -> float:
    """2ℓ(θ) − ℓ(θ + h) − ℓ(θ − h), which is h'Jh for a small step h. Infinite if the step is too wild."""
    with np.errstate(all="ignore"):
        try:
            drop = 2 * height - loglik(top + step) - loglik(top - step)
        except (ValueError, OverflowError):
            return np.inf
    return drop if np.isfinite(drop) else np.inf


def _flat() -> NotIdentifiableError:
    return NotIdentifiableError(
        "The parameters are not identifiable here: the observed information is singular. The log-likelihood "
        "is flat in some direction, or the estimate is on a boundary (a probability of 0), or it is not a "
        "maximum. Simplify the model, or merge rare levels. On a boundary, method='bootstrap' still works."
    )


def _step_along(drop: Callable[[Floats], float], axis: Floats, target: float) -> Floats:
    """The step along `axis` that lowers ℓ by about `target`. A power of two, so that θ + h is exact."""
    low, high = -400, 400
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if drop(axis * 2.0**middle) < target else (low, middle)
    step = axis * 2.0**high
    # On a parabola, twice the step gives four times the drop.
    if not 3.8 * drop(step) < drop(2 * step) < 4.2 * drop(step):
        raise _flat()
    return step


def observed_information(loglik: Loglik, top: Floats, n: int) -> tuple[Floats, Floats]:
    """H and H J H, where J = −∇²ℓ at the maximum `top`, and the diagonal matrix H holds the steps used."""
    height = loglik(top)

    def drop(step: Floats) -> float:
        return _drop(loglik, top, height, step)

    target = RELATIVE_DROP * max(abs(height), n, 100)
    steps = np.array([_step_along(drop, axis, target) for axis in np.eye(len(top))])
    information = np.diag([drop(step) for step in steps])
    for i, j in progress(list(combinations(range(len(top)), 2)), "Second derivative"):
        together = drop(steps[i] + steps[j])
        information[i, j] = information[j, i] = (together - information[i, i] - information[j, j]) / 2
    return steps, information


def invert(information: Floats) -> Floats:
    """A matrix R with RR' = J⁻¹."""
    if not np.isfinite(information).all() or information.diagonal().min() <= 0:
        raise _flat()
    size = np.sqrt(information.diagonal())
    curvatures, axes = np.linalg.eigh(information / np.outer(size, size))
    if curvatures[0] < SINGULAR:
        raise _flat()
    return axes / np.sqrt(curvatures) / size[:, None]


def differences(function: Callable[[Floats], Floats], at: Floats, steps: Floats) -> Floats:
    """The Jacobian of `function` times H: its central difference for each step, as a column."""
    return np.column_stack([(function(at + step) - function(at - step)) / 2 for step in steps])

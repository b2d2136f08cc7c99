"""Running from several starts, as a defence against local maxima."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mdlib.errors import DegenerateError, require_count
from mdlib.parameters import starting_point
from mdlib.progress import progress
from mdlib.results import Estimate

E = TypeVar("E", bound=Estimate)
# A smaller gain in ℓ is a trial that stopped a little later, not a better maximum.
WORTHWHILE = 0.5


def choose_starts(model: Any, start: Any, n_starts: int | None, rng: np.random.Generator) -> list[Any]:
    """`start` (or the model's own), then random starts. A given start stands alone unless more are asked."""
    if n_starts is None:
        n_starts = getattr(model, "n_starts", 1) if start is None else 1
    n_starts = require_count("n_starts", n_starts)
    if n_starts > 1 and not hasattr(model, "random_start"):
        raise TypeError(
            f"Several starts need a random_start(rng) method, which {type(model).__name__} lacks."
        )
    return [starting_point(model, start), *(model.random_start(rng) for _ in range(n_starts - 1))]


def best_of(
    starts: list[Any],
    trial: Callable[[Any], Estimate],
    run: Callable[[Any], E],
    rng: np.random.Generator,
    resume: bool = False,
) -> E:
    """Give each start a short `trial`, then `run` in full from the best one that does not degenerate.

    Among many clusters, the best start often has just one out of place. So a model with `nearby_starts` has
    those of its best result tried too, and those of any better one, until none gains.
    A random algorithm would not retrace its trial, so it must `resume` from where the trial ended.
    """
    if len(starts) == 1:
        return run(starts[0])
    ranked: list[tuple[float, Estimate, Any]] = []
    failures: list[DegenerateError] = []

    def gains(start: Any) -> bool:
        try:
            result = trial(start)
        except DegenerateError as error:
            failures.append(error)
            return False
        ranked.append((loglik := result.loglik, result, result.params if resume else start))
        to_beat = ranked[0][0] + WORTHWHILE
        ranked.sort(key=lambda entry: -entry[0])
        return loglik > to_beat

    for start in progress(starts, "Start"):
        gains(start)
    while ranked and hasattr((best := ranked[0][1]).model, "nearby_starts"):
        if not any(map(gains, best.model.nearby_starts(best.params, rng))):
            break
    for _, _, start in ranked:
        try:
            return run(start)
        except DegenerateError as error:
            failures.append(error)
    raise DegenerateError(f"All {len(starts)} starts degenerated. {failures[-1]}")

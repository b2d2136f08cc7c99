"""Holding a model's steps to one another, so that a wrong formula is found before a student is graded by it."""

import numpy as np

from mdcourse.bank.form import require_form
from mdcourse.bank.model import Model
from mdcourse.bank.notation import symbolic
from mdcourse.bank.samples import Data, maximum, sample, some_values, stream, telling_sample
from mdcourse.errors import CourseError

NUDGE, N_DRAWS, LARGE = 1e-6, 2000, 4000
# Each is passed by chance less than once in a million times.
MOST_ERRORS, MOST_DEVIANCE = 6, 30


def prove(model: Model) -> None:
    require_form(model)
    rng = stream(model.name, "proof")
    for _ in range(3):
        values, data = some_values(model, rng), sample(model, rng, 30)
        totals = model.run["expect"](**values, **data)
        _same_slopes(model, values, data, dict(zip(model.totals, totals)))
        _same_means(model, values, data, np.array(totals))
    _same_law(model, rng)
    telling_sample(model, rng)
    if model.rival:
        _same_law(model.rival, rng)


def _same_slopes(model: Model, values: dict[str, float], data: Data, totals: dict[str, float]) -> None:
    """Fisher's identity: at the current values, Q has the slope of ℓ."""
    for parameter in model.parameters:
        name, term = parameter.name, symbolic(parameter.code(parameter.TERM))
        up, down = (
            model.run["loglik"](**values | {name: values[name] + step}, **data) for step in (NUDGE, -NUDGE)
        )
        slope = float(term.diff(symbolic(name)).subs(values | totals))
        if not np.isclose((up - down) / (2 * NUDGE), slope, rtol=1e-4, atol=1e-4):
            raise CourseError(
                f"`loglik`, `expect` and the parameter's a and b disagree. At {values}, ℓ has the slope "
                f"{(up - down) / (2 * NUDGE):.6g} in {name}, and the expected complete log-likelihood has "
                f"{slope:.6g}."
            )


def _same_means(model: Model, values: dict[str, float], data: Data, totals: np.ndarray) -> None:
    rng = np.random.default_rng(0)
    draws = np.array([model.run["draw"](**values, **data, rng=rng) for _ in range(N_DRAWS)], dtype=float)
    slack = MOST_ERRORS * draws.std(axis=0) / N_DRAWS**0.5 + 1e-9 * np.abs(totals)
    if not np.all(np.abs(draws.mean(axis=0) - totals) <= slack):
        raise CourseError(
            f"At {values}, `draw` gives {draws.mean(axis=0)} on average, but `expect` gives {totals}."
        )


def _same_law(model: Model, rng: np.random.RandomState) -> None:
    values = some_values(model, rng)
    data = dict(zip(model.story.data, model.simulate(rng, LARGE, *values.values())))
    best, height = maximum(model, data)
    if not 2 * (height - model.run["loglik"](**values, **data)) < MOST_DEVIANCE:
        raise CourseError(
            f"`simulate` and `loglik` disagree. A large sample from {values} has its maximum at {best}."
        )

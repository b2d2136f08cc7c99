"""Holding a model's steps to one another, so that a wrong formula is found before a student is graded by it."""

import numpy as np

from mdcourse.bank.model import MINUTES, Model
from mdcourse.bank.notation import symbolic
from mdcourse.bank.samples import Data, maximum, sample, some_values, stream, telling_sample
from mdcourse.errors import CourseError

NUDGE, N_DRAWS, LARGE = 1e-6, 2000, 4000
# Each is passed by chance less than once in a million times.
MOST_ERRORS, MOST_DEVIANCE = 6, 30
# A problem's own code uses these.
TAKEN = {
    "a",
    "b",
    "n",
    "n_iter",
    "path",
    "totals",
    "entry",
    "values",
    "rng",
    "price",
    "claimed",
    "np",
    "sp",
    "check",
}


def prove(model: Model) -> None:
    names = [*model.names, *model.story.data]
    if odd := [name for name in names if name in TAKEN or names.count(name) > 1 or not name.isidentifier()]:
        raise CourseError(
            f"{odd[0]!r} cannot name a parameter or an argument of the data. Choose another name."
        )
    if model.level not in MINUTES:
        raise CourseError(f"Its level must be one of {list(MINUTES)}.")
    if len(model.totals) < 2 or model.rival and model.rival.story is not model.story:
        raise CourseError("A model needs at least two totals, and its rival must have the same story.")
    rng = stream(model.name, "proof")
    for _ in range(3):
        values, data = some_values(model, rng), sample(model, rng, 30)
        totals = model.run["expect"](**values, **data)
        if np.shape(totals) != (len(model.totals),):
            raise CourseError(f"`expect` must return the totals {', '.join(model.totals)}, as a tuple.")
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

"""Multiple imputation by chained equations."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from mdlib.algorithms.diagnostics import is_long_enough, rhat
from mdlib.arrays import Floats, Seed
from mdlib.data.cells import as_frame, same_kind
from mdlib.errors import ConvergenceWarning, require_count
from mdlib.imputation.draws import learn_draws
from mdlib.imputation.multiple import Imputations
from mdlib.imputation.plan import Plan
from mdlib.imputation.steps import Step, make_steps, summarise
from mdlib.progress import progress

FEWEST_SWEEPS, MOST_SWEEPS = 10, 80
# The sweeps go on until R-hat is below the first figure. Past the second, the tables still remember their start.
MIXED, UNMIXED = 1.2, 1.5


def impute_chained(
    x: Any,
    n_imputations: int = 20,
    n_iter: int | None = None,
    pmm: bool | None = None,
    rng: Seed = None,
    *,
    methods: Mapping[Any, str] | None = None,
    predictors: Mapping[Any, Any] | None = None,
    bounds: Mapping[Any, tuple[Any, Any]] | None = None,
) -> Imputations:
    """Sweep over the columns, imputing each from the others. Print the result to see what was done, and why.

    - "moved", for numbers, dates and ordered levels: take the value of a donor with a similar prediction, and
      move it by the gap between the two predictions. `pmm=True` makes it "pmm", which copies it unmoved, and
      `pmm=False` makes it "linear", a normal regression.
    - "logistic", for other levels, and columns with two values.
    - "keep", for identifiers: the column is neither filled nor used.

    `methods`, `predictors` and `bounds` override the choices, as in `bounds={"score": (0, 30)}`. Unless `n_iter`
    is given, the sweeps go on until the chains have mixed. With only one incomplete column, one sweep is exact.
    """
    frame, generator = as_frame(x), np.random.default_rng(rng)
    n_imputations = require_count("n_imputations", n_imputations)
    plan = Plan(frame, pmm, methods, predictors, bounds)
    steps = list(make_steps(plan))
    states, means = run_chains(plan, steps, n_imputations, n_iter, generator)
    trace = {variable.name: own for variable, own in zip(plan.variables, means) if variable.missing.any()}
    summary = summarise(plan, steps)
    if is_long_enough(*means.shape[1:]):
        values = {j: rhat(own) for j, own, holes in zip(plan.positions, means, plan.missing) if holes.any()}
        summary["R-hat"] = [values.get(j, np.nan) for j in range(len(summary))]
        if means.shape[2] >= FEWEST_SWEEPS and summary["R-hat"].max() > UNMIXED:
            warnings.warn(
                f"The chains have not mixed after {means.shape[2]} sweeps: R-hat is {summary['R-hat'].max():.2f} "
                f"for {summary['R-hat'].idxmax()!r}. Raise n_iter, or give that column fewer predictors.",
                ConvergenceWarning,
                stacklevel=2,
            )
    return Imputations(
        [same_kind(x, plan.filled(frame, own)) for own in states], frame.isna(), trace, summary
    )


def run_chains(
    plan: Plan, steps: list[Step], n_chains: int, n_iter: int | None, rng: np.random.Generator
) -> tuple[list[Floats], Floats]:
    """Each chain's last values; and the mean of each column's imputed cells, with axes (column, chain, sweep)."""
    sweeps = range(FEWEST_SWEEPS if n_iter is None else require_count("n_iter", n_iter))
    sweeps = sweeps if len(steps) > 1 else range(1)
    states = [_start(plan, rng) for _ in range(n_chains)]
    means = np.empty((len(plan.values), n_chains, 0))
    while True:
        more = [_sweep(plan, steps, values, sweeps, rng) for values in progress(states, "Imputation")]
        means = np.concatenate([means, np.stack(more, axis=1)], axis=2)
        if n_iter is not None or sweeps.stop in (1, MOST_SWEEPS):
            return states, means
        if is_long_enough(n_chains, sweeps.stop) and max(map(rhat, means)) <= MIXED:
            return states, means
        sweeps = range(sweeps.stop, 2 * sweeps.stop)


def _start(plan: Plan, rng: np.random.Generator) -> Floats:
    """The values, with a random observed value in each hole."""
    values = plan.values.copy()
    for variable, own in zip(plan.variables, values):
        holes = np.isnan(own)
        own[holes] = rng.choice(variable.seen, holes.sum())
    return values


def _sweep(plan: Plan, steps: list[Step], values: Floats, sweeps: range, rng: np.random.Generator) -> Floats:
    """This loop is the whole algorithm. It updates `values`, and returns the (column, sweep) imputed means."""
    terms, totals = plan.terms(values), np.zeros((len(values), len(sweeps)))
    for sweep in sweeps:
        for step in steps:
            j, rows = step.column, step.learn if sweep else step.learn_first
            draw = learn_draws(plan.choices[j], step.design(terms, rows), values[j, rows], step.groups, rng)
            drawn = draw(step.design(terms, step.fill))
            step.store(drawn, plan, values, terms)
            totals[j, sweep - sweeps.start] += drawn.sum()
    return totals / plan.missing.sum(axis=1, keepdims=True).clip(1)

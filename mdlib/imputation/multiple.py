"""Proper multiple imputation: several complete tables, which differ as much as our ignorance warrants."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mdlib.algorithms.em import em
from mdlib.algorithms.gibbs import iterate
from mdlib.arrays import Floats, Seed
from mdlib.data.cells import as_frame, columns_of, same_kind, with_filled
from mdlib.data.levels import require_repeats
from mdlib.errors import require_count
from mdlib.imputation.design import Variable, design_matrix
from mdlib.imputation.regression import draw_linear, draw_logistic
from mdlib.models.multivariate_normal import MultivariateNormal
from mdlib.progress import progress


@dataclass(frozen=True, repr=False, eq=False)
class Imputations(Sequence):
    """A sequence of completed tables.

    From `impute_chained`, `trace[name]` is a (table, sweep) array: the mean of that column's imputed cells.
    """

    tables: list[Any]
    mask: pd.DataFrame
    trace: dict[Any, Floats]

    def __getitem__(self, index: Any) -> Any:
        return self.tables[index]

    def __len__(self) -> int:
        return len(self.tables)

    def __repr__(self) -> str:
        filled = ", ".join(f"{name} ({count})" for name, count in self.mask.sum().items() if count)
        return f"{len(self)} imputations of {len(self.mask)} rows. Cells filled: {filled or 'none'}"


def impute_normal(x: Any, n_imputations: int = 20, rng: Seed = None) -> Imputations:
    """Impute under a multivariate normal: each table has its own (μ, Σ), drawn from the posterior by Gibbs."""
    n_imputations = require_count("n_imputations", n_imputations)
    model, generator = MultivariateNormal(x), np.random.default_rng(rng)
    fit = em(model, tol=1e-4)
    # The sampler forgets at the rate at which EM converges, so draws this far apart are nearly independent.
    spacing = max(fit.n_iter, 5)
    draws = islice(iterate(model, fit.params, generator), spacing, None, spacing)
    tables = [model.fill(next(draws), generator) for _ in progress(range(n_imputations), "Imputation")]
    return Imputations([same_kind(x, table) for table in tables], model.frame.isna(), {})


def impute_chained(
    x: Any, n_imputations: int = 20, n_iter: int = 10, pmm: bool = False, rng: Seed = None
) -> Imputations:
    """Chained equations: sweep `n_iter` times over the columns, imputing each from all the others.

    A column of numbers is imputed by Bayesian linear regression or, with `pmm`, by predictive mean matching;
    a categorical one by logistic regression. With only one incomplete column, one sweep is exact.
    """
    frame, generator = as_frame(x), np.random.default_rng(rng)
    variables = [Variable(column) for column in columns_of(frame)]
    for column, variable in zip(columns_of(frame), variables):
        if variable.levels:
            require_repeats(column, np.ones(len(frame), dtype=int))
    incomplete = [j for j, variable in enumerate(variables) if variable.missing.any()]
    n_iter = require_count("n_iter", n_iter) if len(incomplete) > 1 else 1
    trace = np.empty((len(variables), require_count("n_imputations", n_imputations), n_iter))
    tables = []
    for table in progress(range(trace.shape[1]), "Imputation"):
        values = np.column_stack([_with_random_donors(variable, generator) for variable in variables])
        for sweep in range(n_iter):
            for j in incomplete:
                values[variables[j].missing, j] = drawn = _draw_column(variables, values, j, pmm, generator)
                trace[j, table, sweep] = drawn.mean()
        columns = [variable.decode(own) for variable, own in zip(variables, values.T)]
        tables.append(same_kind(x, with_filled(frame, columns)))
    return Imputations(tables, frame.isna(), {variables[j].name: trace[j] for j in incomplete})


def _with_random_donors(variable: Variable, rng: np.random.Generator) -> Floats:
    donors = rng.choice(variable.values[~variable.missing], len(variable.values))
    return np.where(variable.missing, donors, variable.values)


def _draw_column(
    variables: list[Variable], values: Floats, j: int, pmm: bool, rng: np.random.Generator
) -> Floats:
    target = variables[j]
    design = design_matrix(variables, values, np.arange(len(variables)) != j)
    seen, outcome, unseen = design[~target.missing], values[~target.missing, j], design[target.missing]
    if target.levels:
        return draw_logistic(seen, outcome, unseen, len(target.levels), rng)
    return draw_linear(seen, outcome, unseen, target.name, pmm, rng)

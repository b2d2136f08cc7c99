"""The scoreboard's contestants. Each takes an (n, 2) table, and gives the mean of y with a 95% interval."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, stdtrit

import mdlib
from mdlib.arrays import Floats

Answer = tuple[float, float, float]
N_IMPUTATIONS = 20
# How far the MNAR mechanism of the contest lifts the missing values above their MAR prediction.
DELTA = 0.75


def _around(estimate: float, error: float, df: float = np.inf) -> Answer:
    half = stdtrit(df, 0.975) * error
    return estimate, estimate - half, estimate + half


def as_if_complete(table: Floats) -> Answer:
    y = table[:, 1]
    return _around(y.mean(), y.std(ddof=1) / len(y) ** 0.5, len(y) - 1)


def _after(fix: Callable[[Floats], Floats]) -> Callable[[Floats, Any], Answer]:
    return lambda table, _: as_if_complete(fix(table))


def _maximum_likelihood(table: Floats, _: Any) -> Answer:
    """The closed form of lesson 4, with the variance that the observed information gives."""
    x, (seen_x, seen_y) = table[:, 0], mdlib.delete_rows(table).T
    slope, intercept = np.polyfit(seen_x, seen_y, 1)
    noise = np.var(seen_y - slope * seen_x)
    reach = 1 + (x.mean() - seen_x.mean()) ** 2 / seen_x.var()
    return _around(
        intercept + slope * x.mean(), np.sqrt(noise * reach / len(seen_x) + slope**2 * x.var() / len(x))
    )


def _with_information(fit: Any) -> Answer:
    return _around(fit.params.mean[1], mdlib.standard_errors(fit).mean[1])


def _chain(algorithm: Any, table: Floats, rng: np.random.Generator, **options: int) -> Any:
    # Among thousands of short chains a few look unsettled by chance. They are scored like the rest.
    with warnings.catch_warnings(action="ignore", category=mdlib.ConvergenceWarning):
        return algorithm(mdlib.MultivariateNormal(table), burn_in=30, rng=rng, **options)


def _spread(result: Any) -> Answer:
    draws = result.draws.mean[:, 1]
    return _around(draws.mean(), draws.std())


def _pooled(tables: Any) -> Answer:
    columns = np.array([table[:, 1] for table in tables])
    n = columns.shape[1]
    pooled = mdlib.pool(columns.mean(axis=1), columns.var(axis=1, ddof=1) / n, df_complete=n - 1)
    return pooled.estimate, *pooled.interval()


def _weighted(table: Floats, _: Any) -> Answer:
    """Inverse-probability weights from a logistic regression, with a variance that allows for estimating it."""
    design, seen = np.column_stack([np.ones(len(table)), table[:, 0]]), ~np.isnan(table[:, 1])
    coefficients = np.zeros(2)
    for _ in range(15):
        chances = expit(design @ coefficients)
        information = design.T * (chances * (1 - chances)) @ design
        coefficients += np.linalg.solve(information, design.T @ (seen - chances))
    weights, y = seen / chances, np.nan_to_num(table[:, 1])
    terms = weights * (y - (mean := np.average(y, weights=weights)))
    terms -= (seen - chances) * (design @ np.linalg.solve(information, design.T @ (terms * (1 - chances))))
    return _around(mean, np.linalg.norm(terms) / weights.sum())


def _shifted(table: Floats, rng: np.random.Generator) -> Answer:
    return _pooled(filled + DELTA * np.isnan(table) for filled in _chained(table, pmm=False, rng=rng))


_sem = partial(_chain, mdlib.sem, n_iter=230)
_chained = partial(mdlib.impute_chained, n_imputations=N_IMPUTATIONS)

# For each lesson, the methods that it adds.
METHODS: dict[int, dict[str, Callable[[Floats, np.random.Generator], Answer]]] = {
    3: {
        "complete rows": _after(mdlib.delete_rows),
        "mean imputation": _after(mdlib.impute_mean),
        "regression imputation": _after(mdlib.impute_regression),
        "stochastic regression": lambda table, rng: as_if_complete(mdlib.impute_stochastic(table, rng)),
    },
    4: {"maximum likelihood": _maximum_likelihood},
    5: {"EM": lambda table, _: _with_information(mdlib.em(mdlib.MultivariateNormal(table)))},
    6: {
        "SEM, chain's spread": lambda table, rng: _spread(_sem(table, rng)),
        "SEM, observed information": lambda table, rng: _with_information(_sem(table, rng)),
    },
    7: {"Gibbs": lambda table, rng: _spread(_chain(mdlib.gibbs, table, rng, n_iter=630, n_chains=1))},
    10: {
        "multiple, improper": lambda table, rng: _pooled(
            mdlib.impute_stochastic(table, rng) for _ in range(N_IMPUTATIONS)
        ),
        "multiple, proper": lambda table, rng: _pooled(_chained(table, pmm=False, rng=rng)),
        "multiple, mean matching": lambda table, rng: _pooled(_chained(table, pmm=True, rng=rng)),
        "multiple, moved donors": lambda table, rng: _pooled(_chained(table, rng=rng)),
    },
    11: {"inverse-probability weights": _weighted, f"multiple, shifted by {DELTA}": _shifted},
}

"""Standard errors of a maximum-likelihood estimate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mdlib.algorithms.em import em
from mdlib.arrays import Floats, Seed
from mdlib.errors import DataError, require_count
from mdlib.inference.information import differences, observed_information
from mdlib.parameters import flatten, unflatten
from mdlib.progress import progress
from mdlib.protocols import Parametric, Resamplable, RowWise, require
from mdlib.results import Estimate
from mdlib.summaries import as_text, entry_table

# Leaves each estimate within about a thousandth of a standard error, far below the bootstrap's own noise.
RESAMPLE_TOL = 1e-6
# Past this share, leaving out the resamples that have no estimate would distort the spread.
MOST_FAILURES = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class StandardErrors:
    """Has the same fields as `fit.params`, and prints beside the estimates."""

    fit: Estimate
    values: Any

    def __getattr__(self, field: str) -> Any:
        return getattr(object.__getattribute__(self, "values"), field)

    def table(self) -> pd.DataFrame:
        return entry_table(self.fit.model, estimate=self.fit.params, se=self.values)

    def __repr__(self) -> str:
        return as_text(self.table())


def standard_errors(
    fit: Estimate, method: str = "observed", n_resamples: int = 500, rng: Seed = None
) -> StandardErrors:
    """Standard errors of `fit.params`, by one of three methods.

    - "observed": J⁻¹, from the curvature J of ℓ at its maximum. It trusts the model.
    - "sandwich": J⁻¹ V J⁻¹, where V is the spread of the rows' scores. It holds if the model is wrong.
    - "bootstrap": the spread of the estimates from `n_resamples` resamples of the rows, drawn with `rng`.
    """
    if not isinstance(fit, Estimate):
        raise TypeError("standard_errors takes the result of em or sem. For gibbs, see its table().")
    if method == "bootstrap":
        errors = _bootstrap(fit, require_count("n_resamples", n_resamples, 2), np.random.default_rng(rng))
    elif method in ("observed", "sandwich"):
        errors = _from_curvature(fit, sandwich=method == "sandwich")
    else:
        raise ValueError(f"method must be 'observed', 'sandwich' or 'bootstrap'; got {method!r}.")
    return StandardErrors(fit, unflatten(errors, fit.params))


def _from_curvature(fit: Estimate, sandwich: bool) -> Floats:
    model = fit.model
    require(model, RowWise if sandwich else Parametric, "This standard error")
    top = np.asarray(model.to_vector(fit.params), dtype=float)
    if not len(top):
        return 0 * flatten(fit.params)
    steps, information = observed_information(
        lambda vector: model.loglik(model.from_vector(vector)), top, getattr(model, "n_obs", 1)
    )
    covariance = np.linalg.inv(information)
    if sandwich:
        scores = differences(lambda vector: model.row_logliks(model.from_vector(vector)), top, steps)
        covariance = covariance @ (getattr(model, "counts", 1) * scores.T) @ scores @ covariance
    # The delta method carries the covariance from the free vector to the parameters that are reported.
    slopes = differences(lambda vector: flatten(model.from_vector(vector)), top, steps)
    return np.sqrt(np.sum(slopes @ covariance * slopes, axis=1).clip(0))


def _bootstrap(fit: Estimate, n_resamples: int, rng: np.random.Generator) -> Floats:
    model = fit.model
    require(model, Resamplable, "The bootstrap")
    estimates, failures = [], []
    for _ in progress(range(n_resamples), "Resample"):
        try:
            params = em(model.resample(rng), start=fit.params, tol=RESAMPLE_TOL).params
            estimates.append(flatten(model.align(params, fit.params) if hasattr(model, "align") else params))
        except DataError as error:
            failures.append(error)
    if len(failures) > MOST_FAILURES * n_resamples:
        raise DataError(f"{len(failures)} of {n_resamples} resamples could not be fitted. {failures[0]}")
    return np.std(np.array(estimates) - flatten(fit.params), axis=0, ddof=1)

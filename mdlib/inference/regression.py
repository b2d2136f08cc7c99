"""A linear regression with holes in any of its columns, by full-information maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mdlib.arrays import Seed
from mdlib.data.cells import position_of
from mdlib.errors import DataError
from mdlib.inference.uncertainty import covariance_root
from mdlib.inference.wald import wald_table
from mdlib.models.multivariate_normal import NormalParams
from mdlib.results import Estimate
from mdlib.summaries import as_text


@dataclass(frozen=True, repr=False, eq=False)
class Regression:
    """`params` and `cov_params()` are labelled, as in statsmodels."""

    params: pd.Series
    residual_variance: float
    _covariance: pd.DataFrame

    def cov_params(self) -> pd.DataFrame:
        return self._covariance

    def table(self) -> pd.DataFrame:
        return wald_table(
            self.params.to_numpy(), np.sqrt(np.diag(self._covariance)), np.inf, self.params.index
        )

    def __repr__(self) -> str:
        return f"{as_text(self.table())}\n\nresidual variance = {self.residual_variance:.6g}"


def regression(
    fit: Estimate,
    outcome: Any,
    predictors: Sequence[Any] | None = None,
    method: str = "observed",
    rng: Seed = None,
) -> Regression:
    """The regression that a fitted `MultivariateNormal` implies: β = Σ_xx⁻¹ Σ_xy, and α = μ_y − β'μ_x.

    The `predictors` are all the other columns by default. A column left out still helps to make up for the holes.
    `method` is as for `standard_errors`.
    """
    if not isinstance(getattr(fit, "params", None), NormalParams):
        raise TypeError("regression takes a fitted normal, such as em(MultivariateNormal(table)).")
    frame, (mean, cov) = fit.model.frame, fit.params
    if predictors is None:
        predictors = [name for name in frame.columns if name != outcome]
    names = list(predictors) if pd.api.types.is_list_like(predictors) else [predictors]
    y, *x = (position_of(frame, name) for name in [outcome, *names])
    if len({y, *x}) <= len(x):
        raise DataError(f"A column appears twice in the regression of {outcome!r} on {names}.")
    slopes = np.linalg.solve(cov[np.ix_(x, x)], cov[x, y])
    residual = np.zeros(len(mean))
    residual[y], residual[x] = 1, -slopes
    # The delta method: each column of the root is a change (dμ, dΣ), and these are the changes that follow.
    d_mean, d_cov = np.split(covariance_root(fit, method, rng=rng), [len(mean)])
    d_slopes = np.linalg.solve(cov[np.ix_(x, x)], residual @ d_cov.reshape(*cov.shape, -1)[x])
    root, labels = np.vstack([residual @ d_mean - mean[x] @ d_slopes, d_slopes]), ["Intercept", *names]
    return Regression(
        pd.Series([residual @ mean, *slopes], labels),
        float(residual @ cov @ residual),
        pd.DataFrame(root @ root.T, labels, labels),
    )

"""Little's (1988) test of the hypothesis that values are missing completely at random."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from mdlib.algorithms.em import em
from mdlib.data.patterns import group_rows
from mdlib.errors import DataError
from mdlib.models.multivariate_normal import MultivariateNormal


class LittleTest(NamedTuple):
    statistic: float
    df: int
    pvalue: float

    def __repr__(self) -> str:
        return f"Little's test of MCAR: χ² = {self.statistic:.2f} on {self.df} df, p = {self.pvalue:.3g}"


def little_test(x: Any) -> LittleTest:
    """Do the patterns share one mean? D² = Σ_g n_g (x̄_g − μ̂_o)' Σ̂_oo⁻¹ (x̄_g − μ̂_o), with (μ̂, Σ̂) from EM.

    A small p-value is evidence against MCAR. A large one proves nothing, and neither says MAR or MNAR.
    """
    model = MultivariateNormal(x)
    mean, cov = em(model).params
    groups = group_rows(np.isnan(model.x))
    df = int((~groups.masks).sum()) - len(mean)
    if df == 0:
        raise DataError("Little's test compares patterns, and these data have only one: nothing is missing.")
    statistic = 0.0
    for seen, rows in zip(~groups.masks, groups.rows()):
        gap = (model.x[rows] - mean)[:, seen].mean(axis=0)
        statistic += len(rows) * gap @ np.linalg.solve(cov[np.ix_(seen, seen)], gap)
    return LittleTest(float(statistic), df, float(chdtrc(df, statistic)))

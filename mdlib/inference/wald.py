"""Intervals and tests for estimates that follow Student's t or, with infinite df, the normal."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtr, stdtrit

from mdlib.arrays import Floats
from mdlib.errors import DataError


def interval(estimate: Any, se: Any, df: Any, level: float = 0.95) -> tuple[Any, Any]:
    half = stdtrit(df, (1 + level) / 2) * se
    return estimate - half, estimate + half


def pvalue(estimate: Any, se: Any, df: Any) -> Any:
    """Two-sided, against a true value of 0."""
    return 2 * stdtr(df, -np.abs(estimate / se))


def wald_table(estimate: Any, se: Any, df: Any, names: Any, /, **more: Any) -> pd.DataFrame:
    lower, upper = interval(estimate, se, df)
    columns = {
        "estimate": estimate,
        "se": se,
        "2.5%": lower,
        "97.5%": upper,
        **more,
        "p": pvalue(estimate, se, df),
    }
    return pd.DataFrame({title: np.ravel(values) for title, values in columns.items()}, names)


class JointTest(NamedTuple):
    statistic: float
    df_num: int
    df_denom: float
    pvalue: float

    def __repr__(self) -> str:
        return f"F = {self.statistic:.4g} on {self.df_num} and {self.df_denom:.1f} df, p = {self.pvalue:.3g}"


def joint_test(estimates: Floats, covariances: Floats, df_complete: float) -> JointTest:
    """The pooled Wald test that k quantities are all 0, from their (m, k) estimates: D₁ in mice.

    A k × k variance between so few imputations would be very noisy. So it is taken to be a multiple of the
    variance W within them, and the total is (1 + r) W, where r is the average increase due to the holes.
    """
    (m, k), mean, within = estimates.shape, estimates.mean(axis=0), covariances.mean(axis=0)
    sizes = np.sqrt(within.diagonal())
    if np.linalg.matrix_rank(within / np.outer(sizes, sizes), 1e-10, hermitian=True) < k:
        raise DataError("These coefficients are collinear, so they cannot be tested together. Drop one.")
    r = (1 + 1 / m) * np.trace(np.linalg.solve(within, np.cov(estimates.T).reshape(k, k))) / k
    statistic = mean @ np.linalg.solve(within, mean) / (1 + r) / k
    df = _denominator_df(max(r, 1e-8), k, m, df_complete)
    return JointTest(float(statistic), k, float(df), float(fdtrc(k, min(df, 1e9), statistic)))


def _denominator_df(r: float, k: int, m: int, df_complete: float) -> float:
    """Reiter's small-sample formula where it is defined; else that of Li, Raghunathan and Rubin, with a cap."""
    t, df_observed = k * (m - 1), (1 - 2 / (df_complete + 3)) * df_complete
    if t <= 4:
        return min(t * (1 + 1 / k) * (1 + 1 / r) ** 2 / 2, df_observed / (1 + r))
    a = r * t / (t - 2)
    c1, c2 = df_observed - 2 * (1 + a), df_observed - 4 * (1 + a)
    if not 0 < c2 < np.inf:
        return min(4 + (t - 4) * (1 + 1 / a) ** 2, df_observed / (1 + r))
    small = (8 * c1 / c2 + 4) / (1 + a) + 4 / c1 + 16 * c1 / c2**2 + 8 / c2
    return 4 + c2 / (1 + a**2 / (t - 4) * (c1 / (1 + a) ** 2 + small))

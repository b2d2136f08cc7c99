"""Least squares. A design's first column is ones."""

from typing import Any, NamedTuple

import numpy as np

from mdlib.arrays import Floats
from mdlib.errors import DataError

# Directions in which the predictors have less variance than this, relatively, are dropped as collinear.
COLLINEAR = 1e-12
CACHED_ROWS = 4096


class Line(NamedTuple):
    coefficients: Floats  # (p, outcomes)
    root: Floats  # (p, p): times its transpose, it is (X'X)⁻¹
    noise_root: Floats  # (…, outcomes): its transpose times it is the residual covariance
    df: int


def cross_products(design: Floats, weights: Floats) -> Floats:
    """X'WX, summed over runs of rows that fit in the processor's cache."""
    total, roots = np.zeros((design.shape[1],) * 2), np.sqrt(weights)
    for first in range(0, len(design), CACHED_ROWS):
        part = design[first : first + CACHED_ROWS].T * roots[first : first + CACHED_ROWS]
        total += part @ part.T
    return total


def inverse_root(gram: Floats) -> tuple[Floats, int]:
    """A matrix R for which RR' inverts `gram`, leaving out its collinear directions; and the rank."""
    sizes = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), np.inf))[:, None]
    variances, axes = np.linalg.eigh(gram / sizes / sizes.T)
    kept = variances > COLLINEAR * variances[-1]
    # Without the last factor this is a root too, but its signs depend on the processor, and so would the draws.
    return axes[:, kept] / np.sqrt(variances[kept]) @ axes[:, kept].T / sizes, int(kept.sum())


def least_squares(design: Floats, outcomes: Floats, names: list[Any]) -> Line:
    """Regress the (n, k) `outcomes` on `design`."""
    root, rank = inverse_root(design.T @ design)
    if (df := len(design) - rank) < 1:
        raise DataError(
            f"Too few rows to predict {names}: {len(design)} can be used, for a regression with up to "
            f"{design.shape[1]} coefficients. Use fewer columns."
        )
    centre = outcomes.mean(axis=0)
    coefficients = root @ (root.T @ (design.T @ (outcomes - centre)))
    residuals = outcomes - centre - design @ coefficients
    coefficients[0] += centre
    return Line(coefficients, root, np.linalg.qr(residuals, mode="r") / df**0.5, df)


def fit_line(design: Floats, outcome: Floats, weights: Floats) -> Floats:
    """Weighted least squares on standardised predictors, with a prior that a slope is of the size of sd(y).

    That prior is a ridge of 1 − R². It is worth less than one row, and nothing if the fit is exact, but it stops
    nearly collinear predictors from taking huge slopes of opposite sign.
    """
    centre = weights @ outcome / weights.sum()
    gram, pull = cross_products(design, weights), weights * (outcome - centre) @ design
    explained = np.sum((pull @ inverse_root(gram)[0]) ** 2) / (weights @ (outcome - centre) ** 2 + 1e-300)
    is_intercept = np.eye(1, len(gram))[0]
    root, _ = inverse_root(gram + np.diag(max(1 - explained, 0) * (1 - is_intercept)))
    return root @ (pull @ root) + is_intercept * centre

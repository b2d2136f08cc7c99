"""Poisson, logistic and multinomial regression. A design's first column is ones."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from mdlib.arrays import Floats
from mdlib.imputation.regression import cross_products

# The prior sd of a slope. It keeps the fit finite when a level is perfectly predicted.
PRIOR_SD = 3.5
# Newton's method stops when less than this is left to gain: a small fraction of a standard error.
CLOSE_ENOUGH, MOST_STEPS = 0.05, 50


class Curve(NamedTuple):
    """The mean μ as a function of the score Xβ, and its slope as a function of μ."""

    mean: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    is_capped: bool = False

    def variance(self, means: Floats) -> Floats:
        """Up to a factor: that of a count or, if the curve ends at 1, of a coin."""
        return means * (1 - means) if self.is_capped else means


def _exp(scores: Floats) -> Floats:
    return np.exp(scores.clip(-30, 30))


EXPONENTIAL = Curve(_exp, lambda means: means)
# Like the exponential near 0, and like a line far from it.
SOFTPLUS = Curve(lambda s: np.log1p(_exp(s)) + np.maximum(s - 30, 0), lambda means: -np.expm1(-means))
LOGISTIC = Curve(lambda s: 1 / (1 + _exp(-s)), lambda means: means * (1 - means), is_capped=True)


def fit_curve(design: Floats, outcome: Floats, weights: Floats, curve: Curve, start: Floats) -> Floats:
    """Solve Σ w x μ′ (y − μ) / V(μ) = 0. That needs only the mean to be right: y need not be a count, or 0 and 1."""
    prior = _prior_precision(design)

    def at(slopes: Floats) -> tuple[float, Floats]:
        means = curve.mean(design @ slopes)
        rest = (1 - outcome) * np.log(1 - means) if curve.is_capped else -means
        return float(prior @ slopes**2 / 2 - weights @ (outcome * np.log(means) + rest)), means

    def direction(slopes: Floats, means: Floats) -> tuple[Floats, Any]:
        pull = weights * (slope := curve.slope(means)) / curve.variance(means)
        gradient = (pull * (outcome - means)) @ design - prior * slopes
        return gradient, np.linalg.solve(cross_products(design, pull * slope) + np.diag(prior), gradient)

    return _newton(at, direction, start, design)


def fit_levels(design: Floats, counts: Floats) -> Floats:
    """The (levels, p) slopes of a multinomial regression, where row i has the weight `counts[l, i]` on level l."""
    # What matters is the difference between two levels' slopes, so each has half the prior variance.
    weights, totals, prior = counts.sum(axis=0), counts @ design, 2 * _prior_precision(design)

    def at(slopes: Floats) -> tuple[float, Floats]:
        odds = slopes @ design.T
        odds -= (top := odds.max(axis=0))
        odds /= (total := np.exp(odds, out=odds).sum(axis=0))
        return weights @ (top + np.log(total)) + np.sum((prior * slopes / 2 - totals) * slopes), odds

    def direction(slopes: Floats, chances: Floats) -> tuple[Floats, Floats]:
        """The curvature has (levels × p)² entries. Conjugate gradients need only each level's own block."""
        expected = weights * chances
        gradient = totals - expected @ design - prior * slopes
        blocks = np.linalg.inv(
            [cross_products(design, own) + np.diag(prior) for own in expected * (1 - chances)]
        )

        def curvature_times(vector: Floats) -> Floats:
            scores = (change := vector.reshape(slopes.shape)) @ design.T
            scores -= np.einsum("li,li->i", chances, scores)
            return (expected * scores) @ design + prior * change

        def roughly_solve(vector: Floats) -> Floats:
            # Adding the same to every level's score changes nothing, so that direction is taken out.
            solved = (blocks @ vector.reshape(*slopes.shape, 1))[..., 0]
            return solved - solved.mean(axis=0)

        curvature = LinearOperator((slopes.size, slopes.size), curvature_times, dtype=float)
        guide = LinearOperator(curvature.shape, roughly_solve, dtype=float)
        step, _ = cg(curvature, gradient.ravel(), rtol=0.05, atol=1e-6, maxiter=10, M=guide)
        return gradient, step.reshape(slopes.shape)

    log_shares = np.log(totals[:, :1].clip(1e-9))
    return _newton(at, direction, (log_shares - log_shares.mean()) * np.eye(1, len(prior)), design)


def _newton(at: Callable, direction: Callable, slopes: Floats, design: Floats) -> Floats:
    """`at` gives the loss and the fitted means; `direction` gives the gradient of ℓ, and Newton's step."""
    loss, means = at(slopes)
    for _ in range(MOST_STEPS):
        gradient, step = direction(slopes, means)
        # A step that barely moves any score leaves little behind it. But while one far-out row still swings, it
        # dominates the curvature and makes the gain look small.
        swing = np.abs(step @ design.T).max()
        enough = CLOSE_ENOUGH / (swing**2 + 0.01) if swing < 1 else 1e-6
        while np.vdot(gradient, step) > enough and (trial := at(slopes + step))[0] >= loss:
            step /= 2
        slopes = slopes + step
        if not np.vdot(gradient, step) > enough:
            break
        loss, means = trial
    return slopes


def _prior_precision(design: Floats) -> Floats:
    return np.append(1e-9, np.full(design.shape[1] - 1, PRIOR_SD**-2))

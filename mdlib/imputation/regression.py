"""The regressions behind imputation. The proper ones draw their parameters before they draw values."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.special import log_softmax, softmax

from mdlib.arrays import Floats, Ints
from mdlib.errors import DataError
from mdlib.models.families.discrete import pick

# Directions in which the predictors vary less than this, relatively, are dropped as collinear.
COLLINEAR = 1e-7
# The prior sd of a logistic coefficient. It keeps the fit finite when a level is perfectly predicted.
LOGISTIC_PRIOR_SD = 2.5
DONORS = 5


class Line(NamedTuple):
    coefficients: Floats  # (p, outcomes)
    root: Floats  # (p, p): the symmetric square root of (X'X)⁻¹
    noise_root: Floats  # (…, outcomes): its transpose times it is the residual covariance
    df: int


def least_squares(design: Floats, outcomes: Floats, names: list[Any]) -> Line:
    """Regress the (n, k) `outcomes` on `design`, whose first column is ones."""
    left, sizes, right = np.linalg.svd(design, full_matrices=False)
    kept = sizes > COLLINEAR * sizes.max(initial=0)
    df = len(design) - int(kept.sum())
    if df < 1:
        raise DataError(
            f"Too few rows to predict {names}: {len(design)} can be used, for a regression with up to "
            f"{design.shape[1]} coefficients. Use fewer columns."
        )
    scaled, centre = right[kept].T / sizes[kept], outcomes.mean(axis=0)
    coefficients = scaled @ (left[:, kept].T @ (outcomes - centre))
    residuals = outcomes - centre - design @ coefficients
    coefficients[0] += centre
    # `scaled` is a root too, but its signs depend on the processor, and so would the draws from one seed.
    return Line(coefficients, scaled @ right[kept], np.linalg.qr(residuals, mode="r") / df**0.5, df)


def draw_linear(
    design: Floats, outcome: Floats, new: Floats, name: Any, pmm: bool, rng: np.random.Generator
) -> Floats:
    """Draw σ and β from their posterior (flat in β and ln σ), then values for the rows of `new`.

    With `pmm`, each row instead copies the outcome of one of the five rows whose prediction is nearest.
    """
    line = least_squares(design, outcome[:, None], [name])
    fitted = line.coefficients[:, 0]
    sd = abs(line.noise_root.item()) * np.sqrt(line.df / rng.chisquare(line.df))
    predictions = new @ (fitted + sd * line.root @ rng.normal(size=len(fitted)))
    if not pmm:
        return rng.normal(predictions, sd)
    return outcome[_choose_donors(design, design @ fitted, new, predictions, rng)]


def _choose_donors(
    design: Floats, fitted: Floats, new: Floats, predictions: Floats, rng: np.random.Generator
) -> Ints:
    order, n_donors = rng.permutation(len(fitted)), min(DONORS, len(fitted))
    _, nearest = KDTree(fitted[order, None]).query(predictions[:, None], k=n_donors)
    donors = order[nearest[np.arange(len(new)), rng.integers(n_donors, size=len(new))]]
    # With categorical predictors, many rows are exactly alike, and the same five must not serve for all. A row
    # with enough such twins draws from all of them, with Bayesian-bootstrap weights to keep the draw proper.
    have, need = np.split(np.unique(np.vstack([design, new]), axis=0, return_inverse=True)[1], [len(design)])
    for kind in np.intersect1d(np.flatnonzero(np.bincount(have) >= DONORS), need):
        twins = np.flatnonzero(have == kind)
        donors[need == kind] = rng.choice(twins, np.sum(need == kind), p=rng.dirichlet(np.ones(len(twins))))
    return donors


def draw_logistic(
    design: Floats, outcome: Floats, new: Floats, n_levels: int, rng: np.random.Generator
) -> Floats:
    """Fit a multinomial logistic regression to randomly weighted rows, then draw levels for `new`.

    The weights are the Bayesian bootstrap. Unlike a normal approximation to the posterior, it does not
    inflate a rare or perfectly predicted level.
    """
    if n_levels == 1:
        return np.zeros(len(new))
    weights = rng.exponential(size=(len(design), 1))
    slopes = fit_logistic(design, weights * (outcome[:, None] == np.arange(n_levels)))
    return pick(softmax(new @ slopes, axis=1), rng)


def fit_logistic(design: Floats, counts: Floats) -> Floats:
    """The (p, levels) coefficients at the posterior mode. Row i has the weight `counts[i, l]` on level l."""
    weights = counts.sum(axis=1, keepdims=True)
    shares = counts.sum(axis=0) / counts.sum()
    penalty = np.append(0, np.full(design.shape[1] - 1, LOGISTIC_PRIOR_SD**-2))[:, None]
    # The search takes a fraction of the steps in units that would make the loss round if no column predicted
    # the level. The first contrast shifts every level alike and changes nothing, so it is left out.
    spreads, contrasts = eigh(np.diag(shares) - np.outer(shares, shares))
    spreads, contrasts = spreads[1:], contrasts[:, 1:]
    from_prior, axes = eigh(np.diagflat(penalty), design.T @ (weights * design) + np.diagflat(penalty))
    units = (np.outer(1 - from_prior, spreads) + from_prior[:, None]) ** -0.5

    def slopes_at(vector: Floats) -> Floats:
        return axes @ (units * vector.reshape(units.shape)) @ contrasts.T

    def loss(vector: Floats) -> tuple[float, Floats]:
        slopes = slopes_at(vector)
        log_probs = log_softmax(design @ slopes, axis=1)
        gradient = design.T @ (weights * np.exp(log_probs) - counts) + penalty * slopes
        value = np.sum(penalty * slopes**2) / 2 - np.sum(counts * log_probs)
        return value, (units * (axes.T @ gradient @ contrasts)).ravel()

    # A search that stops early ends where rounding takes it, and one seed would give other levels elsewhere.
    found = minimize(
        loss, np.zeros(units.size), jac=True, method="L-BFGS-B", options={"ftol": 0, "gtol": 1e-6}
    )
    return slopes_at(found.x)

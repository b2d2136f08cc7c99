"""Has a Markov chain settled, and how much does it know?

Each function takes draws of shape (chain, draw, …), or one chain of shape (draw,). R-hat and the effective
size are the split-chain forms of Gelman et al., *Bayesian Data Analysis*, with Geyer's truncation rule.
"""

from typing import Any

import numpy as np

from mdlib.arrays import Floats

FEWEST_DRAWS, FEWEST_EACH = 20, 4


def is_long_enough(n_chains: int, n_draws: int) -> bool:
    return n_draws >= FEWEST_EACH and n_chains * n_draws >= FEWEST_DRAWS


def _halves(chains: Any) -> Floats:
    """Each chain cut in two, so that a drift within a chain shows as a difference between chains."""
    chains = np.atleast_2d(np.asarray(chains, dtype=float))
    half = chains.shape[1] // 2
    if not is_long_enough(*chains.shape[:2]) or not np.isfinite(chains).all():
        raise ValueError(
            f"This needs {FEWEST_DRAWS} or more finite draws, {FEWEST_EACH} in each chain, in an array of shape "
            f"(chain, draw); got shape {chains.shape}. Run the chains for longer."
        )
    halves = np.concatenate([chains[:, :half], chains[:, -half:]])
    # Subtracting a draw makes a quantity that never moves exactly zero.
    return halves - halves[0, 0]


def _variances(halves: Floats) -> tuple[Floats, Floats]:
    """W, the variance within the chains, and the estimate of the whole variance that also looks between."""
    n = halves.shape[1]
    within = halves.var(axis=1, ddof=1).mean(axis=0)
    return within, (n - 1) / n * within + halves.mean(axis=1).var(axis=0, ddof=1)


def _autocovariance(draws: Floats, axis: int) -> Floats:
    n = draws.shape[axis]
    spectrum = np.fft.rfft(draws - draws.mean(axis=axis, keepdims=True), 2 * n, axis=axis)
    return np.fft.irfft(np.abs(spectrum) ** 2, axis=axis).take(range(n), axis=axis) / n


def autocorrelation(chain: Any) -> Floats:
    """The correlation of one chain, of shape (draw,), with itself at lags 0, 1, 2, …"""
    draws = np.asarray(chain, dtype=float)
    if draws.ndim != 1 or not np.ptp(draws) > 0:
        raise ValueError("An autocorrelation needs one chain, of shape (draw,), that is finite and moves.")
    covariance = _autocovariance(draws, axis=0)
    return covariance / covariance[0]


def rhat(chains: Any) -> Any:
    """√(whole variance / variance within a chain): near 1 when the chains agree."""
    within, whole = _variances(_halves(chains))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(whole > 0, np.sqrt(whole / within), 1.0)[()]


def effective_size(chains: Any) -> Any:
    """N / (1 + 2 Σ ρ_lag): how many independent draws would estimate the mean as well as these do."""
    halves = _halves(chains)
    total, length = halves.shape[0] * halves.shape[1], halves.shape[1] // 2 * 2
    within, whole = _variances(halves)
    rho = 1 - (within - _autocovariance(halves, axis=1).mean(axis=0)) / np.where(whole > 0, whole, 1)
    rho[0] = 1
    # Sums of neighbouring lags are truly positive and falling; past that point they are noise.
    pairs = np.minimum.accumulate(rho[0:length:2] + rho[1:length:2]).clip(min=0)
    time = np.maximum(2 * pairs.sum(axis=0) - 1, 1 / np.log10(total))
    return np.where(whole > 0, total / time, total)[()]

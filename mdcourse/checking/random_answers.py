"""Judging a random answer by its distribution, so that any right way of drawing passes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# The most that a right answer risks failing one case by chance. An exercise has fewer than 100 cases,
# so its false-failure chance is below 1 in 10,000.
FALSE_FAILURE = 1e-6


@dataclass(frozen=True)
class Law:
    """`what`, computed by `of` from the (calls, …) array of results, has the SciPy `distribution`."""

    what: str
    distribution: Any
    of: Callable[[np.ndarray], np.ndarray] = np.ravel

    def distance(self, sample: np.ndarray) -> float:
        """sup |F_n − F|, looking on both sides of each jump so that it holds for a discrete law too."""
        values, counts = np.unique(sample, return_counts=True)
        after = np.cumsum(counts) / len(sample)
        before = after - counts / len(sample)
        # The margin keeps a count that was computed in floating point on its whole number.
        margin = 1e-9 * np.abs(values) + 1e-12
        too_many = after - self.distribution.cdf(values + margin)
        too_few = self.distribution.cdf(values - margin) - before
        return float(max(too_many.max(), too_few.max()))


class Random:
    """Results of this `shape`, whose `laws` hold over many calls. The answer's last argument is `rng`."""

    def __init__(self, *laws: Law, shape: tuple[int, ...] = (), calls: int = 4000) -> None:
        self.laws = laws
        self.shape = shape
        self.calls = calls

    def fault(self, results: np.ndarray) -> str | None:
        """The first law that `results` break, as a sentence."""
        for law in self.laws:
            sample = np.asarray(law.of(results), dtype=float)
            if not np.isfinite(sample).all():
                return f"{law.what} should be finite, but yours is NaN or infinite."
            # The Dvoretzky–Kiefer–Wolfowitz inequality, which holds for every law and sample size.
            limit = np.sqrt(np.log(2 * len(self.laws) / FALSE_FAILURE) / (2 * len(sample)))
            if law.distance(sample) > limit:
                return (
                    f"{law.what} should have mean {law.distribution.mean():.3g} and standard deviation "
                    f"{law.distribution.std():.3g}. Over "
                    f"{len(results):,} calls, yours has mean {sample.mean():.3g} and standard deviation "
                    f"{sample.std():.3g}. If those agree, look at the shape of your distribution."
                )
        return None


def result_is(distribution: Any) -> Random:
    """One number, with this SciPy `distribution`."""
    return Random(Law("Your result", distribution))


def entry(index: int) -> Callable[[np.ndarray], np.ndarray]:
    """For a `Law` about one entry of each result."""
    return lambda results: results[:, index]


def near(estimate: Any, value: Any, within: float = 0.07) -> bool:
    """For diagnosing a random answer: is a simulated `estimate` within this share of `value`?"""
    return bool(np.allclose(estimate, value, rtol=within, atol=1e-9))

"""Figures for 07_gibbs."""

from typing import Any

import numpy as np
from matplotlib import pyplot as plt

from mdlib.arrays import Floats
from mdlib.plots import ESTIMATE, OBSERVED, TRUTH


def show_samplers(chains: dict[str, Floats], exact: Any, mle: float) -> None:
    """Each chain's trace, and its histogram under the `exact` SciPy distribution."""
    figure, axes = plt.subplots(
        len(chains), 2, figsize=(8.5, 4.4), sharey=True, sharex="col", width_ratios=[3, 1]
    )
    grid = np.linspace(0.1, 1.25, 141)
    for (name, chain), (left, right) in zip(chains.items(), axes):
        left.plot(chain[:490], color=ESTIMATE, linewidth=0.8)
        left.axhline(mle, color=OBSERVED, linestyle="--", label=r"maximum likelihood, $\bar x^o$")
        left.set(title=name, ylabel=r"$\mu^{(q)}$", ylim=(grid[0], grid[-1]))
        right.hist(chain, grid[::4], density=True, orientation="horizontal", color=ESTIMATE)
        right.plot(exact.pdf(grid), grid, color=TRUTH, label="exact posterior")
    left.set(xlabel="draw (the first 490)")
    right.set(xlabel="density")
    figure.legend(handles=[left.lines[1], right.lines[0]], loc="outside upper right", ncols=2)
    plt.show()

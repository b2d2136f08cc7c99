"""Figures for 12_binned."""

import numpy as np
from matplotlib import pyplot as plt
from scipy import stats

from mdlib.arrays import Floats
from mdlib.plots import ESTIMATE, OBSERVED, SERIES, TRUTH


def show_fits(edges: Floats, counts: Floats, midpoint_sd: float, mean: float, sd: float) -> None:
    """A histogram of N(0, 1), under the normal of its midpoints and that of its likelihood."""
    grid, heights = np.linspace(-4.5, 4.5, 200), counts / counts.sum() / np.diff(edges)
    _, ax = plt.subplots(figsize=(7, 3.2))
    ax.stairs(heights, edges, fill=True, color=OBSERVED, alpha=0.3, label="the histogram")
    ax.plot(
        grid, stats.norm.pdf(grid, 0, midpoint_sd), color=SERIES[1], label=f"midpoints: sd {midpoint_sd:.2f}"
    )
    ax.plot(grid, stats.norm.pdf(grid, mean, sd), color=ESTIMATE, label=f"likelihood: sd {sd:.2f}")
    ax.plot(grid, stats.norm.pdf(grid), ":", color=TRUTH, label="truth: sd 1")
    ax.set(xlabel="$x$", ylabel="density", xlim=(-4.5, 4.5), ylim=(0, 0.45))
    ax.legend(loc="upper right")
    plt.show()


def show_tiny_cluster(edges: Floats, subsample: Floats, counts: Floats, expected: Floats) -> None:
    """`expected` has a row of counts for each cluster."""
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True)
    left.stairs(np.histogram(subsample, edges)[0], edges, fill=True, color=OBSERVED, alpha=0.4)
    left.set(title=f"A subsample of {len(subsample):,}", xlabel="$x$", ylabel="count in the bin")
    left.set(yscale="log", ylim=(0.5, 3e6))
    right.stairs(counts, edges, fill=True, color=OBSERVED, alpha=0.4)
    middles = (edges[:-1] + edges[1:]) / 2
    for k, own in enumerate(expected):
        right.plot(middles[own > 0.01], own[own > 0.01], color=SERIES[k], label=f"cluster {k}")
    right.set(title=f"All {counts.sum():,}, in {len(counts)} bins", xlabel="$x$")
    right.legend(loc="upper left")
    plt.show()

"""Figures for 01_data."""

import numpy as np
from matplotlib import pyplot as plt

from mdlib.arrays import Floats
from mdlib.plots import MUTED, OBSERVED, TRUTH


def show_more_data(sizes: Floats, gaps: Floats, margins: Floats, truth: float, misassigned: Floats) -> None:
    """`misassigned` has the share for 1, 2, … columns."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2))
    left.errorbar(sizes, gaps, yerr=margins, fmt="o", label="estimate, with 95% interval")
    left.axhline(0, color=MUTED, linewidth=1)
    left.axhline(truth, color=TRUTH, linestyle=":", label="truth")
    left.set(xlabel="rows in each group, $n$", ylabel="difference (standard deviations)")
    left.set(xscale="log", title="More rows")
    left.legend()
    right.plot(np.arange(len(misassigned)) + 1, 100 * misassigned)
    right.set(xlabel="columns, $d$", ylabel="individuals misassigned (%)", ylim=(0, 50), title="More columns")
    plt.show()


def show_disguises(points: Floats, group: np.ndarray) -> None:
    figure, axes = plt.subplots(1, 3, figsize=(9, 3), sharex=True, sharey=True)
    axes[0].plot(*points[group].T, "^", *points[~group].T, "s", markersize=3)
    axes[1].plot(*points.T, "o", color=OBSERVED, markersize=3)
    counts = axes[2].hist2d(*points.T, bins=[np.arange(-4, 8), np.arange(-4, 7)], cmap="Blues")[3]
    figure.colorbar(counts, label="individuals")
    for ax, title in zip(axes, ["The complete data", "Group missing: clustering", "Position binned too"]):
        ax.set(title=title, xlabel="$x_1$")
    axes[0].set(ylabel="$x_2$")
    plt.show()

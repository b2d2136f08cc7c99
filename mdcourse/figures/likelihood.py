"""Figures for 04_likelihood."""

import numpy as np
from matplotlib import pyplot as plt

from mdlib.arrays import Floats
from mdlib.plots import ESTIMATE, MISSING, MUTED, OBSERVED, TRUTH


def show_correction(x: Floats, y: Floats, estimate: float) -> None:
    seen, ends = ~np.isnan(y), np.array([-3, 3])
    _, ax = plt.subplots()
    ax.plot(x, y, ".", color=OBSERVED, alpha=0.5)
    ticks = np.full(np.sum(~seen), -3.3)
    ax.plot(x[~seen], ticks, "|", color=MISSING, markersize=8, label="$x$ of a row without $y$")
    ax.plot(ends, np.polyval(np.polyfit(x[seen], y[seen], 1), ends), color=MUTED)
    for point, marker, colour, label in [
        ((x[seen].mean(), y[seen].mean()), "s", OBSERVED, "complete rows' means"),
        ((x.mean(), estimate), "o", ESTIMATE, "maximum likelihood"),
    ]:
        ax.plot(*point, marker, color=colour, markersize=10, markeredgecolor="black", label=label)
    ax.axhline(0, color=TRUTH, linestyle=":", label="true mean of $y$")
    ax.set(xlabel="$x$", ylabel="$y$", ylim=(-3.5, 3.5))
    ax.legend(loc="upper left")
    plt.show()

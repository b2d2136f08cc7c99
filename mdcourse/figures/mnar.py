"""Figures for 11_mnar. The capstone has the second too."""

from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes

from mdlib.arrays import Floats
from mdlib.plots import ESTIMATE, MISSING, MUTED, OBSERVED, TRUTH


def show_selection(x: Floats, y: Floats, seen: np.ndarray, line: Any, slope: float, title: str) -> None:
    """`line` is SciPy's fit to the rows that are `seen`, and `slope` the true one."""
    ends = np.array([-3, 3])
    _, ax = plt.subplots()
    ax.plot(x[seen], y[seen], ".", color=OBSERVED, alpha=0.35, label="observed")
    ax.plot(x[~seen], y[~seen], ".", color=MISSING, alpha=0.35, label="missing")
    ax.plot(ends, slope * ends, ":", color=TRUTH, label=f"true line, slope {slope:.2f}")
    fitted = line.intercept + line.slope * ends
    ax.plot(ends, fitted, color=ESTIMATE, label=f"observed rows, slope {line.slope:.2f}")
    ax.set(xlabel="$x$", ylabel="$y$", ylim=(-4.5, 5.5), title=title)
    ax.legend(loc="upper left", ncols=2)
    plt.show()


def draw_sensitivity(deltas: Floats, results: Floats, threshold: float, its_name: str) -> Axes:
    """`results` has a row for each δ: the estimate, and the two ends of its interval."""
    centres, lowers, uppers = np.transpose(results)
    _, ax = plt.subplots()
    ax.fill_between(deltas, lowers, uppers, color=ESTIMATE, alpha=0.25, linewidth=0, label="95% interval")
    ax.plot(deltas, centres, color=ESTIMATE)
    ax.axhline(threshold, color=TRUTH, linestyle=":", label=its_name)
    ax.axvline(0, color=MUTED, linewidth=1, label="MAR")
    return ax

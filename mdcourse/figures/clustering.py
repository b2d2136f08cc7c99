"""Figures for 09_clustering."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from mdlib.arrays import Floats
from mdlib.plots import SERIES, plot_ellipse


def draw_geyser(ax: Axes, geyser: pd.DataFrame, posteriors: Floats, params: Any, title: str) -> None:
    """Each eruption in a blend of its two clusters' colours."""
    blends = posteriors @ np.array([to_rgb(colour) for colour in SERIES[1:3]])
    ax.scatter(geyser["eruptions"], geyser["waiting"], c=blends.clip(0, 1), s=9)
    for mean, sd, colour in zip(params.mean, params.sd, SERIES[1:3]):
        plot_ellipse(mean, np.diag(sd**2), ax, color=colour)
    ax.set(xlabel="eruption (minutes)", ylabel="wait for the next (minutes)")
    ax.set(title=title, xlim=(0.5, 6.3), ylim=(33, 110))
    ax.label_outer()


def show_strategies(runs: pd.DataFrame) -> None:
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4))
    strategies = runs.groupby("strategy", sort=False)
    for offset, colour, marker, (strategy, own) in zip([-1.3, 0, 1.3], SERIES, "os^", strategies):
        for ax, values in [(left, 100 * own["error"]), (right, own["icl_choice"])]:
            ax.plot(100 * own["rate"] + offset, values, marker, color=colour, alpha=0.35)
            ax.plot(values.groupby(100 * own["rate"] + offset).mean(), color=colour, label=strategy)
    left.set(xlabel="cells blanked (%)", ylabel="misclassified, with $K = 2$ (%)")
    right.set(xlabel="cells blanked (%)", ylabel="clusters that ICL picks", yticks=[2, 3, 4, 5])
    left.legend()
    plt.show()

"""Figures for 02_mechanisms."""

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

from mdlib.plots import MISSING, OBSERVED


def show_surveys(people: pd.DataFrame, surveys: dict[str, pd.DataFrame]) -> None:
    """The true weights of those who reported and those who did not, for everyone and for the women."""
    figure, axes = plt.subplots(2, len(surveys), figsize=(9, 4.4), sharex=True, sharey="row")
    groups = {"everyone": people, "women": people[~people["man"]]}
    for column, (name, survey) in zip(axes.T, surveys.items()):
        for ax, (who, group) in zip(column, groups.items()):
            lost = survey["weight"].isna()[group.index]
            for rows, colour, label in [(~lost, OBSERVED, "reported"), (lost, MISSING, "missing")]:
                style = {"histtype": "step", "color": colour, "linewidth": 1.8, "label": label}
                ax.hist(group["weight"][rows], np.arange(30, 130, 5), density=True, **style)
            ax.set(title=f"{name}, {who}", xlabel="weight (kg)", ylabel="density")
            ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
    plt.show()

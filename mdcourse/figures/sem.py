"""Figures for 06_sem."""

import numpy as np
from matplotlib import pyplot as plt

from mdlib.arrays import Floats
from mdlib.plots import ESTIMATE, MUTED, SERIES, TRUTH


def show_hopping(sem_path: Floats, em_path: Floats) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2), sharey=True, width_ratios=[4, 1])
    left.plot(sem_path, color=ESTIMATE, linewidth=0.6, label="SEM")
    left.plot(em_path, color=SERIES[1], linewidth=2.5, label="EM")
    left.set(xlabel="iteration", ylabel="correlation ρ", ylim=(-0.95, 0.95))
    right.hist(sem_path, np.linspace(-0.9, 0.9, 25), orientation="horizontal", color=ESTIMATE)
    right.set(xlabel="SEM's iterates")
    figure.legend(loc="outside upper center", ncols=2)
    plt.show()


def show_intervals(centres: Floats, margins: Floats, truth: float) -> None:
    covers = np.abs(centres - truth) < margins
    figure, ax = plt.subplots()
    for chosen, colour, label in [(covers, MUTED, "covers"), (~covers, ESTIMATE, "misses")]:
        ax.errorbar(
            np.flatnonzero(chosen), centres[chosen], margins[chosen], fmt="o", color=colour, label=label
        )
    ax.axhline(truth, color=TRUTH, linestyle=":", label="true mean")
    ax.set(xlabel=f"data set (the first {len(centres)})", ylabel="chain's mean ± 1.96 sd")
    figure.legend(loc="outside upper center", ncols=3)
    plt.show()

"""One contest for the whole course: estimate the mean of y, which is 0, when half of y is missing."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from mdcourse.tables import load
from mdcourse.tables.methods import METHODS
from mdlib import make_mar, make_mcar, make_mnar, simulate
from mdlib.arrays import Floats
from mdlib.plots import MUTED, SERIES

N_ROWS, CORRELATION, RATE, STRENGTH = 200, 0.6, 0.5, 1.5
N_RUNS = 1000
# The table also keeps the bias over this many first runs, which a test can afford to repeat.
SPOT_RUNS = 2
MECHANISMS = ("MCAR", "MAR", "MNAR")


def generate(mechanism: str, rng: np.random.Generator) -> Floats:
    table = rng.multivariate_normal([0, 0], [[1, CORRELATION], [CORRELATION, 1]], N_ROWS, method="cholesky")
    if mechanism == "MCAR":
        return make_mcar(table, RATE, columns=1, rng=rng)
    if mechanism == "MAR":
        return make_mar(table, RATE, column=1, depends_on=0, strength=STRENGTH, rng=rng)
    return make_mnar(table, RATE, column=1, strength=STRENGTH, rng=rng)


def contest(lesson: int, mechanism: str, n_runs: int) -> pd.DataFrame:
    """The scores of the methods that `lesson` adds. Every method meets the same data sets."""
    return simulate(partial(generate, mechanism), METHODS[lesson], truth=0, n_runs=n_runs, rng=0)


def compute() -> pd.DataFrame:
    parts = [
        contest(lesson, mechanism, N_RUNS).assign(
            lesson=lesson, mechanism=mechanism, spot_bias=contest(lesson, mechanism, SPOT_RUNS)["bias"]
        )
        for lesson in METHODS
        for mechanism in MECHANISMS
    ]
    return pd.concat(parts).reset_index()


def show_scoreboard(lesson: int) -> None:
    """Draw the scores of every method up to `lesson`, and print the figures for those that it adds."""
    table = load("scoreboard").query("lesson <= @lesson")
    names = list(dict.fromkeys(table["method"]))
    figure, axes = plt.subplots(
        1, 3, figsize=(8.5, 1.3 + 0.36 * len(names)), sharey=True, gridspec_kw={"wspace": 0.1}
    )
    panels = {
        "bias": ("bias", 0),
        "coverage": ("coverage of 95% interval", 0.95),
        "width": ("interval width", None),
    }
    for ax, (score, (label, ideal)) in zip(axes, panels.items()):
        for row in range(0, len(names), 2):
            ax.axhspan(row - 0.5, row + 0.5, color=MUTED, alpha=0.12, linewidth=0)
        if ideal is not None:
            ax.axvline(ideal, color="black", linestyle=":", linewidth=1)
        for offset, mechanism, colour, marker in zip((-0.2, 0, 0.2), MECHANISMS, SERIES, "os^"):
            scores = table.query("mechanism == @mechanism").set_index("method").loc[names, score]
            ax.plot(
                scores, np.arange(len(names)) + offset, marker, color=colour, markersize=6, label=mechanism
            )
        ax.set(xlabel=label)
    axes[0].set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    axes[1].set_xticks([0, 0.5, 0.95], ["0", "50%", "95%"])
    axes[2].set_xlim(left=0)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    plt.show()
    print(f"{'bias, coverage, width':<29}" + "".join(f"{mechanism:<21}" for mechanism in MECHANISMS).rstrip())
    for name, rows in table.query("lesson == @lesson").groupby("method", sort=False):
        cells = [f"{round(r.bias, 2) + 0:5.2f} {r.coverage:6.1%} {r.width:.2f}" for r in rows.itertuples()]
        print(f"{name:<29}" + "    ".join(cells))

"""Figures for 08_bic."""

from matplotlib import pyplot as plt

from mdlib.arrays import Floats
from mdlib.plots import SERIES, TRUTH


def show_borders(plane: Floats, worlds: dict[str, dict[str, list[Floats]]]) -> None:
    """For each world and kind of border, surfaces over the `plane` that are zero at the border."""
    figure, axes = plt.subplots(1, len(worlds), figsize=(8.5, 3.9), sharey=True)
    styles = {"linear fits": (SERIES[0], 1), "quadratic fits": (SERIES[2], 1), "true border": (TRUTH, 2.5)}
    for ax, (title, borders) in zip(axes, worlds.items()):
        for kind, (colour, width) in styles.items():
            for surface in borders[kind]:
                ax.contour(*plane.T, surface.T, levels=[0], colors=colour, linewidths=width)
        ax.set(title=title, xlabel="$x_1$", aspect="equal")
    axes[0].set(ylabel="$x_2$")
    for kind, (colour, _) in styles.items():
        ax.plot([], [], color=colour, label=kind)
    figure.legend(loc="outside upper center", ncols=3)
    plt.show()

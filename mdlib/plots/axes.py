"""What every plotting function does first."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes


def axes_or_new(ax: Axes | None) -> Axes:
    return plt.subplots()[1] if ax is None else ax


def literal(name: object) -> str:
    """A column name as a label: Matplotlib would read a pair of dollar signs as mathematics."""
    return str(name).replace("$", r"\$")


def shortened(name: object, most: int) -> str:
    """From the middle, since long names often differ only at one end."""
    text, half = str(name), (most - 1) // 2
    return text if len(text) <= most else f"{text[:half]}…{text[-half:]}"

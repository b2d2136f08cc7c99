"""Pictures of a table's holes, and of what was put in them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from mdlib.data.cells import as_frame, numbers, position_of
from mdlib.data.patterns import patterns
from mdlib.imputation.multiple import Imputations
from mdlib.plots.axes import axes_or_new, literal, shortened
from mdlib.plots.style import IMPUTED, MISSING, OBSERVED

LONGEST_LABEL = 31


def plot_patterns(x: Any, ax: Axes | None = None, most: int = 15) -> Axes:
    """A row for each of the `most` commonest patterns, labelled with how many rows have it."""
    ax, table = axes_or_new(ax), patterns(x)
    shown = table.iloc[:most]
    colours = ListedColormap([OBSERVED, MISSING])
    ax.pcolormesh(shown.to_numpy(float), cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    names = [shortened(name, LONGEST_LABEL) for name in table]
    counts = [table.index[holes].to_numpy().sum() for holes in table.to_numpy(bool).T]
    # A character is about 6.5 points wide.
    room = ax.bbox.width * 72 / ax.figure.dpi / 6.5 / len(names)
    is_crowded = max(len(str(word)) for word in [*names, *counts]) > room
    form = "{} ({})" if is_crowded else "{}\n{}"
    labels = [form.format(literal(name), count) for name, count in zip(names, counts)]
    ax.set_xticks(np.arange(len(labels)) + 0.5, labels, rotation=90 * is_crowded)
    ax.set_yticks(np.arange(len(shown)) + 0.5, map(str, shown.index))
    which = f" ({most} of {len(table)} shown)" if len(table) > most else ""
    ax.set(xlabel="column, and its number of missing cells", ylabel=f"rows with the pattern{which}")
    ax.set_ylim(len(shown), 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    handles = [Patch(color=OBSERVED, label="observed"), Patch(color=MISSING, label="missing")]
    ax.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return ax


def plot_imputations(x: Any, imputed: Any, column: Any, against: Any = None, ax: Axes | None = None) -> Axes:
    """A column's observed and imputed values: `against` another column, or else a strip for each table.

    `imputed` is one completed table, or the result of a multiple imputation.
    """
    ax, frame = axes_or_new(ax), as_frame(x)
    tables = [as_frame(table) for table in (imputed if isinstance(imputed, Imputations) else [imputed])]
    j = position_of(frame, column)
    lost = frame.iloc[:, j].isna().to_numpy()
    # Golden-ratio steps spread a strip's points evenly, and the same way each time.
    jitter = (np.arange(len(frame)) * 0.618034 % 1 - 0.5) * 0.5

    def points(table: Any, strip: int, rows: Any) -> Any:
        across = strip + jitter if against is None else numbers(table.iloc[:, position_of(frame, against)])
        return np.array([across, numbers(table.iloc[:, j])])[:, rows]

    ax.plot(*points(frame, 0, ~lost), "o", color=OBSERVED, alpha=0.5, markersize=3.5, label="observed")
    filled = np.hstack([points(table, strip, lost) for strip, table in enumerate(tables, start=1)])
    ax.plot(*filled, "D", color=IMPUTED, alpha=0.7, markersize=3.5, label="imputed")
    if against is None:
        ax.set_xticks(range(len(tables) + 1), ["seen", *map(str, range(1, len(tables) + 1))])
    ax.set(xlabel="imputation" if against is None else literal(against), ylabel=literal(column))
    ax.legend()
    return ax

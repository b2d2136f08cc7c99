"""Figures for 13_capstone. Each has the question, with its file, for a title."""

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

from mdcourse.capstone import Question
from mdcourse.figures.mnar import draw_sensitivity
from mdlib.arrays import Floats
from mdlib.data.levels import is_categorical
from mdlib.plots import IMPUTED, MUTED, OBSERVED, TRUTH, plot_imputations, plot_patterns
from mdlib.plots.axes import literal, shortened
from mdlib.plots.tables import LONGEST_LABEL

MOST_BARS = 12


def _show(question: Question) -> None:
    plt.suptitle(literal(question.caption), x=0.01, ha="left", fontsize=10, wrap=True)
    plt.show()


def show_patterns(question: Question) -> None:
    table = question.table
    # Long names stand upright, and each pattern needs a line.
    longest, n_patterns = max(len(str(name)) for name in table), len(table.isna().drop_duplicates())
    height = 2.2 + 0.085 * min(longest, LONGEST_LABEL) + 0.18 * min(n_patterns, 15)
    plot_patterns(table, plt.subplots(figsize=(8.5, height))[1])
    _show(question)


def show_gaps(question: Question, gaps: pd.Series, margins: pd.Series) -> None:
    largest = gaps.dropna().round(2).sort_values(key=abs, kind="stable").tail(MOST_BARS)
    _, ax = plt.subplots(figsize=(7, 3.4))
    labels = [literal(shortened(name, 45)) for name in largest.index]
    ax.barh(range(len(labels)), largest, xerr=margins[largest.index], color=MUTED, tick_label=labels)
    ax.axvline(0, color=TRUTH, linewidth=1)
    ax.set(xlabel="dropped rows minus kept rows (standard deviations)")
    _show(question)


def show_imputations(question: Question) -> None:
    assert question.imputations is not None
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), width_ratios=[2, 1])
    column, name = question.table[question.doubted], literal(shortened(question.doubted, 25))
    if is_categorical(column):
        imputed = [
            table[question.doubted][column.isna()].astype(float).mean() for table in question.imputations
        ]
        left.bar(
            ["seen", "imputed"], [column.astype(float).mean(), np.mean(imputed)], color=[OBSERVED, IMPUTED]
        )
        left.set(xlabel=name, ylabel="share coded 1")
    else:
        plot_imputations(question.table, question.imputations[0], question.doubted, ax=left).set(ylabel=name)
    trace = question.imputations.trace[question.doubted]
    right.plot(np.arange(1, trace.shape[1] + 1), trace[:8].T, ".-", linewidth=0.8)
    right.set(xlabel="sweep", ylabel="mean of the imputed values")
    right.xaxis.set_major_locator(plt.MaxNLocator(integer=True, min_n_ticks=1))
    _show(question)


def show_stress(question: Question, deltas: Floats, results: Floats) -> None:
    ax = draw_sensitivity(deltas, results, 0, "no association")
    is_forced = is_categorical(question.table[question.doubted])
    meaning = "share forced to 0 (left) or to 1 (right)" if is_forced else "shift in standard deviations"
    ax.set(
        xlabel=f"δ, for the imputed {literal(shortened(question.doubted, 45))}:\n{meaning}", ylabel="slope"
    )
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    _show(question)

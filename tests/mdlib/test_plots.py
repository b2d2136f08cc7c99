import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from mdlib import Mixture, MultivariateNormal, compare, datasets, em, gibbs, impute_chained, impute_mean, sem
from mdlib.plots import plot_criteria, plot_ellipse, plot_imputations, plot_patterns, plot_trace
from tests.mdlib.samples import air


def test_patterns_are_drawn_on_the_given_axes_and_names_stay_text():
    figure, ax = plt.subplots()
    assert plot_patterns(air().rename(columns={"Wind": r"$\oops$"}), ax) is ax
    figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["111", "35", "5", "2"]
    assert ax.get_xticklabels()[0].get_text() == "Ozone\n37"


def test_traces_show_the_named_parameter():
    model = MultivariateNormal(air())
    fit, drawn, posterior = em(model), sem(model, 10, rng=0), gibbs(model, 10, rng=0)
    assert np.array_equal(plot_trace(fit).lines[0].get_ydata(), fit.trace)
    assert np.array_equal(plot_trace(drawn, "cov[Ozone, Wind]").lines[0].get_ydata(), drawn.path.cov[:, 0, 2])
    assert np.array_equal(
        plot_trace(posterior, "mean[Solar.R]").lines[3].get_ydata(), posterior.chains.mean[3, :, 1]
    )
    with pytest.raises(ValueError, match="mean\\[Ozone\\]"):
        plot_trace(posterior, "Ozone")


def test_imputations_are_told_from_observations():
    seen, filled = plot_imputations(air(), impute_mean(air()), "Ozone", against="Temp").lines
    assert len(seen.get_xdata()) == 116 and filled.get_ydata() == pytest.approx([air()["Ozone"].mean()] * 37)
    assert len(plot_imputations(air(), impute_chained(air(), 3, rng=0), "Ozone").lines[1].get_xdata()) == 111


def test_criteria_ring_their_choice_and_an_ellipse_holds_its_share():
    table = compare({k: em(Mixture(datasets.faithful(), k), rng=0) for k in (1, 2)})
    assert plot_criteria(table).lines[1].get_xydata().tolist() == [[1, table["bic"][2]]]
    radii = np.hypot(*plot_ellipse([0, 0], np.eye(2), level=0.95).lines[0].get_data())
    assert radii**2 == pytest.approx(5.991465)


@pytest.mark.parametrize("n_columns", [2, 5, 12, 30])
def test_long_names_do_not_overlap_in_a_pattern_plot(n_columns):
    names = [f"household_income_before_tax_in_wave_{wave}" for wave in range(n_columns)]
    ax = plot_patterns(pd.DataFrame(np.where(np.eye(40, n_columns), np.nan, 1), columns=names))
    ax.figure.draw_without_rendering()
    labels = ax.get_xticklabels()
    boxes = [label.get_window_extent() for label in labels]
    assert not any(left.overlaps(right) for left, right in zip(boxes, boxes[1:]))
    assert len({label.get_text() for label in labels}) == n_columns

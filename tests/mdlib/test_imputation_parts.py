"""The regressions and the donor search behind chained equations, against statsmodels and brute force."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from scipy import optimize, special, stats

from mdlib.imputation import newton
from mdlib.imputation.matching import choose_donors
from mdlib.imputation.regression import fit_line
from mdlib.imputation.support import Support
from mdlib.imputation.trends import Trend
from tests.mdlib.samples import seeds


def problem(seed, n=2000):
    rng = np.random.default_rng(seed)
    design = np.column_stack([np.ones(n), rng.normal(size=(n, 2))])
    return rng, design, design @ [0.3, 0.7, -0.4], rng.exponential(size=n)


@given(seeds)
@settings(max_examples=10)
def test_the_fits_are_within_a_third_of_a_standard_error_of_statsmodels(seed):
    rng, design, scores, weights = problem(seed)
    counts, coins, line = rng.poisson(np.exp(scores)), 1.0 * (rng.logistic(scores) > 0), rng.normal(scores)
    for outcome, family, ours in [
        (line, sm.families.Gaussian(), fit_line(design, line, weights)),
        (
            counts,
            sm.families.Poisson(),
            newton.fit_curve(design, counts, weights, newton.EXPONENTIAL, np.zeros(3)),
        ),
        (
            coins,
            sm.families.Binomial(),
            newton.fit_curve(design, coins, weights, newton.LOGISTIC, np.zeros(3)),
        ),
    ]:
        theirs = sm.GLM(outcome, design, family, var_weights=weights).fit()
        assert np.all(np.abs(ours - theirs.params) < theirs.bse / 3)


@given(seeds)
@settings(max_examples=10)
def test_the_multinomial_fit_leaves_little_to_gain(seed):
    rng = np.random.default_rng(seed)
    design = np.column_stack([np.ones(80), rng.normal(size=(80, 2)), np.eye(2)[rng.integers(2, size=80)]])
    levels = np.r_[0:3, (design[3:, 1] > 0)]  # one level is rare, and the others are all but separated
    counts = rng.exponential(size=80) * np.eye(3)[:, levels]

    def loss(vector):
        slopes = vector.reshape(3, 5)
        prior = np.sum((slopes[:, 1:] / newton.PRIOR_SD) ** 2)
        return prior - np.sum(counts * special.log_softmax(slopes @ design.T, axis=0))

    assert (
        loss(newton.fit_levels(design, counts))
        < optimize.minimize(loss, np.zeros(15)).fun + newton.CLOSE_ENOUGH
    )


@given(seeds)
@settings(max_examples=10)
def test_donors_are_the_nearest_and_their_ties_in_proportion_to_their_weights(seed):
    rng = np.random.default_rng(seed)
    fitted, weights, target = rng.normal(size=30).round(1), 0.5 + rng.random(30), 2 * rng.normal()
    distances = np.abs(fitted - target)
    pool = np.flatnonzero(distances <= np.sort(distances)[4])
    counts = np.bincount(choose_donors(fitted, np.full(4000, target), weights, 5, rng), minlength=30)
    assert counts[pool].sum() == 4000
    assert stats.chisquare(counts[pool], 4000 * weights[pool] / weights[pool].sum()).pvalue > 1e-6


@pytest.mark.parametrize("curve", [newton.EXPONENTIAL, newton.SOFTPLUS, newton.LOGISTIC])
def test_a_move_takes_a_mean_to_a_mean_and_crosses_no_bound(curve):
    rng, trend = np.random.default_rng(0), Trend(np.zeros(1), curve, 2, 8)
    origin, target = rng.uniform(-0.7, 0.7, size=(2, 200))
    assert trend.move(trend.means(origin), origin, target) == pytest.approx(trend.means(target))
    moved = trend.move(rng.choice([2.0, 10.0], 200), origin, target)
    assert moved.min() > 2 - 1e-9 and (moved.max() < 10 + 1e-9 or not curve.is_capped)
    assert curve.slope(curve.mean(origin)) == pytest.approx(
        (curve.mean(origin + 1e-7) - curve.mean(origin)) / 1e-7
    )


def test_a_move_up_a_curve_widens_the_scatter_by_the_root_of_the_growth():
    moved = Trend(np.zeros(1), newton.EXPONENTIAL).move(np.array([0.5, 1.5]), np.zeros(2), np.log([4, 4]))
    assert moved == pytest.approx([3, 5])


@pytest.mark.parametrize("seen", [np.arange(3.0, 40), np.repeat([0.5, 1, 4, 30], 9)])
def test_rounding_to_a_possible_value_keeps_the_mean(seen):
    rounded = Support(seen).nearby(np.full(10_000, 7.3), (np.arange(10_000) + 0.5) / 10_000)
    assert np.isin(rounded, seen).all() and rounded.mean() == pytest.approx(7.3, abs=0.01)

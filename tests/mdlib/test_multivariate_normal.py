import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats

from mdlib import DataError, MultivariateNormal, datasets, em, little_test, patterns, standard_errors
from mdlib.models import conditioning
from mdlib.parameters import flatten
from tests.mdlib.samples import REFERENCES, air, holed_normal, seeds


def assert_same(params, mean, cov, within=1e-4):
    scale = np.sqrt(np.diag(cov))
    assert np.abs((params.mean - mean) / scale).max() < within
    assert np.abs((params.cov - cov) / np.outer(scale, scale)).max() < within


def textbook_step(x, mean, cov):
    """ℓ at (mean, cov) and the next EM iterate, row by row, as the lesson derives them."""
    loglik, rows, extra = 0.0, [], np.zeros_like(cov)
    for row in x[~np.isnan(x).all(axis=1)]:
        m, o = np.isnan(row), ~np.isnan(row)
        slopes = cov[np.ix_(m, o)] @ np.linalg.inv(cov[np.ix_(o, o)])
        loglik += stats.multivariate_normal(mean[o], cov[np.ix_(o, o)]).logpdf(row[o])
        rows.append(row.copy())
        rows[-1][m] = mean[m] + slopes @ (row[o] - mean[o])
        extra[np.ix_(m, m)] += cov[np.ix_(m, m)] - slopes @ cov[np.ix_(o, m)]
    return loglik, np.mean(rows, axis=0), np.cov(np.transpose(rows), bias=True) + extra / len(rows)


def test_airquality_agrees_with_r():
    reference = REFERENCES["airquality_normal"]
    fit = em(MultivariateNormal(air()))
    assert fit.loglik == pytest.approx(reference["loglik"], abs=1e-7)
    assert_same(fit.params, reference["mean"], np.array(reference["cov"]), within=1e-6)
    errors = standard_errors(fit)
    assert errors.mean == pytest.approx(reference["se_mean"], rel=1e-4)
    assert errors.cov == pytest.approx(np.array(reference["se_cov"]), rel=1e-4)
    assert "Solar.R" in repr(fit) and "cov[Ozone, Wind]" in repr(errors)


@pytest.mark.parametrize("reference", REFERENCES["airquality_little"]["tests"])
def test_littles_test_agrees_with_r(reference):
    result = little_test(datasets.airquality()[reference["columns"]])
    assert result == pytest.approx((reference["statistic"], reference["df"], reference["p.value"]), rel=1e-3)


@given(seeds)
def test_the_fast_step_is_the_textbook_step(seed):
    x = holed_normal(seed, n=120, d=4, rate=0.3)
    model = MultivariateNormal(x)
    params = model.random_start(np.random.default_rng(seed))
    loglik, mean, cov = textbook_step(x, *params)
    assert model.loglik(params) == pytest.approx(loglik, rel=1e-10)
    assert model.row_logliks(params).sum() == pytest.approx(loglik, rel=1e-10)
    assert_same(model.m_step(model.e_step(params)), mean, cov, within=1e-9)


def test_small_batches_and_wide_tables_change_nothing(monkeypatch):
    monkeypatch.setattr(conditioning, "BATCH_SIZE", 7)
    x = holed_normal(0, n=150, d=70, rate=0)
    x[np.arange(140), np.arange(140) % 70] = np.nan
    assert len(patterns(x)) == 71
    model = MultivariateNormal(x)
    assert_same(model.m_step(model.e_step(model.start())), *textbook_step(x, *model.start())[1:], within=1e-9)


@pytest.mark.parametrize("n_complete", [2000, 100, 20])
def test_a_monotone_pattern_gives_the_closed_form_however_slow_em_is(n_complete):
    x = holed_normal(1, n=2000, d=2, rate=0)
    x[n_complete:, 1] = np.nan
    slope, intercept = np.polyfit(*x[:n_complete].T, 1)
    residual = np.var(x[:n_complete, 1] - slope * x[:n_complete, 0])
    centre, variance = x[:, 0].mean(), x[:, 0].var()
    cov = variance * np.outer([1, slope], [1, slope]) + np.diag([0, residual])
    assert_same(em(MultivariateNormal(x)).params, [centre, intercept + slope * centre], cov)


@given(seeds)
def test_results_follow_reordering_units_and_empty_rows(seed):
    rng, x = np.random.default_rng(seed), holed_normal(seed)
    fit = em(MultivariateNormal(x))
    order, scale, shift = rng.permutation(3), np.array([1e6, 1, 1e-6]), np.array([0, 1e9, 0])
    changed = rng.permutation(np.vstack([x[:, order] * scale + shift, np.full((5, 3), np.nan)]))
    before = changed.copy()
    other = em(MultivariateNormal(changed))
    cov = fit.params.cov[np.ix_(order, order)] * np.outer(scale, scale)
    assert_same(other.params, fit.params.mean[order] * scale + shift, cov)
    assert standard_errors(other).mean == pytest.approx(standard_errors(fit).mean[order] * scale, rel=1e-3)
    assert other.model.n_obs == fit.model.n_obs
    np.testing.assert_array_equal(changed, before)


def test_pandas_missing_values_are_missing():
    nullable = air().convert_dtypes()
    for frame in (nullable, nullable.astype(object)):
        assert em(MultivariateNormal(frame)).loglik == pytest.approx(-2326.697383)


def test_prediction_is_the_regression_on_the_observed_cells():
    model = MultivariateNormal([[3, np.nan], [np.nan, np.nan], [0, 1], [1, 5], [2, 2]])
    params = model.start()._replace(mean=np.array([1.0, 10]), cov=np.array([[4.0, 2], [2, 5]]))
    means, sds = model.fill(params), model.conditional_sd(params)
    assert means.to_numpy()[:3] == pytest.approx(np.array([[3, 11], [1, 10], [0, 1]]))
    assert sds.to_numpy()[:3] == pytest.approx(np.array([[0, 2], [2, 5**0.5], [0, 0]]))


@pytest.mark.parametrize(
    ("b", "message"),
    [
        ([np.nan] * 6, "'b' has no observed value"),
        ([2, 2, np.nan, 2, 2, 2], "'b' is constant"),
        ([1, 2, np.inf, 4, 5, 7], "'b', row 2: inf is infinite"),
        ([1, 2, 3, "high", 5, 7], "'b', row 3: 'high' is not a number"),
        ([1, pd.Interval(0, 1), 3, 4, 5, 7], "'b', row 1"),
        ([np.nan] * 4 + [1, 2], "'a' and 'b' are never observed together"),
        ([2, 4, 10, 6, np.nan, np.nan], r"\['a', 'b'\] are linearly dependent"),
        ([1, 3, np.nan, np.nan, np.nan, np.nan], "too few rows observe them together"),
    ],
)
def test_bad_columns_are_named(b, message):
    with pytest.raises(DataError, match=message):
        em(MultivariateNormal(pd.DataFrame({"a": [1, 2, 5, 3, np.nan, np.nan], "b": b})))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.eye(3), "Too few rows"),
        (np.empty((0, 2)), "empty"),
        (np.ones((2, 2, 2)), "table"),
        ("a.csv", "table"),
    ],
)
def test_bad_tables_are_refused(x, message):
    with pytest.raises(DataError, match=message):
        MultivariateNormal(x)


def test_drawing_a_pattern_s_statistics_is_drawing_its_rows():
    """Against rows drawn one by one, by the textbook formula."""
    rng, x = np.random.default_rng(0), holed_normal(0, n=40, d=3, rate=0)
    x[:9, 1:], x[9:25, 0], x[25:27, 2] = np.nan, np.nan, np.nan
    model = MultivariateNormal(x)
    mean, cov = params = model.random_start(rng)
    filled = np.tile(x, (3000, 1, 1))
    for i, m in enumerate(np.isnan(x[:27])):
        slopes = np.linalg.solve(cov[np.ix_(~m, ~m)], cov[np.ix_(~m, m)])
        spread = cov[np.ix_(m, m)] - cov[np.ix_(m, ~m)] @ slopes
        filled[:, i, m] = rng.multivariate_normal(mean[m] + (x[i, ~m] - mean[~m]) @ slopes, spread, 3000)
    slow = np.array([flatten([table.mean(axis=0), np.cov(table.T, ddof=0)]) for table in filled])
    fast = np.array([flatten(model.draw_missing(params, rng)) for _ in filled])
    mixes = np.column_stack([np.eye(12), rng.normal(size=(12, 8))])
    assert stats.ks_2samp(slow @ mixes, fast @ mixes).pvalue.min() > 1e-4


def test_rows_with_many_holes_and_with_few_are_conditioned_alike():
    x = holed_normal(0, n=300, d=30, rate=np.linspace(0, 0.9, 300)[:, None])
    model = MultivariateNormal(x)
    mean, cov = params = model.random_start(np.random.default_rng(0))
    expected = [
        stats.multivariate_normal(mean[o], cov[np.ix_(o, o)]).logpdf(row[o])
        for row, o in zip(model.x, ~np.isnan(model.x))
    ]
    assert model.row_logliks(params) == pytest.approx(expected) and model.loglik(params) == pytest.approx(
        sum(expected)
    )

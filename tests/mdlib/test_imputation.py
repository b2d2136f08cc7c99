from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import stats

from mdlib import (
    CategoricalTable,
    DataError,
    MultivariateNormal,
    NormalMean,
    conditional_draw,
    conditional_mean,
    datasets,
    delete_columns,
    delete_rows,
    em,
    impute_chained,
    impute_mean,
    impute_normal,
    impute_regression,
    impute_stochastic,
    interpolate,
    make_mar,
    pool,
    simulate,
)
from tests.mdlib.samples import air, holed_normal, seeds

FILLERS = {
    "interpolate": interpolate,
    "mean": impute_mean,
    "regression": impute_regression,
    "stochastic": lambda x: impute_stochastic(x, rng=0),
    "chained": lambda x: impute_chained(x, 1, rng=0)[0],
    "linear": lambda x: impute_chained(x, 1, pmm=False, rng=0)[0],
    "pmm": lambda x: impute_chained(x, 1, pmm=True, rng=0)[0],
    "normal": lambda x: impute_normal(x, 1, rng=0)[0],
}


@pytest.mark.parametrize("name", FILLERS)
@settings(max_examples=5)
@given(seeds)
def test_only_the_holes_change_and_a_seed_repeats(name, seed):
    x = holed_normal(seed)
    before, filled = x.copy(), FILLERS[name](x)
    np.testing.assert_array_equal(x, before)
    np.testing.assert_array_equal(filled[~np.isnan(x)], x[~np.isnan(x)])
    assert np.isfinite(filled).all() and isinstance(filled, np.ndarray)
    frame = pd.DataFrame(x, index=np.arange(80) // 2, columns=list("abc"))
    pd.testing.assert_frame_equal(FILLERS[name](frame), pd.DataFrame(filled, frame.index, frame.columns))


@pytest.mark.parametrize("name", FILLERS)
def test_results_follow_units_and_bad_columns_are_named(name):
    x = pd.DataFrame(holed_normal(0, d=4))
    # The default method finds a meaning in 0, so it follows a change of scale only.
    scale, shift = np.array([1e6, 1, 1e-6, 1]), np.array([0, 1e9 * (name != "chained"), 0, 0])
    moved = (FILLERS[name](x * scale + shift) - shift) / scale
    assert moved.to_numpy() == pytest.approx(FILLERS[name](x).to_numpy(), abs=1e-3)
    assert FILLERS[name](air().convert_dtypes()).to_numpy(float) == pytest.approx(
        FILLERS[name](air()).to_numpy()
    )
    with pytest.raises(DataError, match="'lost' has no observed value"):
        FILLERS[name](air().assign(lost=np.nan))


def test_the_quick_fixes_by_hand():
    frame = pd.DataFrame(
        {"x": [0.0, 1, 2, 3, 4], "y": [None, 2, None, 6, 8], "kind": ["b", "a", "b", None, "b"]}
    )
    assert list(delete_rows(frame).index) == [1, 4] and list(delete_columns(frame, 0.2)) == ["x", "kind"]
    assert interpolate(frame["y"]).tolist() == [2, 2, 4, 6, 8]
    assert impute_mean(frame).loc[[2, 3]].to_numpy().tolist() == [[2, 16 / 3, "b"], [3, 6, "b"]]
    assert impute_regression(frame[["x", "y"]])["y"].tolist() == pytest.approx([0, 2, 4, 6, 8])
    with pytest.raises(DataError, match="'kind' is categorical"):
        impute_regression(frame)
    with pytest.raises(DataError, match="Too few rows"):
        impute_regression(frame[["x", "y"]][:4])


def test_regression_on_a_category_gives_group_means_and_noise_restores_the_spread():
    frame = datasets.titanic()[["age", "class"]]
    lost, means = frame["age"].isna(), frame.groupby("class")["age"].transform("mean")
    assert impute_regression(frame)["age"][lost].tolist() == pytest.approx(means[lost].tolist())
    noise = (impute_stochastic(frame, rng=0)["age"] - means)[lost]
    assert stats.kstest(noise, stats.norm(0, (frame["age"] - means).std()).cdf).pvalue > 1e-4


@pytest.mark.parametrize("method", [partial(impute_chained, pmm=False), impute_normal])
def test_proper_imputations_follow_the_posterior_predictive(method):
    x = holed_normal(0, n=9, d=2, rate=0)
    x[-1] = [6, np.nan]
    (slope, intercept), (squares,), *_ = np.polyfit(*x[:8].T, 1, full=True)
    leverage = 1 / 8 + (6 - x[:8, 0].mean()) ** 2 / (8 * x[:8, 0].var())
    # Jeffreys' joint prior leaves the regression one more degree of freedom than the flat prior does.
    df = 6 + (method is impute_normal)
    exact = stats.t(df, intercept + 6 * slope, np.sqrt(squares / df * (1 + leverage)))
    assert stats.kstest([table[-1, 1] for table in method(x, 400, rng=0)], exact.cdf).pvalue > 1e-4


def test_chained_equations_keep_mixed_columns_and_their_associations():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    grade = pd.cut(x + rng.logistic(size=3000) / 2, [-np.inf, 0, 1, np.inf], labels=["low", "mid", "high"])
    complete = pd.DataFrame({"x": x, "grade": grade, "y": x + rng.normal(size=3000), "twin": 2 * x, "one": 1})
    holed = make_mar(make_mar(complete, 0.4, "grade", "x", rng=rng), 0.3, "y", "x", rng=rng)
    result = impute_chained(holed, 4, n_iter=3, pmm=True, rng=rng)
    together = pd.concat(result)
    assert together["grade"].dtype == complete["grade"].dtype and together["y"].isin(holed["y"]).all()
    shares = [frame["grade"].value_counts(normalize=True).sort_index() for frame in (together, complete)]
    assert shares[0].tolist() == pytest.approx(shares[1].tolist(), abs=0.03)
    assert result.trace["y"].shape == (4, 3) and "grade" in repr(result)


def test_imputation_from_fitted_models():
    table = em(CategoricalTable(datasets.guillot(), levels=range(4), independent=True))
    assert conditional_mean(table).loc[2].tolist() == pytest.approx([1, 3, 4 / 3, 2], abs=1e-4)
    draws = [conditional_draw(table, seed).loc[2, "X3"] for seed in range(150)]
    assert set(draws) == {1, 2} and stats.binomtest(draws.count(2), 150, 1 / 3).pvalue > 1e-4
    assert conditional_mean(em(NormalMean([1, None, 3], 2)))["observed"].tolist() == pytest.approx(
        [1, 2, 3, 2, 2]
    )
    fit = em(MultivariateNormal(air()))
    assert conditional_mean(fit).mean().tolist() == pytest.approx(fit.params.mean, rel=1e-5)


def test_simulation_scores_a_known_method():
    def shifted(x, rng):
        x += 0.1
        return x.mean(), x.mean() - 0.392, x.mean() + 0.392

    def run(methods):
        return simulate(lambda rng: rng.normal(size=25), methods, truth=0, n_runs=4000, rng=0)

    table = run({"first": shifted, "second": shifted})
    row, coverage = table.loc["second"], stats.norm.cdf(1.46) - stats.norm.cdf(-2.46)
    assert row.tolist() == table.loc["first"].tolist() == run({"only": shifted}).iloc[0].tolist()
    assert (
        abs(row["bias"] - 0.1) < 4 * row["bias_se"]
        and abs(row["coverage"] - coverage) < 4 * row["coverage_se"]
    )
    assert row[["bias_se", "width", "rmse"]].tolist() == pytest.approx(
        [0.2 / 4000**0.5, 0.784, 0.05**0.5], rel=0.05
    )
    with pytest.raises(ValueError, match="run 0, 'broken'"):
        run({"broken": lambda x, rng: (np.nan, 0, 1)})


def test_mean_matching_on_categories_is_neither_noisier_nor_surer_than_it_should_be():
    """With no useful predictor and half missing, the mean's variance is 1 / n_o: half its information is lost."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"group": ["a", "b"] * 400, "y": np.append(rng.normal(size=400), [np.nan] * 400)})
    tables = impute_chained(frame.assign(y=frame["y"] + 5 * (frame["group"] == "a")), 200, pmm=True, rng=0)
    own = [table["y"][::2] for table in tables]
    assert pool([y.mean() for y in own], [y.sem() ** 2 for y in own]).fmi == pytest.approx(0.5, abs=0.1)


def test_a_column_with_one_level_is_filled_with_it():
    frame = pd.DataFrame({"site": ["north", None] * 6, "size": range(12)})
    assert set(impute_chained(frame, 1, rng=0)[0]["site"]) == {"north"}

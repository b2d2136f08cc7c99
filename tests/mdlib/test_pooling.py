"""Rubin's rules, p-values and joint tests, against R's mice."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats
from statsmodels.formula.api import logit, mnlogit, ols, phreg

from mdlib import DataError, datasets, pool
from tests.mdlib.samples import REFERENCES, seeds


def completed(k):
    """The air quality data, with each column's holes filled from its observed values, from the 7k-th on."""
    table = datasets.airquality().rename(columns={"Solar.R": "Solar"})
    for name in ("Ozone", "Solar"):
        holes = table[name].isna()
        table.loc[holes, name] = np.roll(table[name].dropna(), -7 * k)[: holes.sum()]
    return table.assign(high=1 * (table["Ozone"] > 40))


def fits(kind, m=6):
    if kind == "linear":
        return [ols("Ozone ~ Solar + Wind + C(Month)", completed(k)).fit() for k in range(m)]
    return [logit("high ~ Temp + Solar + Wind", completed(k)).fit(disp=0) for k in range(m)]


MONTHS = [f"C(Month)[T.{month}]" for month in range(6, 10)]


@pytest.mark.parametrize("reference", REFERENCES["pooling"]["results"])
def test_pooling_agrees_with_mice(reference):
    estimates, variances = REFERENCES["pooling"]["estimates"], REFERENCES["pooling"]["variances"]
    pooled = pool(estimates, variances, df_complete=reference["df_complete"])
    assert pooled[:6] == pytest.approx(
        [reference[key] for key in ("estimate", "total", "df", "fmi", "within", "between")]
    )
    assert pooled.interval() == pytest.approx(
        stats.t.interval(0.95, reference["df"], 2.1, reference["total"] ** 0.5)
    )
    several = pool(pd.DataFrame({"a": estimates, "b": 1.0}), np.column_stack([variances] * 2))
    assert several.df == pytest.approx([4 / reference["lambda"] ** 2, np.inf])
    assert list(several.table().index) == ["a", "b"] and several.table().notna().all(axis=None)


@pytest.mark.parametrize(
    "arguments", [([1], [1]), ([1, 2], [1]), ([1, np.nan], [1, 1]), ([1, 2], [1, -1]), ([1, 1], [0, 0])]
)
def test_pooling_refuses_what_it_cannot_pool(arguments):
    with pytest.raises(DataError):
        pool(*arguments)


@pytest.mark.parametrize(
    ("kind", "order", "tested"),
    [
        ("linear", ["Intercept", "Solar", "Wind", *MONTHS], MONTHS),
        ("logistic", ["Intercept", "Temp", "Solar", "Wind"], ["Wind", "Solar"]),
    ],
)
def test_pooled_fits_and_their_joint_test_agree_with_mice(kind, order, tested):
    reference, pooled = REFERENCES["pooled_fits"][kind], pool(fits(kind))
    for column in ("estimate", "se", "df", "p", "fmi"):
        assert pooled.table().loc[order, column].tolist() == pytest.approx(reference[column], rel=1e-5)
    expected = reference["F"], len(tested), reference["df_denom"], reference["joint_p"]
    assert pooled.test(tested) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("m", [2, 6])
def test_with_nothing_missing_the_joint_test_is_the_usual_one(m):
    fit = fits("linear", 1)[0]
    usual, test = fit.f_test(", ".join(MONTHS)), pool([fit] * m).test(MONTHS)
    assert test.statistic == pytest.approx(usual.fvalue) and test.df_denom == pytest.approx(
        usual.df_denom, abs=2
    )


@pytest.mark.parametrize("df_complete", [3, 30, np.inf])
@pytest.mark.parametrize("m", [2, 3, 20])
def test_one_coefficient_s_joint_test_is_its_t_test_squared(m, df_complete):
    pooled = pool(fits("linear", m), df_complete=df_complete)
    test, row = pooled.test("Wind"), pooled.table().loc["Wind"]
    assert test.statistic == pytest.approx((row["estimate"] / row["se"]) ** 2)
    assert 0 < test.df_denom <= df_complete and 0 < test.pvalue < 1


def test_clustered_multinomial_and_cox_fits_pool_to_themselves():
    table = completed(0)
    clustered = ols("Ozone ~ Wind", table).fit(
        cov_type="cluster", cov_kwds={"groups": table["Month"]}, use_t=True
    )
    assert pool([clustered] * 3).df == pytest.approx([4 * 5 / 7] * 2)
    several = mnlogit("Month ~ Wind + Temp", table).fit(disp=0)
    row = pool([several] * 3).table().loc["7", "Temp"]
    assert [row["estimate"], row["se"]] == pytest.approx(
        [several.params.loc["Temp", 1], several.bse.loc["Temp", 1]]
    )
    assert list(pool([phreg("Ozone ~ Wind + Temp", table).fit()] * 3).names) == ["Wind", "Temp"]


@given(seeds)
def test_labels_decide_what_is_pooled_with_what(seed):
    rng, names = np.random.default_rng(seed), np.array(["age", "dose", "sex"])
    estimates = [pd.Series(rng.normal([1, 100, -5]), names) for _ in range(4)]
    matrices = [pd.DataFrame(np.cov(rng.normal(size=(3, 9))), names, names) for _ in range(4)]
    variances = [pd.Series(np.diag(matrix), names) for matrix in matrices]
    expected = pool(np.array(estimates), np.array(variances)).table().set_axis(names)
    shuffled = [own[rng.permutation(names)] for own in estimates]
    for given_estimates, spreads in [
        (shuffled, [own[rng.permutation(names)] for own in variances]),
        (shuffled, [own.loc[rng.permutation(names), rng.permutation(names)] for own in matrices]),
        (shuffled, [own[order.index].to_numpy() for own, order in zip(variances, shuffled)]),
        ([own.to_dict() for own in shuffled], pd.DataFrame(variances)[rng.permutation(names)]),
    ]:
        pd.testing.assert_frame_equal(pool(given_estimates, spreads).table().loc[names], expected)


def test_what_cannot_be_matched_or_tested_is_named():
    first, second = pd.Series({"a": 1.0, "b": 2.0}), pd.Series({"a": 1.0, "c": 2.0})
    with pytest.raises(DataError, match=r"Imputation 1 has the labels \['a', 'c'\]"):
        pool([first, second], [first, second])
    with pytest.raises(DataError, match="needs covariances"):
        pool([first, first], [first, first]).test(["a"])
    with pytest.raises(DataError, match="Name each coefficient"):
        pool(fits("linear", 2)).test(["Rain"])
    with pytest.raises(TypeError, match="which float lacks"):
        pool([1.0, 2.0])

"""`impute_chained` with its defaults, on the kinds of table that people really have."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import special, stats

from mdlib import (
    ConvergenceWarning,
    DataError,
    Mixture,
    conditional_draw,
    datasets,
    em,
    impute_chained,
    make_mar,
    make_mcar,
    pool,
    rhat,
)
from mdlib.imputation import chained, regression, steps
from tests.mdlib.samples import air, seeds

KINDS = {
    "positive": (lambda s, rng: np.exp(rng.normal(s)), lambda y: y > 0),
    "near zero": (lambda s, rng: np.abs(rng.normal(2 + s)), lambda y: y > 0),
    "share": (lambda s, rng: special.expit(rng.normal(s)), lambda y: (y > 0) & (y < 1)),
    "per cent": (lambda s, rng: 100 * special.expit(rng.normal(1 + s)), lambda y: (y > 0) & (y < 100)),
    "count": (lambda s, rng: rng.poisson(np.exp(s / 2)), lambda y: (y >= 0) & (y % 1 == 0)),
    "flag": (lambda s, rng: 1.0 * (rng.normal(s) > 0), lambda y: y.isin([0, 1])),
    "rating": (lambda s, rng: rng.normal(3 + s).round().clip(1, 5), lambda y: y.isin(range(1, 6))),
    "dose": (lambda s, rng: 2.5 ** rng.normal(s).round().clip(-1, 1), lambda y: y.isin([0.4, 1, 2.5])),
    "ceiling": (lambda s, rng: np.minimum(rng.normal(28 + 3 * s, 3), 30), lambda y: y <= 30),
}


def imputed(tables, name):
    return pd.concat([table.loc[tables.mask[name], name] for table in tables])


def slope(tables, y, x):
    fits = [stats.linregress(table[x], table[y]) for table in tables]
    return pool([fit.slope for fit in fits], [fit.stderr**2 for fit in fits])


def is_near(pooled, truth):
    return abs(pooled.estimate - truth) < 3.5 * pooled.se


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=5)
@given(seeds)
def test_imputed_values_are_possible_values(kind, seed):
    rng, (make, is_possible) = np.random.default_rng(seed), KINDS[kind]
    x = rng.normal(size=400)
    holed = make_mar(pd.DataFrame({"x": x, "y": make(x, rng)}), 0.4, "y", "x", rng.choice([-2, 2]), rng)
    assert is_possible(imputed(impute_chained(holed, 5, rng=rng), "y")).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_mean_survives_strong_selection(kind):
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    full = pd.DataFrame({"x": x, "y": KINDS[kind][0](x, rng)})
    tables = impute_chained(holed := make_mar(full, 0.4, "y", "x", rng=rng), rng=rng)
    pooled = pool([table["y"].mean() for table in tables], [table["y"].sem() ** 2 for table in tables])
    assert is_near(pooled, full["y"].mean()) and not is_near(pooled, holed["y"].mean())


def test_it_goes_where_there_are_no_donors():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    frame = pd.DataFrame({"x": x, "y": np.where(x < 0.5, rng.normal(50 + 10 * x, 3), np.nan)})
    assert is_near(slope(impute_chained(frame, rng=rng), "y", "x"), 10)
    assert not is_near(slope(impute_chained(frame, pmm=True, rng=rng), "y", "x"), 10)


@pytest.mark.parametrize("heap", [0, 40])
def test_a_heap_keeps_its_share(heap):
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    y = np.where(rng.random(4000) < 0.4, heap, np.abs(rng.normal(40 + 8 * x, 8)))
    tables = impute_chained(make_mcar(pd.DataFrame({"x": x, "y": y}), 0.3, "y", rng), 5, rng=rng)
    assert np.mean(imputed(tables, "y") == heap) == pytest.approx(0.4, abs=0.04)


def test_every_dtype_is_kept():
    rng = np.random.default_rng(0)
    size = rng.integers(0, 128, 120)
    days = pd.to_timedelta(size, "D")
    frame = pd.DataFrame(
        {
            "x": size + rng.normal(0, 30, 120),
            "small": pd.array(rng.integers(0, 128, 120), "Int8"),
            "single": rng.normal(size=120).astype("float32"),
            "masked": pd.array(rng.normal(size=120), "Float64"),
            "flag": pd.array(rng.random(120) < 0.5, "boolean"),
            "word": pd.array(rng.choice(["a", "b", "c"], 120), "string"),
            "code": pd.Categorical(rng.choice([1, 5], 120), [5, 3, 1]),
            "grade": pd.Categorical(rng.choice(["lo", "mid", "hi"], 120), ["lo", "mid", "hi"], ordered=True),
            "when": pd.Timestamp("2021-03-01", tz="Europe/Paris") + rng.permutation(days),
            "stay": days,
        }
    )
    holed = make_mcar(frame, 0.1, list(frame)[1:], rng)
    for table in impute_chained(holed, 2, 2, rng=rng):
        assert table.notna().all(axis=None)
        pd.testing.assert_frame_equal(table.mask(holed.isna()), holed)
        pd.testing.assert_series_equal(table.dtypes, frame.dtypes)


def test_a_small_integer_type_does_not_overflow():
    x = np.arange(200.0)
    frame = pd.DataFrame({"x": x, "y": pd.array(np.where(x < 120, x, np.nan), "Int8")})
    assert impute_chained(frame, 1, rng=0)[0]["y"][130:].eq(127).all()


@pytest.mark.parametrize("copies", [["lb"], ["lb", "stone"], ["log"]])
def test_copies_of_a_column_do_not_trap_the_chain(copies):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    kg = rng.normal(70 + 10 * x, 10)
    frame = pd.DataFrame(
        {"x": x, "kg": kg, "lb": (kg * 2.2046).round(), "stone": kg / 6.35, "log": np.log(kg)}
    )
    frame = make_mcar(frame[["x", "kg", *copies]], 0.1, rng=rng)
    frame.loc[rng.random(2000) < 0.15, ["kg", *copies]] = np.nan
    tables = impute_chained(frame, 10, 10, rng=rng)
    assert is_near(slope(tables, "kg", "x"), 10)
    assert tables[0]["kg"].corr(tables[0][copies[0]], "spearman") > 0.99


def test_items_and_their_total_stay_a_sum():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1500)
    items = make_mcar(pd.DataFrame(rng.normal(x[:, None], size=(1500, 4))), 0.1, rng=rng)
    tables = impute_chained(items.assign(x=x, total=items.sum(axis=1, skipna=False)), 10, 10, rng=rng)
    assert is_near(slope(tables, "total", "x"), 4)
    assert np.quantile(np.abs(tables[0][[0, 1, 2, 3]].sum(axis=1) - tables[0]["total"]), 0.99) < 0.01


def test_a_twin_may_be_the_reason_for_the_holes():
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    kg = rng.normal(70 + 10 * x, 10)
    frame = pd.DataFrame({"x": x, "kg": kg, "lb": rng.normal(kg * 2.2)})
    # With more holes in lb than in kg, kg is drawn first, and without lb.
    frame = make_mar(frame, 0.3, "kg", "lb", rng=rng)
    frame.loc[frame["kg"].notna() & (rng.random(4000) < 0.6), "lb"] = np.nan
    frame.loc[rng.random(4000) < 0.3, ["kg", "lb"]] = np.nan
    tables = impute_chained(frame, 5, 10, rng=rng)
    assert is_near(pool([t["kg"].mean() for t in tables], [t["kg"].sem() ** 2 for t in tables]), 70)


@pytest.mark.parametrize("largest", [2e4, 1e9])
@pytest.mark.parametrize("levels", [["no", "yes"], ["no", "never", "yes"]])
def test_one_huge_predictor_does_not_flatten_a_logistic_imputation(largest, levels):
    rng = np.random.default_rng(0)
    x = np.append(rng.lognormal(0, 2, 1999), largest)
    answers = np.where(rng.random(2000) < special.expit(x - 1), "yes", rng.choice(levels[:-1], 2000))
    frame = pd.DataFrame({"x": x, "answer": answers}).mask(np.outer(np.arange(2000) < 1000, [0, 1]) > 0)
    said = imputed(impute_chained(frame, rng=rng), "answer") == "yes"
    for rows in (x[said.index] < 0.5, (x[said.index] > 5) & (x[said.index] < 20)):
        assert said[rows].mean() == pytest.approx(special.expit(x[said.index][rows] - 1).mean(), abs=0.05)


def test_a_perfectly_predicted_level_stays_so():
    x = np.linspace(-3, 3, 600)
    frame = make_mcar(pd.DataFrame({"x": x, "side": np.where(x > 0, "right", "left")}), 0.3, "side", rng=0)
    sides = imputed(impute_chained(frame, rng=0), "side")
    assert ((sides == "right") == (x[sides.index] > 0))[np.abs(x[sides.index]) > 1].mean() > 0.995


def test_a_line_is_not_followed_far_into_a_long_tail():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    frame = pd.DataFrame({"size": np.exp(2 * x), "y": np.where(x < 1.5, rng.normal(x, 0.5), np.nan)})
    assert imputed(impute_chained(frame, rng=rng), "y").median() == pytest.approx(
        np.median(x[x > 1.5]), abs=0.3
    )


DATES = {
    "datetime64": lambda days: pd.Timestamp("2021-01-01") + days,
    "with a zone": lambda days: (pd.Timestamp("2021-01-01") + days).dt.tz_localize("America/New_York"),
    "date objects": lambda days: (pd.Timestamp("2021-01-01") + days).dt.date,
    "periods": lambda days: (pd.Timestamp("2021-01-01") + days).dt.to_period("D"),
    "ISO text": lambda days: (pd.Timestamp("2021-01-01") + days).dt.strftime("%Y-%m-%d"),
    "dotted text": lambda days: (pd.Timestamp("2021-01-01") + days).dt.strftime("%d.%m.%Y"),
    "named month": lambda days: (pd.Timestamp("2021-01-01") + days).dt.strftime("%d %b %Y"),
    "durations": lambda days: days,
}


@pytest.mark.parametrize("form", DATES)
def test_dates_and_durations_are_quantities(form):
    rng = np.random.default_rng(0)
    day = rng.integers(365, size=600)
    calendar = DATES[form](pd.Series(pd.to_timedelta(np.arange(-300, 700), "D")))
    number = dict(zip(calendar, range(-300, 700)))
    full = pd.DataFrame({"when": calendar[day + 300].array, "y": rng.normal(day / 100, 0.3)})
    holed = make_mcar(full, 0.25, rng=rng)
    tables = [
        table.assign(day=table["when"].map(number).astype(int)) for table in impute_chained(holed, 5, rng=rng)
    ]
    assert is_near(slope(tables, "y", "day"), 0.01) and tables[0]["when"].dtype == full["when"].dtype
    fit = em(Mixture(holed, 2), n_starts=1)
    assert fit.model.families == ["gaussian", "gaussian"] and fit.params.sd[:, 0].max() < 100
    assert conditional_draw(fit, rng)["when"].isin(list(number)).all()


def test_dates_that_could_be_read_two_ways_are_refused():
    frame = pd.DataFrame(
        {"visit": ["01/02/2024", "03/04/2024", "05/06/2024"] * 4, "y": [1.5, None, 2, 7] * 3}
    )
    with pytest.raises(DataError, match="'visit' holds dates or times"):
        impute_chained(frame)
    assert impute_chained(frame.astype({"visit": "category"}), 1)[0].notna().all(axis=None)


def sites(means, n_seen_last):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"site": np.repeat(list("abcdef"[: len(means)]), 100), "y": rng.normal(np.repeat(means, 100))}
    )
    return frame.assign(y=frame["y"][: len(frame) - 100 + n_seen_last])


@pytest.mark.parametrize("pmm", [None, False])
def test_an_unseen_group_varies_as_the_seen_ones_do(pmm):
    tables = impute_chained(sites([-30, -10, 10, 20, 35, 0], 0), 300, pmm=pmm, rng=0)
    seen = np.array([-30, -10, 10, 20, 35])
    law = stats.t(4, seen.mean(), seen.std(ddof=1) * np.sqrt(1 + 1 / 5))
    assert stats.kstest([table["y"][500:].mean() for table in tables], law.cdf).pvalue > 1e-4
    assert "never seen where site is f" in repr(tables)


def test_an_unseen_group_s_levels_are_in_doubt_too():
    frame = sites([-2, 0, 2, 0], 0)
    tables = impute_chained(
        frame.assign(y=frame["y"].gt(0).astype("boolean").mask(frame["y"].isna())), 40, rng=0
    )
    assert np.ptp([table["y"][300:].mean() for table in tables]) > 0.8


@pytest.mark.parametrize("n_seen", [1, 2, 5])
def test_a_barely_seen_group_is_no_surer_than_its_few_values_allow(n_seen):
    tables = impute_chained(sites([-1, 0, 1, 0], n_seen), 200, rng=0)
    assert 0.8 < np.std([table["y"][305:].mean() for table in tables]) * n_seen**0.5 < 2


@pytest.mark.parametrize("codes", [{"a": "a", "b": "b"}, {"a": 0, "b": 1}])
def test_with_too_few_seen_groups_the_unseen_one_is_named(codes):
    frame = sites([0, 5], 0).assign(site=lambda f: f["site"].map(codes))
    with pytest.raises(DataError, match=f"'y' is never observed where 'site' is {codes['b']!r} .100 rows"):
        impute_chained(frame)
    assert impute_chained(frame, 1, predictors={"y": []})[0].notna().all(axis=None)


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    full = pd.DataFrame(2 * rng.normal(size=(52, 1)) + rng.normal(size=(52, 65)))
    tables = impute_chained(make_mcar(full, 0.1, rng=rng), 3, 3, rng=rng)
    errors = (tables[0] - full)[tables.mask].stack().dropna()
    # A perfect draw is off by √2, and one that ignores the other columns by √10.
    assert errors.std() < 2 and "too few rows to use 5" in repr(tables)


def trial(n_items, rng):
    """Many items measure one ability. The treatment adds 1.5, and is less correlated with y than any of them."""
    ability, treated = rng.normal(size=100), np.arange(100) % 2
    frame = pd.DataFrame(rng.normal(ability[:, None], 0.7, (100, n_items))).assign(treated=treated)
    return ability, frame.assign(
        y=np.where(frame.index < 30, np.nan, rng.normal(2 * ability + 1.5 * treated, 0.7))
    )


def test_a_treatment_is_not_crowded_out_by_many_items():
    rng, effects = np.random.default_rng(0), []
    for ability, frame in (trial(30, rng) for _ in range(60)):
        table = impute_chained(frame, 1, rng=rng)[0]
        effects.append(np.polyfit(table["treated"][:30], (table["y"] - 2 * ability)[:30], 1)[0])
    assert abs(np.mean(effects) - 1.5) < 3.5 * stats.sem(effects) < 0.5
    wide = [impute_chained(trial(90, rng)[1], 1).summary.loc["y", "predictors"] for _ in range(10)]
    assert sum("treated" in chosen for chosen in wide) > 5


@pytest.mark.parametrize(("n_visits", "as_text"), [(2, True), (3, False), (8, True)])
def test_repeated_measures_keep_their_variance_within_and_between(n_visits, as_text):
    rng, subject = np.random.default_rng(0), np.arange(200).repeat(n_visits)
    full = pd.DataFrame({"patient_id": subject.astype(str) if as_text else subject})
    full["y"] = rng.normal(rng.normal(0, 3, 200)[subject])
    tables = impute_chained(make_mcar(full, 0.3, "y", rng), 5, rng=rng)
    before, *after = (table.groupby("patient_id")["y"] for table in [full, *tables])
    assert np.mean([own.var().mean() for own in after]) == pytest.approx(before.var().mean(), rel=0.25)
    assert np.mean([own.mean().var() for own in after]) == pytest.approx(before.mean().var(), rel=0.2)


def test_dates_keep_their_step():
    months = pd.DataFrame({"when": pd.date_range("2000", periods=300, freq="MS"), "x": np.arange(300) % 7})
    assert imputed(
        impute_chained(make_mcar(months, 0.2, "when", rng=0), 2, rng=0), "when"
    ).dt.is_month_start.all()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"{i / 7:.2f}" for i in range(59)], "numbers as text"),
        ([datetime.time(8, i) for i in range(59)], "dates or times"),
        (pd.array(2**60 + np.arange(59), "Int64"), "too large"),
    ],
)
def test_a_column_that_cannot_be_used_as_it_stands_is_named(cells, message):
    with pytest.raises(DataError, match=f"'odd' .*{message}"):
        impute_chained(pd.DataFrame({"odd": pd.Series(cells), "x": pd.Series(np.arange(60.0))}))


def test_one_column_alone_and_a_sparse_one_are_imputed():
    values = pd.Series([1, 2, 4, 3, 6, 7, 9, np.nan])
    assert all(impute_chained(own, 1)[0].notna().all() for own in (values, values.astype("Sparse[float]")))


def test_rows_that_lack_most_columns_do_not_drift():
    rng = np.random.default_rng(0)
    full = pd.DataFrame(np.exp(rng.normal(size=(50, 1)) / 2 + rng.normal(size=(50, 24)) / 4))
    holed = make_mcar(full, 0.03, rng=rng)
    holed.iloc[:20, 4:] = np.nan
    means = np.mean([table.mean() for table in impute_chained(holed, 3, 9, rng=rng)], axis=0)
    assert np.mean(means / full.mean()) == pytest.approx(1, abs=0.1)


def test_the_default_trace_can_be_judged_and_is():
    tables = impute_chained(air(), rng=0)
    assert tables.trace["Ozone"].shape == (20, 10)
    assert rhat(tables.trace["Ozone"]) == tables.summary.loc["Ozone", "R-hat"] < chained.MIXED


def test_slow_chains_are_run_for_longer_and_stuck_ones_warn(monkeypatch):
    monkeypatch.setattr(steps, "_twins", lambda plan, order: order[:, None])
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 300))

    def pair(closeness):
        return pd.DataFrame({"a": x, "b": x + noise / closeness}).reindex(range(400))

    assert impute_chained(pair(2.5), 10, rng=rng).trace["a"].shape[1] > 10
    for n_iter in (None, 10):
        with pytest.warns(ConvergenceWarning, match=f"not mixed after {n_iter or 80} sweeps"):
            impute_chained(pair(100), 5, n_iter, rng=rng)


def test_identifiers_are_carried_through():
    frame = air().assign(name=[f"day {i}" for i in range(152)] + [None], record_id=np.arange(153)[::-1])
    tables = impute_chained(frame, 2, 2, rng=0)
    pd.testing.assert_frame_equal(tables[0][["name", "record_id"]], frame[["name", "record_id"]])
    pd.testing.assert_frame_equal(tables[0][list(air())], impute_chained(air(), 2, 2, rng=0)[0])
    assert "name (an identifier): 1 missing, left untouched" in repr(tables)


def test_each_column_s_method_predictors_and_bounds_can_be_chosen():
    frame = make_mcar(datasets.airquality(), 0.2, ["Month", "Day", "Temp"], rng=0)
    methods = {"Ozone": "linear", "Solar.R": "pmm", "Month": "logistic", "Day": "keep"}
    tables = impute_chained(
        frame, 10, 3, methods=methods, predictors={"Ozone": "Wind"}, bounds={"Temp": (None, 97)}, rng=0
    )
    assert tables.summary["method"].to_dict() == methods | {"Wind": "", "Temp": "moved"}
    assert tables.summary.loc["Ozone", "predictors"] == "Wind" and tables[0]["Day"].equals(frame["Day"])
    assert (imputed(tables, "Ozone") % 1 > 0).all() and imputed(tables, "Solar.R").isin(
        frame["Solar.R"]
    ).all()
    assert imputed(tables, "Temp").max() <= 97


def test_a_predictor_that_is_left_out_is_not_used():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 2000))
    frame = make_mcar(pd.DataFrame({"x": x, "z": z, "y": rng.normal(x + z)}), 0.5, "y", rng)
    drawn = imputed(impute_chained(frame, 1, predictors={"y": ["x"]}, rng=rng), "y")
    assert (
        np.corrcoef(drawn, x[drawn.index])[0, 1] > 0.5 and abs(np.corrcoef(drawn, z[drawn.index])[0, 1]) < 0.1
    )


def test_ordered_levels_follow_their_order_and_not_the_alphabet():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    grade = pd.cut(rng.normal(x, 0.5), [-9, -1, 0, 1, 9], labels=["poor", "fair", "good", "best"])
    tables = impute_chained(
        make_mar(pd.DataFrame({"x": x, "grade": grade}), 0.4, "grade", "x", rng=rng), 5, rng=rng
    )
    shares = pd.concat(tables)["grade"].value_counts(normalize=True, sort=False)
    assert shares.tolist() == pytest.approx((grade.value_counts() / 3000).tolist(), abs=0.025)
    assert "4 ordered levels" in repr(tables)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": {"age": "forest"}}, "'age' is given the method 'forest'"),
        ({"methods": {"sex": "linear"}}, "'sex' is categorical"),
        ({"methods": {"Age": "pmm"}}, "called 'Age'"),
        ({"predictors": {"age": ["deck"]}}, "called 'deck'"),
        ({"predictors": {"age": ["sex"]}, "methods": {"sex": "keep"}}, "'sex' is left untouched"),
        ({"bounds": {"age": (18, 99)}}, "'age', row 1: .* outside the bounds"),
        ({"bounds": {"age": 99}}, "as a pair"),
    ],
)
def test_a_faulty_choice_is_named(options, message):
    with pytest.raises(DataError, match=message):
        impute_chained(datasets.titanic(), **options)


def test_dates_take_bounds_as_dates():
    days = pd.Series(pd.date_range("2021-01-01", periods=100))
    frame = pd.DataFrame({"x": np.arange(100.0), "when": days.where(days.index < 60)})
    limit = datetime.datetime(2021, 12, 31)
    assert (
        impute_chained(frame, 1, bounds={"when": (None, limit)}, rng=0)[0]["when"].tolist() == days.tolist()
    )


@pytest.mark.parametrize("pmm", [None, True, False])
def test_rounding_error_does_not_change_what_a_seed_imputes(pmm, monkeypatch):
    """Another processor rounds differently, and a lesson must give the same numbers there."""
    holed = make_mcar(datasets.prostate(), 0.3, rng=0)
    first = impute_chained(holed, 1, 10, pmm, rng=0)[0]
    # Summing in shorter runs changes the last digits of every regression.
    monkeypatch.setattr(regression, "CACHED_ROWS", 37)
    pd.testing.assert_frame_equal(first, impute_chained(holed, 1, 10, pmm, rng=0)[0])

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from mdlib import datasets, make_mcar
from mdlib.sklearn import ChainedImputer, NormalImputer
from tests.mdlib.samples import holed_normal

IMPUTERS = [NormalImputer, ChainedImputer]


@parametrize_with_checks([NormalImputer(), ChainedImputer()])
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


def test_scikit_learn_is_loaded_only_when_asked_for():
    code = "import sys, mdlib; assert 'sklearn' not in sys.modules; mdlib.sklearn.ChainedImputer()"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_new_rows_get_their_conditional_mean_or_a_draw(imputer):
    rng = np.random.default_rng(0)
    training = rng.normal(size=(5000, 3)) + rng.normal(size=(5000, 1))
    new = np.array([[3, np.nan, 0], [np.nan, -2, np.nan], [np.nan] * 3])
    filled = imputer().fit(training).transform(new)
    assert filled == pytest.approx(np.array([[3, 1, 0], [-1, -2, -1], [0, 0, 0]]), abs=0.1)
    drawn = imputer(draw=True, random_state=0).fit(training).transform(new[[1] * 4000])[:, [0, 2]]
    assert np.cov(drawn.T) == pytest.approx(np.array([[1.5, 0.5], [0.5, 1.5]]), abs=0.25)


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_a_row_s_result_depends_on_no_other_new_row(imputer):
    x = holed_normal(0, n=240, d=4, rate=0.3)
    x = np.column_stack([x, 2 * x[:, 0] + np.random.default_rng(0).normal(0, 0.1, 240)])
    fitted = pickle.loads(pickle.dumps(imputer().fit(x[:200])))
    assert np.vstack([fitted.transform(row[None]) for row in x[200:]]) == pytest.approx(
        fitted.transform(x[200:])
    )


def test_a_mixed_table_keeps_its_types_and_may_bring_a_new_level():
    people = make_mcar(datasets.titanic(), 0.2, rng=0).assign(name=[f"no. {i}" for i in range(1309)])
    training, new = people[::2], people[1::2].replace({"class": {"2nd": "crew"}})
    filled = ChainedImputer().fit(training).transform(new)
    assert filled.notna().all(axis=None) and (filled["age"] > 0).all()
    pd.testing.assert_frame_equal(filled.mask(new.isna()), new)
    with pytest.raises(ValueError, match="feature names"):
        ChainedImputer().fit(training).transform(new.iloc[:, ::-1])


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_in_a_pipeline_it_predicts_better_than_the_mean(imputer):
    from sklearn.impute import SimpleImputer

    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 3)) + 2 * rng.normal(size=(600, 1))
    holed, y = make_mcar(pd.DataFrame(x, columns=list("abc")), 0.3, rng=rng), rng.normal(x.sum(axis=1))
    ours, simple = (
        cross_val_score(
            make_pipeline(step, LinearRegression()).set_output(transform="pandas"), holed, y
        ).mean()
        for step in (imputer(), SimpleImputer())
    )
    assert ours > simple + 0.03

"""The covariance of the estimates, and the regression that follows from it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from scipy import stats

from mdlib import DataError, MultivariateNormal, NormalMean, covariance, em, regression, standard_errors
from mdlib.models import normal_summary
from tests.mdlib.samples import REFERENCES, air, holed_normal, seeds


class Numerical:
    """A model with its closed-form information hidden."""

    def __init__(self, model):
        self.model = model

    def __getattr__(self, name):
        if name == "information":
            raise AttributeError(name)
        return getattr(self.model, name)


@given(seeds)
@settings(max_examples=5)
def test_the_closed_form_information_is_the_curvature(seed):
    model = MultivariateNormal(holed_normal(seed, n=200, d=4))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(normal_summary, "CHUNK", 300)
        for method in ("observed", "sandwich"):
            exact, numerical = (covariance(em(own), method).to_numpy() for own in (model, Numerical(model)))
            assert exact == pytest.approx(numerical, abs=1e-3 * numerical.max())


def test_with_complete_data_the_covariance_is_the_textbook_s():
    fit = em(MultivariateNormal(pd.DataFrame(holed_normal(0, d=2, rate=0), columns=["a", "b"])))
    (aa, ab), (_, bb) = fit.params.cov
    found = 80 * covariance(fit)
    assert found.loc["mean[a]"].tolist() == pytest.approx([aa, ab, 0, 0, 0, 0], abs=1e-6)
    assert found.loc["cov[a, b]"].tolist()[2:] == pytest.approx(
        [2 * aa * ab, *[aa * bb + ab**2] * 2, 2 * bb * ab]
    )
    assert np.sqrt(np.diag(found) / 80) == pytest.approx(standard_errors(fit).table()["se"])


def test_the_regression_agrees_with_lavaan():
    reference, fit = REFERENCES["airquality_regression"], em(MultivariateNormal(air()))
    found = regression(fit, "Ozone")
    assert list(found.params.index) == ["Intercept", "Solar.R", "Wind", "Temp"]
    assert found.params.tolist() == pytest.approx(reference["estimate"], rel=1e-4)
    assert found.residual_variance == pytest.approx(reference["residual_variance"], rel=1e-4)
    assert found.cov_params().to_numpy() == pytest.approx(np.array(reference["covariance"]), rel=1e-3)
    robust = regression(fit, "Ozone", method="sandwich").table()["se"]
    assert robust.tolist() == pytest.approx(reference["sandwich_se"], rel=1e-3)


def test_with_complete_data_the_regression_is_least_squares():
    x = holed_normal(0, d=4, rate=0)
    ours, theirs = (
        regression(em(MultivariateNormal(x)), 1, [3, 0]),
        sm.OLS(x[:, 1], sm.add_constant(x[:, [3, 0]])).fit(),
    )
    assert ours.params.tolist() == pytest.approx(theirs.params)
    assert ours.cov_params().to_numpy() == pytest.approx(theirs.cov_params() * 77 / 80)
    assert ours.table()["p"].tolist() == pytest.approx(
        2 * stats.norm.sf(abs(theirs.tvalues) * (80 / 77) ** 0.5)
    )


def test_a_faulty_regression_is_named():
    with pytest.raises(DataError, match="appears twice"):
        regression(em(MultivariateNormal(air())), "Ozone", ["Wind", "Ozone"])
    with pytest.raises(TypeError, match="fitted normal"):
        regression(em(NormalMean([1, 2], 1)), "mean")

"""Tiny tables full of ties and holes: each gets a finite answer or a DataError, and nothing else."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mdlib
from mdlib.parameters import flatten

tables = arrays(
    float,
    st.tuples(st.integers(1, 9), st.integers(1, 3)),
    elements=st.sampled_from([np.nan, 0, 1, 2, 3, 5, 1000]),
    fill=st.nothing(),
)
MODELS = {
    "normal": mdlib.MultivariateNormal,
    "table": mdlib.CategoricalTable,
    "intervals": lambda x: mdlib.IntervalNormal(x.min(axis=1), x.max(axis=1)),
    "gaussian mixture": lambda x: mdlib.Mixture(x, 2),
    "poisson mixture": lambda x: mdlib.Mixture(x, 2, {0: "poisson"}),
    "categorical mixture": lambda x: mdlib.Mixture(x, 2, dict.fromkeys(range(x.shape[1]), "categorical")),
}


@pytest.mark.filterwarnings("ignore::mdlib.ConvergenceWarning")
@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=40)
@given(tables)
def test_models(name, x):
    with contextlib.suppress(mdlib.DataError):
        fit = mdlib.em(MODELS[name](x), max_iter=200, n_starts=2, rng=0)
        assert np.isfinite([fit.bic, *flatten(fit.params)]).all()
        for filled in (mdlib.conditional_mean(fit), mdlib.conditional_draw(fit, 0)):
            assert np.isfinite(filled.to_numpy(float)).all()
        for run in (mdlib.sem, mdlib.gibbs) if hasattr(fit.model, "draw_params") else (mdlib.sem,):
            with contextlib.suppress(mdlib.DataError):
                assert np.isfinite(flatten(run(fit.model, 40, start=fit.params, rng=0).params)).all()
        if fit.model.n_params < 15:
            assert np.isfinite(flatten(mdlib.standard_errors(fit).values)).all()


@pytest.mark.parametrize(
    "fill",
    [
        mdlib.impute_regression,
        lambda x: mdlib.impute_stochastic(x, 0),
        lambda x: mdlib.impute_chained(x, 1, 3, rng=0)[0],
        lambda x: mdlib.impute_chained(x, 1, 3, pmm=True, rng=0)[0],
    ],
)
@pytest.mark.filterwarnings("ignore::mdlib.ConvergenceWarning")
@settings(max_examples=60)
@given(tables)
def test_imputation(fill, x):
    with contextlib.suppress(mdlib.DataError):
        assert np.isfinite(fill(x)).all()

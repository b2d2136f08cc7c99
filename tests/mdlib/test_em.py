import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlib import (
    CategoricalTable,
    ConvergenceWarning,
    Mixture,
    MultivariateNormal,
    NormalMean,
    datasets,
    em,
    em_path,
)
from mdlib import progress as progress_module
from mdlib.algorithms.leaps import leap_towards_maximum
from tests.mdlib.samples import air, holed_levels, holed_normal, seeds

OBSERVED = np.array([0.3, 1.9, -0.4, 2.2, 1.0])


@given(st.integers(0, 300), st.floats(-50, 50))
def test_the_error_of_the_normal_mean_shrinks_by_the_missing_share(n_missing, start):
    path, logliks = em_path(NormalMean(OBSERVED, n_missing), start, 6)
    rate = n_missing / (n_missing + 5)
    assert path.mean == pytest.approx(1 + (start - 1) * rate ** np.arange(7))
    squares = ((OBSERVED[:, None] - path.mean) ** 2).sum(axis=0)
    assert logliks == pytest.approx(-2.5 * np.log(2 * np.pi) - squares / 2)


@pytest.mark.parametrize("n_missing", [0, 7, 200, 5000])
def test_slow_em_still_arrives(n_missing):
    fit = em(NormalMean(OBSERVED, n_missing), start=-3)
    assert fit.converged
    assert fit.params.mean == pytest.approx(1, abs=1e-5)
    assert fit.bic == pytest.approx(fit.loglik - np.log(5) / 2)


@given(seeds)
def test_the_log_likelihood_never_falls(seed):
    for model in (MultivariateNormal(holed_normal(seed)), CategoricalTable(holed_levels(seed))):
        _, logliks = em_path(model, model.random_start(np.random.default_rng(seed)), 25)
        assert np.diff(logliks).min() > -1e-9


def test_not_converging_warns_and_the_trace_ends_at_the_estimate():
    with pytest.warns(ConvergenceWarning, match="3 iterations"):
        fit = em(MultivariateNormal(air()), max_iter=3)
    assert (fit.converged, fit.n_iter, fit.trace[-1]) == (False, 3, fit.loglik)
    assert "NOT converged" in repr(fit)


def test_the_default_start_avoids_murrays_saddle():
    cov = em(MultivariateNormal(datasets.murray())).params.cov
    assert np.abs(cov) == pytest.approx(np.array([[8, 4], [4, 8]]) / 3, abs=1e-4)


def test_more_starts_escape_the_saddle_and_a_seed_repeats():
    model, saddle = MultivariateNormal(datasets.murray()), {"cov": np.eye(2)}
    assert em(model, start=saddle).params.cov == pytest.approx(2.5 * np.eye(2), abs=1e-4)
    first, second = (em(model, start=saddle, n_starts=4, rng=1) for _ in range(2))
    assert abs(first.params.cov[0, 1]) == pytest.approx(4 / 3, abs=1e-4)
    assert np.array_equal(first.trace, second.trace)


def test_a_wrong_step_is_reported():
    class Drifting(NormalMean):
        def e_step(self, params):
            return super().e_step(params) + 10

    with pytest.raises(ValueError, match="fell"):
        em(Drifting(OBSERVED, 3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": [1, 2]}, "mean of shape"),
        ({"start": np.nan}, "finite"),
        ({"max_iter": 0}, "max_iter"),
        ({"n_starts": 1.5}, "n_starts"),
        ({"tol": -1}, "tol"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        em(NormalMean(OBSERVED, 3), **options)


def test_data_in_place_of_a_model_gets_a_clear_error():
    with pytest.raises(TypeError, match="e_step, loglik, m_step, start, which DataFrame lacks"):
        em(air())


def test_only_long_runs_show_progress(monkeypatch, capsys):
    monkeypatch.delenv("MDLIB_PROGRESS", raising=False)
    monkeypatch.setattr(progress_module, "QUIET_SECONDS", 1e9)
    em(NormalMean(OBSERVED, 3))
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress_module, "QUIET_SECONDS", 0)
    assert list(progress_module.progress("abc", "Letter")) == ["a", "b", "c"]
    assert re.fullmatch(r"Letter 3 of 3, in \d+ s\n", capsys.readouterr().err.split("\r")[-1])
    em(NormalMean(OBSERVED, 3))
    assert "EM iteration" in capsys.readouterr().err


def test_leaps_end_at_the_maximum_that_em_reaches_slowly():
    rng = np.random.default_rng(0)
    model = Mixture(rng.normal(np.repeat([0, 2.5], 150)), 2)
    slow = em(model, n_starts=1)
    assert slow.n_iter > 100
    assert model.loglik(leap_towards_maximum(model, model.start(), 1e-9)) == pytest.approx(
        slow.loglik, abs=1e-6
    )

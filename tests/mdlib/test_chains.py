"""SEM, Gibbs, Metropolis–Hastings and their diagnostics, against closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from mdlib import (
    CategoricalTable,
    ConvergenceWarning,
    IntervalNormal,
    Mixture,
    MultivariateNormal,
    NormalMean,
    autocorrelation,
    datasets,
    effective_size,
    em,
    gibbs,
    make_mcar,
    metropolis_step,
    rhat,
    sem,
)
from mdlib.parameters import average, flatten
from tests.mdlib.samples import air, holed_levels, holed_normal

OBSERVED = np.random.default_rng(0).normal(1, 1, 50)
BREAST = datasets.breast_cosmesis()
MODELS = [
    NormalMean(OBSERVED, 20),
    MultivariateNormal(air()),
    CategoricalTable(holed_levels(0, n=400)),
    CategoricalTable(holed_levels(0, n=400), independent=True),
    IntervalNormal(BREAST.lower, BREAST.upper),
    IntervalNormal(BREAST.lower, BREAST.upper, mean=25),
    IntervalNormal(BREAST.lower, BREAST.upper, sd=10),
]


def follows(draws, law):
    return stats.kstest(draws, law.cdf).pvalue > 1e-4


@pytest.mark.parametrize("n_missing", [20, 50, 200])
def test_the_sem_chain_is_the_known_autoregression(n_missing):
    n = 50 + n_missing
    draws = sem(NormalMean(OBSERVED, n_missing), n_iter=40_000, burn_in=100, rng=0).draws.mean
    assert draws.shape == (39_900,)
    assert follows(draws[::30], stats.norm(OBSERVED.mean(), np.sqrt(n_missing / (50 * (n + n_missing)))))
    assert autocorrelation(draws)[1] == pytest.approx(n_missing / n, abs=0.02)


@pytest.mark.parametrize(("n_missing", "prior_mean", "prior_sd"), [(50, 0, 1), (200, 0, 1), (20, -2, 0.2)])
def test_gibbs_gives_the_exact_posterior_of_the_normal_mean(n_missing, prior_mean, prior_sd):
    result = gibbs(NormalMean(OBSERVED, n_missing, prior_mean, prior_sd), n_iter=8010, burn_in=10, rng=0)
    precision = 50 + prior_sd**-2
    exact = stats.norm((OBSERVED.sum() + prior_mean * prior_sd**-2) / precision, precision**-0.5)
    assert result.chains.mean.shape == (4, 8000)
    assert follows(result.draws.mean[::20], exact)


def test_gibbs_gives_the_exact_posterior_of_a_monotone_normal():
    """Under Jeffreys' prior the margin of x1 and the regression of x2 on x1 have conjugate posteriors."""
    x = holed_normal(0, n=25, d=2, rate=0)
    x[12:, 1] = np.nan
    draws = gibbs(MultivariateNormal(x), n_iter=2200, rng=0).draws
    mean, cov = draws.mean[::10], draws.cov[::10]
    squares = 25 * x[:, 0].var()
    assert follows(squares / cov[:, 0, 0], stats.chi2(23))
    assert follows(mean[:, 0], stats.t(23, x[:, 0].mean(), np.sqrt(squares / 25 / 23)))
    residual = np.polyfit(*x[:12].T, 1, full=True)[1][0]
    assert follows(residual / (cov[:, 1, 1] - cov[:, 0, 1] ** 2 / cov[:, 0, 0]), stats.chi2(11))


def test_gibbs_gives_the_exact_posterior_of_a_table():
    cells = ["red"] * 6 + ["green"] * 2 + ["blue"] * 4 + [{"red", "green"}] * 9
    blue, green, red = (
        gibbs(CategoricalTable({"colour": cells}, prior_rows=3), n_iter=2200, rng=0).draws.probs[::8].T
    )
    assert follows(blue, stats.beta(5, 19)) and follows(red / (red + green), stats.beta(7, 3))


def test_gibbs_on_intervals_matches_integration():
    lower, upper = np.array([0, 1, 1, 2, 3, -np.inf, 4]), np.array([1, 2, 3, 2.5, 5, 1, np.inf])
    mean, log_sd = np.meshgrid(np.linspace(-25, 30, 900), np.linspace(-2, 4, 300))
    law = stats.norm(mean[..., None], np.exp(log_sd)[..., None])
    weights = np.prod(law.cdf(upper) - law.cdf(lower), axis=-1)
    draws = gibbs(IntervalNormal(lower, upper), n_iter=2200, rng=0).draws
    assert np.log(draws.sd).mean() == pytest.approx(np.average(log_sd, weights=weights), abs=0.03)
    assert draws.mean.mean() == pytest.approx(np.average(mean, weights=weights), abs=0.06)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_the_three_algorithms_agree_and_a_seed_repeats(model):
    posterior = gibbs(model, n_iter=300, rng=0)
    spread = posterior.table()["sd"].to_numpy()
    maximum = flatten(em(model).params)
    assert np.all(np.abs(flatten(sem(model, n_iter=600, rng=0).params) - maximum) <= 0.25 * spread + 1e-9)
    assert np.all(np.abs(flatten(posterior.params) - maximum) <= 0.6 * spread + 1e-9)
    for run in (sem, gibbs):
        first, second = (flatten(run(model, n_iter=5, burn_in=0, rng=3).draws) for _ in range(2))
        assert np.array_equal(first, second)
    assert "R-hat" in repr(posterior)


def test_a_chain_that_is_still_drifting_warns():
    for run in (sem, gibbs):
        with pytest.warns(ConvergenceWarning, match="R-hat is .* for mean"):
            run(NormalMean(OBSERVED, 5000), n_iter=100, start=-20, rng=0)


def test_impossible_run_lengths_are_refused():
    with pytest.raises(ValueError, match="burn_in"):
        sem(MODELS[0], n_iter=10, burn_in=10)
    with pytest.raises(ValueError, match="limit"):
        gibbs(MODELS[0], n_iter=10**9)


@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
def test_the_effective_size_of_an_autoregression(rho):
    chains = signal.lfilter([1], [1, -rho], np.random.default_rng(0).normal(size=(4, 50_000)))
    assert effective_size(chains) == pytest.approx(200_000 * (1 - rho) / (1 + rho), rel=0.1)
    assert effective_size(1e6 * chains + 1e9) == pytest.approx(effective_size(chains))
    assert rhat(chains) == pytest.approx(1, abs=0.002)


def test_rhat_sees_disagreement_and_refuses_short_chains():
    chains = np.random.default_rng(0).normal(size=(2, 20_000)) + [[0], [3]]
    assert rhat(chains) == pytest.approx(np.sqrt(1 + np.var([0, 0, 3, 3], ddof=1)), rel=0.02)
    assert (rhat(np.full((2, 50), 0.1)), effective_size(np.full((2, 50), 0.1))) == (1, 100)
    with pytest.raises(ValueError, match="longer"):
        rhat(np.ones((4, 3)))


@pytest.mark.parametrize(
    ("propose", "log_proposal"),
    [
        (lambda x, rng: rng.normal(x, 3), None),
        (lambda x, rng: x * rng.lognormal(), lambda to, _: -np.log(to)),
    ],
)
def test_metropolis_hastings_draws_a_gamma(propose, log_proposal):
    rng, draws = np.random.default_rng(0), [1.0]
    for _ in range(30_000):
        value, _ = metropolis_step(
            lambda x: 2 * np.log(x) - x if x > 0 else -np.inf, draws[-1], propose, rng, log_proposal
        )
        draws.append(value)
    assert follows(draws[::20], stats.gamma(3))


@pytest.mark.parametrize("kind", ["saturated", "independent", "mixture"])
def test_sem_regains_a_level_that_is_only_ever_seen_in_sets(kind):
    # By symmetry ℓ = 4 ln a + 16 ln(1 − a), whose maximum is at a = 0.2.
    cells = {"x": ["a", "c"] * 20 + [{"a", "b"}, {"b", "c"}] * 80}
    model = (
        Mixture(cells, 1) if kind == "mixture" else CategoricalTable(cells, independent=kind != "saturated")
    )
    start = {"probs": np.reshape([0.5, 1e-12, 0.5], model.start().probs.shape)}
    assert sem(model, start=start, rng=0).params.probs.ravel() == pytest.approx([0.2, 0.6, 0.2], abs=0.02)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore::mdlib.ConvergenceWarning")
def test_sem_on_a_sparse_table_loses_no_cell_that_the_maximum_needs(seed):
    rng = np.random.default_rng(seed)
    model = CategoricalTable(make_mcar(rng.integers(3, size=(200, 3)).astype(float), 0.5, rng=rng))
    needed = em(model, tol=1e-6).params.probs > 1 / 200
    assert sem(model, rng=rng).params.probs[needed].min() > 0


def test_sem_regains_a_poisson_rate_that_was_drawn_as_zero():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.normal(np.repeat([0, 4], 200)), "count": rng.poisson(0.3, 400)})
    model = Mixture(frame, 2, families={"count": "poisson"})
    start = {"mean": [[0], [4]], "sd": [[1], [1]], "rate": [[0], [0.3]]}
    best = em(model, rng=0)
    assert model.align(sem(model, start=start, rng=rng).params, best.params).rate == pytest.approx(
        best.params.rate, abs=0.02
    )


@pytest.mark.filterwarnings("ignore::mdlib.ConvergenceWarning")
def test_sem_ends_at_the_maximum_even_where_its_average_falls_short():
    rng = np.random.default_rng(0)
    model = CategoricalTable(make_mcar(rng.integers(4, size=(150, 4)).astype(float), 0.5, rng=rng))
    fit, best = sem(model, rng=rng), em(model, tol=1e-6).loglik
    assert fit.loglik == pytest.approx(best, abs=0.01) and "then EM" in repr(fit)
    assert 1 < fit.shortfall == pytest.approx(best - model.loglik(average(fit.draws)), abs=0.01)
    plain = sem(MODELS[0], rng=rng)
    assert plain.shortfall == 0 and plain.params.mean == plain.draws.mean.mean()

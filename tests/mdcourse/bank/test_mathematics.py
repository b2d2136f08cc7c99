"""The bank's solutions, against likelihoods that were written apart from them."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import optimize, special

from mdcourse.bank.proof import prove
from mdcourse.bank.samples import sample, some_values, stream
from mdcourse.errors import CourseError
from tests.mdcourse.bank import oracles
from tests.mdcourse.bank.problems import FAMILIES, PROBLEMS, data_of, on

MODELS = {f"{family}-{model.name}": model for family, models in FAMILIES.items() for model in models}


def direct_maximum(model, data):
    """From the best point of a grid, so that a lower peak cannot pass."""

    def lack(values):
        return -np.nan_to_num(oracles.loglik(model, values, data), nan=-1e9, neginf=-1e9)

    bounds = [parameter.bounds for parameter in model.parameters]
    with np.errstate(all="ignore"):
        start = min(product(*(np.linspace(*own, 9)[1:-1] for own in bounds)), key=lack)
        fit = optimize.minimize(lack, start, method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-10})
    return fit.x, -fit.fun


def by_quadrature(model, data, around, with_prior):
    """The quantity's mean and standard deviation, on a grid that reaches well beyond the draws that are `around`."""
    axes = [
        np.linspace(own.mean() - 7 * own.std(), own.mean() + 9 * own.std(), 120 if len(around) == 1 else 33)
        for own in around
    ]
    priors = [oracles.law_of(parameter, *parameter.prior) for parameter in model.parameters]
    axes = [
        [(x, height) for x, height in zip(axis, prior.logpdf(axis)) if np.isfinite(height)]
        for axis, prior in zip(axes, priors)
    ]
    points = [np.transpose(point) for point in product(*axes)]
    with np.errstate(all="ignore"):
        heights = [oracles.loglik(model, values, data) + with_prior * prior.sum() for values, prior in points]
    weights = special.softmax(np.nan_to_num(heights, nan=-np.inf))
    values = np.array([oracles.quantity(model, values) for values, _ in points])
    return weights @ values, (weights @ (values - weights @ values) ** 2) ** 0.5


def chain_of(problem, data, n_iter, seed):
    path = problem.solved[f"{problem.name}_run"](
        **problem.start, **data, n_iter=n_iter, rng=np.random.default_rng(seed)
    )
    return np.reshape(path[101:], (-1, len(problem.start))).T


def test_the_bank_has_many_families_and_every_problem_has_code_of_its_own():
    codes = {
        re.sub(
            r"\b(em|sem|gibbs|bic)_|#.*",
            "",
            "".join(task.solution for task in problem.tasks() if not isinstance(task, str)),
        )
        for problem in PROBLEMS.values()
    }
    assert len(FAMILIES) >= 8 and len(codes) == len(PROBLEMS) >= 60


@pytest.mark.parametrize("name", MODELS)
def test_the_likelihood_and_the_quantity_are_those_of_the_story(name):
    for model, seed in product(filter(None, [MODELS[name], MODELS[name].rival]), range(5)):
        values, data = some_values(model, rng := stream(seed)), sample(MODELS[name], rng, 25)
        assert model.run["loglik"](**values, **data) == pytest.approx(
            oracles.loglik(model, [*values.values()], data)
        )
        assert model.run["quantity"](**values) == pytest.approx(oracles.quantity(model, [*values.values()]))


@pytest.mark.thorough
@pytest.mark.parametrize("name", MODELS)
def test_the_steps_agree_with_each_other(name):
    prove(MODELS[name])


@pytest.mark.parametrize(
    "field, old, new, cause",
    [
        ("expect", "1 / lam - 3", "1 / lam + 3", "`loglik`, `expect`"),
        ("loglik", "1 - np.exp(-lam * 3)", "np.exp(-lam * 3)", "`loglik`, `expect`"),
        ("draw", "0, 1 - np.exp(-lam * 3)", "0, 1", "`draw` gives"),
    ],
)
def test_a_wrong_step_is_found(field, old, new, cause):
    step = getattr(model := MODELS["lifetimes-early"], field)
    with pytest.raises(CourseError, match=cause):
        prove(replace(model, **{field: step._replace(code=step.code.replace(old, new))}))


def test_data_from_another_law_are_found():
    model = MODELS["lifetimes-early"]
    with pytest.raises(CourseError, match="`simulate` and `loglik`"):
        prove(replace(model, simulate=lambda rng, n, theta: model.simulate(rng, n, 1.3 * theta)))


@pytest.mark.parametrize("problem", on("em", quick=["em-truncated-two-or-more"]))
def test_em_climbs_to_the_direct_maximum_which_the_model_answer_quotes(problem):
    for seed in range(8):
        data = data_of(problem, seed)
        (path, logliks), (best, height) = (
            problem.solved["em_run"](**problem.start, **data, n_iter=300),
            direct_maximum(problem.model, data),
        )
        assert np.ravel(path[-1]) == pytest.approx(best, rel=1e-3, abs=1e-4)
        assert logliks[-1] == pytest.approx(height) and np.diff(logliks).min() > -1e-9
        said = re.search(r"is about (-?[\d.]+\d|\d)", problem.sitting(stream(seed)).answer)[1]
        assert float(said) == pytest.approx(oracles.quantity(problem.model, best), rel=0.007)


@pytest.mark.parametrize("problem", on("sem", quick=["sem-detection-below"]))
def test_sem_wanders_about_the_direct_maximum(problem):
    """Its average is off by a bias of order 1/n, which is small beside its spread."""
    for seed in range(5):
        draws = chain_of(problem, data := data_of(problem, seed), 4000, seed)
        assert np.all(
            np.abs(draws.mean(axis=1) - direct_maximum(problem.model, data)[0]) < 0.6 * draws.std(axis=1)
        )


@pytest.mark.parametrize("problem", on("gibbs", quick=["gibbs-claims-banded"]))
def test_gibbs_gives_the_posterior_that_quadrature_does(problem):
    for seed in range(3):
        draws = chain_of(problem, data := data_of(problem, seed), 10_100, seed)
        values, (mean, sd) = (
            problem.model.run["quantity"](*draws),
            by_quadrature(problem.model, data, draws, True),
        )
        batches = values.reshape(20, -1)
        for own, right in [(batches.mean(axis=1), mean), (((batches - mean) ** 2).mean(axis=1), sd**2)]:
            assert abs(own.mean() - right) < 5.5 * own.std(ddof=1) / 20**0.5


@pytest.mark.parametrize(
    "problem", on("gibbs", quick=["gibbs-instruments-unknown-noise", "gibbs-zeros-exposure"])
)
def test_the_joint_density_is_the_conditionals_and_with_no_data_the_prior(problem):
    solved, parameters, rng = problem.solved, problem.model.parameters, stream(0)
    for totals in (problem.some_totals(rng), dict.fromkeys(problem.model.totals, 0)):
        numbers = np.reshape(solved["gibbs_conditional"](**totals), (-1, 2))
        laws = [oracles.law_of(parameter, *own) for parameter, own in zip(parameters, numbers)]
        gaps = [
            float(solved["gibbs_joint"](**at, **totals))
            - sum(law.logpdf(x) for law, x in zip(laws, at.values()))
            for at in (some_values(problem.model, rng) for _ in range(5))
        ]
        assert np.ptp(gaps) < 1e-8
    assert numbers == pytest.approx(np.array([parameter.prior for parameter in parameters]))


@pytest.mark.parametrize("problem", on("bic", quick=["bic-grouped-or-more"]))
def test_the_bics_are_those_of_the_direct_maxima(problem):
    model = problem.model
    for seed in range(8):
        data = data_of(problem, seed)
        arrays = [len(own) for own in data.values() if np.ndim(own)]
        n = sum(arrays[:1] if model.story.unit == "weld" else arrays) + sum(
            own for own in data.values() if not np.ndim(own)
        )
        claim = oracles.loglik(model, map(float, re.findall(r"= ([\d.]+)\$", problem.opening()[2])), data)
        fits = [direct_maximum(own, data)[1] - len(own.names) * np.log(n) / 2 for own in (model, model.rival)]
        assert problem.solved["bic_values"](**data) == pytest.approx([claim, *fits], abs=1e-3)

"""Checks for 07_gibbs."""

import numpy as np
import pandas as pd
from scipy import stats

from mdcourse.checking import Case, Checks, Exercise, Law, Mistake, Random, close, near, result_is


def bell(x: float) -> float:
    """The log-density of N(0, 1), up to a constant so large that the density itself underflows."""
    return -(x**2) / 2 - 2000


def moves(current: float, candidate: float, chance: float) -> Random:
    return Random(
        Law(
            "Whether you move (1) or stay (0)",
            stats.bernoulli(chance),
            of=lambda got: (got - current) / (candidate - current),
        )
    )


_DRAWS = np.array(
    [np.outer(v, v) + np.eye(3) for v in ([1, 2, -1], [2, 1, -3], [0.5, 1, 1], [3, 0, -2], [1, 1, -2])]
)

normal_posterior = Exercise(
    "normal_posterior",
    Case(x=[1.0, 2.0, 6.0], prior_mean=0.0, prior_sd=1.0, expect=(2.25, 0.5)),
    Case(x=[0.5, -1.0, 2.0, 1.5], prior_mean=3.0, prior_sd=0.5, expect=(1.875, 0.35355339)),
    returns=("mean", "sd"),
    mistakes=[
        Mistake(
            "Your second number is the variance. Return the standard deviation.",
            gives=lambda right: (right[0], right[1] ** 2),
        ),
        Mistake(
            "You used the prior's standard deviation where the formula has its variance, s₀².",
            when=lambda got, x, prior_sd: close(got[1] ** -2, len(x) + 1 / prior_sd) and prior_sd != 1,
        ),
        Mistake(
            "The prior's mean has no effect on your result. It enters the total, weighted by the prior's "
            "precision.",
            gives=lambda right, x: (x.sum() * right[1] ** 2, right[1]),
        ),
    ],
)

gibbs_update = Exercise(
    "gibbs_update",
    Case(observed=[1.0, 2.0, 6.0], n_missing=5, mu=9.0, expect=result_is(stats.norm(6, 0.41574))),
    Case(observed=[-3.0, -5.0], n_missing=22, mu=-6.0, expect=result_is(stats.norm(-5.6, 0.27423))),
    Case(observed=[12.0], n_missing=0, mu=3.0, expect=result_is(stats.norm(6, 0.70711))),
    mistakes=[
        Mistake(
            "You still draw as many values as were observed. Draw one for each missing value.",
            when=lambda got, observed, n_missing, mu: (
                abs(got.mean() - (observed.sum() + len(observed) * mu) / (len(observed) + n_missing + 1))
                < 0.05
            ),
        ),
        Mistake(
            "Your results vary only as much as the missing values make them. μ itself must be drawn, with "
            "standard deviation 1 / √(n + 1); did you leave that out, or pass the variance?",
            when=lambda got, observed, n_missing: (
                got.std() * (len(observed) + n_missing + 1) < 1.08 * (n_missing + 1) ** 0.5
            ),
        ),
        Mistake(
            "You draw μ with variance 1, which is the variance of one value. Given n values, μ is known far "
            "better than that.",
            when=lambda got: near(got.std(), 1.02),
        ),
        Mistake(
            "You divide by n. The prior counts as one more observation, so the precision is n + 1.",
            when=lambda got, observed, n_missing, mu: (
                abs(got.mean() - (observed.sum() + n_missing * mu) / (len(observed) + n_missing)) < 0.05
            ),
        ),
    ],
)

effective_draws = Exercise(
    "effective_draws",
    Case(chain=[1.0, 2.0, 3.0, 4.0], max_lag=1, expect=2.6666667),
    Case(chain=[0.1, 0.4, 0.9, 1.3, 1.1, 1.6, 2.2, 1.9, 2.5, 2.4], max_lag=3, expect=3.002026),
    mistakes=[
        Mistake(
            "The factor 2 is missing. Each lag counts twice: once forwards, and once backwards.",
            gives=lambda right, chain: 2 * len(chain) / (1 + len(chain) / right),
        ),
        Mistake(
            "You stop one lag short. `range(1, max_lag)` leaves out `max_lag` itself.",
            when=lambda got, right, chain, max_lag: close(
                len(chain) / right - len(chain) / got,
                2
                * np.sum((chain - chain.mean())[max_lag:] * (chain - chain.mean())[:-max_lag])
                / len(chain)
                / chain.var(),
            ),
        ),
        Mistake(
            "Those are Pearson correlations of the two slices, each with its own mean and spread. Equation "
            "(3) uses the mean and the sum of squares of the whole chain.",
            gives=lambda chain, max_lag: (
                len(chain) / (1 + 2 * sum(pd.Series(chain).autocorr(k + 1) for k in range(max_lag)))
            ),
        ),
    ],
)

r_hat = Exercise(
    "r_hat",
    Case(chains=[[0.0, 1.0, 2.0], [4.0, 5.0, 6.0]], expect=2.9439203),
    Case(
        chains=[[0.3, 1.2, -0.4, 0.9, 0.0], [1.1, 0.2, 2.5, 0.7, 1.0], [-0.8, 0.1, 0.4, -1.5, 0.3]],
        expect=1.2653418,
    ),
    mistakes=[
        Mistake(
            "That is the ratio of the variances. R-hat is its square root.", gives=lambda right: right**2
        ),
        Mistake(
            "You left out the factor (N − 1) / N on W.",
            gives=lambda right, chains: np.sqrt(right**2 + 1 / chains.shape[1]),
        ),
        Mistake(
            "Your B divides by the number of chains. It is a sample variance: pass ddof=1.",
            gives=lambda right, chains: np.sqrt(
                right**2 - (right**2 - 1 + 1 / chains.shape[1]) / len(chains)
            ),
        ),
    ],
)

accept_or_stay = Exercise(
    "accept_or_stay",
    Case(log_f=bell, current=0.0, candidate=1.0, expect=moves(0, 1, 0.6065)),
    Case(log_f=bell, current=1.0, candidate=0.0, expect=moves(1, 0, 1)),
    Case(log_f=bell, current=-1.0, candidate=2.0, expect=moves(-1, 2, 0.2231)),
    mistakes=[
        Mistake(
            "You never go downhill, so the chain would climb to the peak and stop. Accept a worse candidate "
            "with probability equal to the ratio: compare a uniform with the ratio, not with its logarithm.",
            when=lambda got, current, candidate, log_f: (
                (got == current).all() if log_f(candidate) < log_f(current) else (got == candidate).any()
            ),
        ),
        Mistake(
            "You never move, even uphill. Did you take the exponential of each log-density? Both are 0 to a "
            "computer. Subtract the logarithms first.",
            when=lambda got, current: (got == current).all(),
        ),
        Mistake(
            "You always move downhill. The ratio is f(candidate) / f(current): is yours upside down, or a "
            "ratio of the logarithms, or NaN because both exponentials are 0? Subtract the logarithms, "
            "candidate first.",
            when=lambda got, current, candidate, log_f: (
                (got == candidate).all() == (log_f(candidate) < log_f(current))
            ),
        ),
    ],
)

correlation_interval = Exercise(
    "correlation_interval",
    Case(covs=[[[1.0, 0.4], [0.4, 4.0]], [[4.0, 3.6], [3.6, 9.0]]], j=0, k=1, expect=(0.21, 0.59)),
    Case(covs=_DRAWS, j=2, k=0, expect=(-0.84852814, 0.23460499)),
    returns=("lower", "upper"),
    mistakes=[
        Mistake(
            "That is the interval for the covariance. Turn each draw into a correlation first.",
            gives=lambda covs, j, k: np.quantile(covs[:, j, k], [0.025, 0.975]),
        ),
        Mistake(
            "You divided every draw by the average variances. Each draw has variances of its own.",
            gives=lambda covs, j, k: (
                np.quantile(covs[:, j, k], [0.025, 0.975])
                / np.sqrt(covs[:, j, j].mean() * covs[:, k, k].mean())
            ),
        ),
        Mistake(
            "Your interval is a little too short. For 95%, leave 2.5% in each tail, not 5%.",
            when=lambda got, right: (
                right[0] < got[0] < got[1] < right[1] and got[1] - got[0] > 0.85 * (right[1] - right[0])
            ),
        ),
    ],
)

check = Checks(normal_posterior, gibbs_update, effective_draws, r_hat, accept_or_stay, correlation_interval)

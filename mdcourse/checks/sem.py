"""Checks for 06_sem."""

import numpy as np
from scipy import stats

from mdcourse.checking import Case, Checks, Exercise, Mistake, close, near, result_is


def _half(got: tuple[float, float]) -> float:
    return (got[1] - got[0]) / 2 / 1.96


sem_update = Exercise(
    "sem_update",
    Case(observed=[1.0, 2.0, 6.0], n_missing=2, mu=0.5, expect=result_is(stats.norm(2, 0.28284))),
    Case(observed=[-1.0, 0.4], n_missing=18, mu=3.0, expect=result_is(stats.norm(2.67, 0.21213))),
    mistakes=[
        Mistake(
            "Your result never varies. That is EM's update: SEM draws the missing values with `rng`.",
            when=lambda got: np.ptp(got) == 0,
        ),
        Mistake(
            "You draw as many values as were observed. Draw one for each missing value.",
            when=lambda got, observed, n_missing: near(
                got.std(), len(observed) ** 0.5 / (len(observed) + n_missing)
            ),
        ),
        Mistake(
            "Your results vary too much. Did one draw stand for all the missing values? Each needs its own.",
            when=lambda got, observed, n_missing: near(got.std(), n_missing / (len(observed) + n_missing)),
        ),
        Mistake(
            "Your draws are centred on 0. They should come from the current fit, N(mu, 1).",
            when=lambda got, observed, n_missing: (
                abs(got.mean() - observed.sum() / (len(observed) + n_missing)) < 0.03
            ),
        ),
    ],
)

chain_sd = Exercise(
    "chain_sd",
    Case(n_observed=30, n_missing=10, expect=0.08164966),
    Case(n_observed=5, n_missing=45, expect=0.30779351),
    mistakes=[
        Mistake("That is the variance v. Return its square root.", gives=lambda right: right**2),
        Mistake(
            "That is the size of a single kick. Earlier kicks linger too: solve the equation for v.",
            gives=lambda n_observed, n_missing: n_missing**0.5 / (n_observed + n_missing),
        ),
        Mistake(
            "You divided by 1 − r. Multiplying a variable by r multiplies its variance by r².",
            gives=lambda right, n_observed, n_missing: (
                right * (1 + n_missing / (n_observed + n_missing)) ** 0.5
            ),
        ),
    ],
)

chain_average = Exercise(
    "chain_average",
    Case(path=[[9.0, 0.0], [5.0, 1.0], [2.0, 4.0], [4.0, 2.0]], burn_in=1, expect=[3, 3]),
    Case(
        path=[[50.0, 1.0], [20.0, 9.0], [8.0, 6.0], [1.0, 2.0], [3.0, 7.0], [2.0, 3.0]],
        burn_in=2,
        expect=[2, 4],
    ),
    mistakes=[
        Mistake(
            "You kept one row too many. Row 0 is the start, so the burn-in ends with row `burn_in`.",
            gives=lambda path, burn_in: path[burn_in:].mean(axis=0),
        ),
        Mistake(
            "You averaged the whole path. Leave out the start and the burn-in.",
            gives=lambda path: path.mean(axis=0),
        ),
        Mistake(
            "That is the last iterate, which is as noisy as any other. Average them.",
            gives=lambda path: path[-1],
        ),
    ],
)

lamp_update = Exercise(
    "lamp_update",
    Case(
        times=[1.0, 3.0, 4.0, 4.0],
        censored=[False, False, True, True],
        mean=6.0,
        expect=result_is(stats.gamma(2, 3, 1.5)),
    ),
    Case(
        times=[2.0, 0.5, 2.0, 1.5, 2.0],
        censored=[True, False, True, False, True],
        mean=2.5,
        expect=result_is(stats.gamma(3, 1.6, 0.5)),
    ),
    mistakes=[
        Mistake(
            "Your draws have mean 1 / `mean`. `rng.exponential` takes the mean, not the rate.",
            when=lambda got, times, censored, mean: near(got.mean() - times.mean(), censored.mean() / mean),
        ),
        Mistake(
            "You replaced the censored times by fresh lifetimes. Those lamps have already lasted the time "
            "recorded: add the draw to it.",
            when=lambda got, times: got.min() < times.mean(),
        ),
        Mistake(
            "You lengthened every lifetime. A lamp that was seen to fail is complete already.",
            when=lambda got, times, mean: near(got.mean() - times.mean(), mean),
        ),
    ],
)

sem_interval = Exercise(
    "sem_interval",
    Case(draws=[0.9, 1.1], complete_variance=0.025, rate=0.5, expect=(0.608, 1.392)),
    Case(
        draws=[41.0, 43.5, 42.2, 40.1, 42.7], complete_variance=6.8, rate=0.2, expect=(36.164998, 47.635002)
    ),
    returns=("lower", "upper"),
    tolerance=3e-4,
    mistakes=[
        Mistake(
            "Your interval still uses only the chain's spread. Add the variance that complete data would "
            "have.",
            when=lambda got, draws, rate: (
                close(_half(got), draws.std()) or close(_half(got) ** 2, (1 + rate) * draws.var())
            ),
        ),
        Mistake(
            "You added the chain's variance as it is. It understates the price of the holes, by the factor "
            "1 + r.",
            when=lambda got, draws, complete_variance: close(
                _half(got) ** 2, complete_variance + draws.var()
            ),
        ),
        Mistake(
            "You multiplied 1.96 by the variance. Take its square root first.",
            when=lambda got, right: close(_half(got), _half(right) ** 2),
        ),
    ],
)

check = Checks(sem_update, chain_sd, chain_average, lamp_update, sem_interval)

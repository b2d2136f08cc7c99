"""True values that are seen only through the noise of two instruments."""

from typing import Any

import numpy as np

from mdcourse.bank import Model, Scale, Step, Story
from mdcourse.bank.laws.normal import Law, unknown_mean, unknown_precision, unknown_variance
from mdcourse.bank.model import as_fields, joined

FACTS = (
    "If $X$ is normal with mean $m$ and variance $s$, and $Y = X + e$ with independent normal noise of mean 0 "
    "and variance $w$, then $X$ given $Y$ is normal. Its precision is $1/s + 1/w$, and its mean is the average "
    "of $m$ and $Y$, weighted by $1/s$ and $1/w$."
)
SQUARE = "You square the expected value. The expected square has the variance in it too."
ERRORS = "Each error is normal with mean 0, and independent of everything else."


def _true_values(precision: str, votes: str, why: str) -> Step:
    return Step(
        f"spread = 1 / (1 / sd**2 + {precision})  # the variance of a true value, given what was read\n"
        f"centre = spread * (mean / sd**2 + {votes})  # its mean",
        why,
        "Find the law of one true value, given what was read for it. Precisions add.",
        [
            (
                "You take the readings at their word. The law of the true values pulls each towards its mean.",
                "1 / sd**2 + ",
                "",
            )
        ],
    )


def _totals(law: Law, given: Step, more: tuple[str, str] = ("", "")) -> tuple[Step, Step]:
    """Expected and drawn. `more` has each one's further total."""
    expected = "centre.sum()" if law.is_shifted else "np.sum((centre - mean) ** 2 + spread)"
    drawn = "true.sum()" if law.is_shifted else "np.sum((true - mean) ** 2)"
    has_squares = bool(more[0]) or not law.is_shifted
    why = "An expected squared distance is the squared distance of the mean, plus the variance."
    return (
        joined(
            law.opening,
            given,
            Step(
                f"return len(centre), {expected}{more[0]}",
                why if has_squares else "The expected sum is the sum of those means.",
                "",
                [(SQUARE, " + spread", "")] * has_squares,
            ),
        ),
        joined(
            law.opening,
            given,
            Step(
                f"true = rng.normal(centre, np.sqrt(spread))\nreturn len(true), {drawn}{more[1]}",
                "Draw each true value from that law, and work out the totals from those.",
                "",
                [
                    (
                        "You use each true value's mean. Draw it.",
                        "rng.normal(centre, np.sqrt(spread))",
                        "centre",
                    )
                ],
            ),
        ),
    )


JARS = Story(
    title="Two balances, neither exact",
    setting="A factory checks how many grams each jar holds beyond the filling machine's target. Some jars "
    "went on a fine balance, whose error has standard deviation 2, and the others on a rough one, whose error "
    "has standard deviation 4. No jar was weighed twice.",
    data={"fine": "the readings of the fine balance", "rough": "those of the rough one"},
    unit="jar",
    size="len(fine) + len(rough)",
    target="the share of the jars that truly have more than 5 grams too much",
    shortcut="takes the share of all the readings that are above 5",
    guess=lambda fine, rough: np.mean(np.r_[fine, rough] > 5),
    errs="high",
    flaw="The readings vary more than the jars do, since they have the balances' errors in them, so more reach "
    "the tail.",
    assumption="Both balances are taken to have no bias, and exactly the errors stated. One that reads heavy "
    "would be put down to the jars, and inflate the estimate.",
)


def _apart(name: str, law: Law, rival: Law | None = None) -> Model:
    def simulate(rng: np.random.RandomState, n: int, value: float) -> tuple[Any, ...]:
        return tuple(law.sample(rng, n // 2, value) + rng.normal(0, sd, n // 2) for sd in (2, 4))

    pooled = "readings = np.concatenate([fine, rough])\nnoise = np.repeat([4, 16], [len(fine), len(rough)])"
    given = _true_values(
        "1 / noise",
        "readings / noise",
        "Given a reading $y$ whose error has variance $w$, the true value is normal, with variance $c = "
        r"1/(1/\sigma^2 + 1/w)$ and mean $c\,(m/\sigma^2 + y/w)$.",
    )
    loglik = Step(
        f"{pooled}\nreturn stats.norm.logpdf(readings, mean, np.sqrt(sd**2 + noise)).sum()",
        "A reading is the sum of two independent normal variables. So it is normal, with mean $m$ and "
        r"variance $\sigma^2 + w$, where $w$ is the variance of its balance's error.",
        "A reading is a true value plus an error. What is the law of that sum?",
        [
            (
                "You add standard deviations. It is variances that add.",
                "np.sqrt(sd**2 + noise)",
                "sd + np.sqrt(noise)",
            )
        ],
    )
    return Model(
        name=name,
        story=JARS,
        law=f"The true amounts are independent, and {law.words}. {ERRORS}",
        parameters=[law.parameter],
        simulate=simulate,
        hidden="the readings together with the true amounts $x_i$",
        totals=law.totals,
        complete=f"Given the true amounts, the readings' law has no parameter in it. {law.complete}",
        **as_fields(joined(law.opening, loglik), *_totals(law, joined(pooled, given))),
        quantity=law.share_above(5),
        facts=FACTS,
        level=1 if law.is_shifted else 3,
        rival=rival and _apart(name, rival),
    )


def _paired(first: str, second: str) -> tuple[Step, Step]:
    """With the variances of the two errors: ℓ, and the law of a true value."""
    loglik = Step(
        f"""spread = 1 / (1 / sd**2 + 1 / {first})  # the variance of a true value, given the first reading alone
        centre = spread * (mean / sd**2 + first / {first})  # its mean, given that reading
        alone = stats.norm.logpdf(first, mean, np.sqrt(sd**2 + {first})).sum()  # the first readings' part
        return alone + stats.norm.logpdf(second, centre, np.sqrt(spread + {second})).sum()""",
        "The two readings share a true value, so they are not independent. Write $p(y_1, y_2) = "
        rf"p(y_1)\,p(y_2 \mid y_1)$. The first is normal with mean $m$ and variance $\sigma^2 + {first}$. "
        rf"Given it, the true value has variance $c_1 = 1/(1/\sigma^2 + 1/{first})$ and mean $m_1 = c_1 "
        rf"(m/\sigma^2 + y_1/{first})$, so the second is normal with mean $m_1$ and variance $c_1 + {second}$.",
        "A pair of readings is bivariate normal. Their covariance is the variance of the true value that they share.",
        [
            (
                "You treat the two readings as independent. They share a true value.",
                "centre, np.sqrt(spread +",
                "mean, np.sqrt(sd**2 +",
            )
        ],
    )
    given = _true_values(
        f"1 / {first} + 1 / {second}",
        f"first / {first} + second / {second}",
        "Apply the result that was given, once for each reading. The true value is normal, with variance $c "
        rf"= 1/(1/\sigma^2 + 1/{first} + 1/{second})$ and mean $c\,(m/\sigma^2 + y_1/{first} + y_2/{second})$.",
    )
    return loglik, given


def _twice(law: Law, rng: np.random.RandomState, n: int, value: float, *variances: float) -> tuple[Any, ...]:
    true = law.sample(rng, n, value)
    return tuple(true + rng.normal(0, variance**0.5, n) for variance in variances)


TALENT, (TWO_MARKS, A_MARK) = unknown_precision(12, (0.2, 0.35), 3, (3, 10)), _paired("4", "9")
ESSAYS = Model(
    name="paired",
    story=Story(
        title="Two markers",
        setting="Each essay in an exam is marked twice. The first marker's error has variance 4, and the "
        "second's has variance 9.",
        data={"first": "each essay's first mark", "second": "the same essay's second mark"},
        unit="essay",
        size="len(first)",
        target="the share of the essays whose true mark is above 15",
        shortcut="averages each essay's two marks, and takes the share above 15",
        guess=lambda first, second: np.mean(first + second > 30),
        errs="high",
        flaw="The averages still have the markers' errors in them, so they vary more than the true marks, and "
        "more reach the tail.",
        assumption="The two errors are taken to be independent. If both markers favour neat writing, that "
        "passes for merit.",
    ),
    law=f"The true marks are independent, and {TALENT.words}. {ERRORS}",
    parameters=[TALENT.parameter],
    simulate=lambda rng, n, tau: _twice(TALENT, rng, n, tau, 4, 9),
    hidden="the marks together with the true marks $x_i$",
    totals=TALENT.totals,
    complete=f"Given the true marks, the markers' law has no parameter in it. {TALENT.complete}",
    **as_fields(joined(TALENT.opening, TWO_MARKS), *_totals(TALENT, A_MARK)),
    quantity=TALENT.share_above(15),
    facts=FACTS,
    level=3,
)

OZONE, (TWO_READINGS, A_LEVEL) = unknown_mean(3, (18, 22), 12, (20, 25)), _paired("4", "w")
SENSORS = Model(
    name="unknown-noise",
    story=Story(
        title="How good is the cheap sensor?",
        setting="A cheap sensor for ozone stands beside an official one, and both are read on many days. The "
        "official sensor is not perfect either: its error has variance 4.",
        data={"first": "each day's official reading", "second": "the cheap sensor's reading on the same day"},
        unit="day",
        size="len(first)",
        target="the standard deviation of the cheap sensor's error",
        shortcut="takes the standard deviation of the differences between the two",
        guess=lambda first, second: np.std(first - second),
        errs="high",
        flaw="A difference has both errors in it, so the cheap sensor is blamed for the official one's too.",
        assumption="The cheap sensor is taken to have no bias, and an error of the same size at every level, "
        "though it may well drift in the heat.",
    ),
    law=f"The true levels are independent, and {OZONE.words}. The cheap sensor's error has *variance* $w$. {ERRORS}",
    parameters=[OZONE.parameter, Scale("w", "n / 2", "R / 2", (5, 9), 40, (3, 12))],
    simulate=lambda rng, n, mu, w: _twice(OZONE, rng, n, mu, 4, w),
    hidden="the readings together with the true levels $x_i$",
    totals=OZONE.totals | {"R": "the sum of the squares of the cheap sensor's errors"},
    complete=rf"{OZONE.complete} Each error $e_i$ of the cheap sensor brings $-\frac12\ln w - e_i^2/(2w)$.",
    **as_fields(
        joined(OZONE.opening, TWO_READINGS),
        *_totals(
            OZONE, A_LEVEL, (", np.sum((second - centre) ** 2 + spread)", ", np.sum((second - true) ** 2)")
        ),
    ),
    quantity=Step("return np.sqrt(w)", r"It is $\sqrt w$.", "Is $w$ a variance, or a standard deviation?"),
    facts=FACTS,
    level=3,
)

UNEVEN = unknown_variance(0, (8, 14), 1, (3, 20))
MODELS = [
    _apart("apart", unknown_mean(2, (1, 2.5), -3, (0, 4)), rival=UNEVEN),
    _apart("apart-variance", UNEVEN),
    ESSAYS,
    SENSORS,
]

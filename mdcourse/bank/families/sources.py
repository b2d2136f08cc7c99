"""Poisson counts that are a sum of two sources, or only a part of one."""

from typing import Any

import numpy as np

from mdcourse.bank import Model, Rate, Step, Story
from mdcourse.bank.model import as_fields, itself

FACTS = (
    "A sum of independent Poisson counts is Poisson. If each event of a Poisson count is kept or not by a coin "
    "of its own, the numbers kept and not kept are independent, and Poisson."
)
SPLIT = (
    "Given the sum of two independent Poisson counts, each of its events belongs to the first with a "
    "probability in proportion to the first's mean. So the source's part of a count $y$ is binomial: $y$ "
    r"trials, with probability $\lambda/(\lambda + b)$."
)
SPLIT_HINT = (
    "Write the joint probability of the two parts, and divide by that of their sum. Which law is left?"
)
POISSON = r"A Poisson count $k$ with mean $\lambda$ contributes $k\ln\lambda - \lambda$, and a constant."
SUM = r"A sum of independent Poisson counts is Poisson, and the means add."
WHOLE = "You give the whole count to the source. Some of it is background."


def _with_background(rng: np.random.RandomState, n: int, lam: float) -> tuple[Any, ...]:
    background = rng.randint(1, 7, n).astype(float)
    return rng.poisson(lam + background), background


STAR = Model(
    name="known-background",
    level=1,
    story=Story(
        title="A faint star in a bright sky",
        setting="A telescope counts photons from a faint star, in many equal exposures. The sky adds photons "
        "of its own, which look just the same. The sky's brightness changes, but is known for each exposure "
        "from the rest of the image.",
        data={
            "counts": "the number of photons in each exposure",
            "background": "the sky's mean count in the same exposure",
        },
        unit="exposure",
        size="len(counts)",
        target="the star's mean count in an exposure",
        shortcut="subtracts the sky's mean from each count, writes 0 where that is negative, and averages",
        guess=lambda counts, background: np.mean((counts - background).clip(0)),
        errs="high",
        flaw="Chance pushes the differences both up and down, and replacing the negative ones by 0 can only "
        "raise the average.",
        assumption="The star is taken to shine steadily, and the sky's means to be known exactly. If they are "
        "all a little low, the star gets the difference.",
    ),
    law=r"The star's count is Poisson with mean $\lambda$, and the sky's is Poisson with its known mean $b$. "
    "All are independent.",
    parameters=[Rate("lam", "S", "n", (1.0, 1.8), 9, (2, 1))],
    simulate=_with_background,
    hidden="the star's own count and the sky's, in each exposure",
    totals={"n": "the number of exposures", "S": "the number of photons that came from the star, in all"},
    complete=f"The sky's counts bring no parameter. {POISSON}",
    loglik=Step(
        "return stats.poisson.logpmf(counts, lam + background).sum()",
        rf"{SUM} So a count $y$ contributes $y\ln(\lambda + b) - (\lambda + b) - \ln y!$.",
        "What is the law of the sum of the two parts?",
        [(WHOLE, " + background", "")],
    ),
    expect=Step(
        "shares = lam / (lam + background)  # the chance that a photon is the star's\nreturn len(counts), "
        "counts @ shares",
        SPLIT,
        SPLIT_HINT,
        [
            (
                "You subtract the sky's mean. Given the total, the sky's own count is not at its mean.",
                "counts @ shares",
                "np.sum(counts - background)",
            )
        ],
    ),
    draw=Step(
        "shares = lam / (lam + background)  # the chance that a photon is the star's\n"
        "return len(counts), rng.binomial(counts, shares).sum()",
        SPLIT,
        SPLIT_HINT,
        [
            (
                "You draw the star's counts from their own law, and ignore what was counted.",
                "binomial(counts, shares)",
                "poisson(lam, len(counts))",
            )
        ],
    ),
    quantity=itself("lam"),
    facts=FACTS,
)


def _thinned(rng: np.random.RandomState, n: int, lam: float) -> tuple[Any, ...]:
    chances = rng.randint(2, 8, n) / 10
    return rng.poisson(lam * chances), chances


MISSED = (
    "The nests that were found and those that were missed are *independent* Poisson counts. So what was found "
    "says nothing more about the rest: in a plot with chance $d$, the number missed is Poisson with mean "
    r"$\lambda(1 - d)$."
)
NESTS = Model(
    name="thinned",
    level=1,
    story=Story(
        title="The nests in the long grass",
        setting="Wardens search equal plots of a meadow for larks' nests. They miss some, and more where the "
        "grass is long. From trials with dummy nests, they know the chance of finding any one nest in each "
        "plot.",
        data={
            "counts": "the number of nests found in each plot",
            "chances": "the chance that any given nest in that plot is found",
        },
        unit="plot",
        size="len(counts)",
        target="the share of plots that have no nest",
        shortcut="takes the share in which none was found",
        guess=lambda counts, chances: np.mean(counts == 0),
        errs="high",
        flaw="A plot in which every nest was missed looks empty too.",
        assumption="Larks are taken to nest as densely in long grass, where they are hard to find, as in "
        "short, though they may well prefer it.",
    ),
    law=r"The number of nests in a plot is Poisson with mean $\lambda$. Plots are independent, and so are the finds.",
    parameters=[Rate("lam", "S", "n", (1.4, 2.4), 9, (3, 1))],
    simulate=_thinned,
    hidden="the number of nests in each plot, found or not",
    totals={"n": "the number of plots", "S": "the number of nests in all of them"},
    complete=f"Given the nests, the finds bring no parameter. {POISSON}",
    loglik=Step(
        "return stats.poisson.logpmf(counts, lam * chances).sum()",
        r"Keeping each event with probability $d$ leaves a Poisson count with mean $\lambda d$.",
        "What is the law of the number found?",
        [("You take every nest to have been found.", " * chances", "")],
    ),
    expect=Step(
        "missed = lam * np.sum(1 - chances)  # the expected number of nests that were missed\nreturn "
        "len(counts), counts.sum() + missed",
        MISSED,
        "Does the number found tell you anything about the number missed?",
        [
            (
                "You scale each count up. But a plot with no find may still have nests.",
                "counts.sum() + missed",
                "np.sum(counts / chances)",
            )
        ],
    ),
    draw=Step(
        "missed = rng.poisson(lam * (1 - chances))\nreturn len(counts), counts.sum() + missed.sum()",
        MISSED,
        "Does the number found tell you anything about the number missed?",
        [
            (
                "You draw a whole plot's nests on top of those found. Draw only the missed ones.",
                "lam * (1 - chances)",
                "lam, len(counts)",
            )
        ],
    ),
    quantity=Step(
        "return np.exp(-lam)", r"It is $P(X = 0) = e^{-\lambda}$.", "Put $k = 0$ in the Poisson law."
    ),
    facts=FACTS,
)

GEIGER = Model(
    name="unknown-background",
    story=Story(
        title="Is it the sample, or the room?",
        setting="A Geiger counter clicks even in an empty room. A technician counts the clicks in some minutes "
        "with a sample of soil in place, and in some other minutes with nothing there.",
        data={
            "loaded": "the clicks in each minute with the sample",
            "empty": "the clicks in each minute without it",
        },
        unit="minute",
        size="len(loaded) + len(empty)",
        target="the sample's mean number of clicks in a minute",
        shortcut="averages the minutes with the sample",
        guess=lambda loaded, empty: loaded.mean(),
        errs="high",
        flaw="The room goes on clicking while the sample is there, and all of that is put down to the sample.",
        assumption="The room's rate is taken to be the same in all the minutes, and the sample not to shield "
        "the counter.",
    ),
    law=r"In a minute, the sample's clicks are Poisson with mean $\lambda$, and the room's are Poisson with "
    r"mean $\beta$. All are independent.",
    parameters=[Rate("lam", "S", "m", (2, 3.2), 12, (2, 1)), Rate("beta", "B", "n", (2, 3.2), 0.3, (3, 1))],
    simulate=lambda rng, n, lam, beta: (rng.poisson(lam + beta, n // 2), rng.poisson(beta, n // 2)),
    hidden="the sample's own clicks and the room's, in each minute",
    totals={
        "m": "the number of minutes with the sample",
        "n": "the number of all the minutes",
        "B": "the room's clicks, in all the minutes",
        "S": "the sample's clicks",
    },
    complete=f"{POISSON} The sample has $m$ such counts, and the room has $n$, with its own mean.",
    **as_fields(
        Step(
            "return stats.poisson.logpmf(loaded, lam + beta).sum() + stats.poisson.logpmf(empty, beta).sum()",
            rf"{SUM} So a minute with the sample has mean $\lambda + \beta$, and one without has mean $\beta$.",
            "What is the law of a minute with the sample?",
            [(WHOLE, "lam + beta", "lam")],
        ),
        *(
            Step(
                f"own = {own}\nroom = loaded.sum() - own + empty.sum()\nreturn len(loaded), len(loaded) + "
                "len(empty), room, own",
                rf"{SPLIT} Here $b = \beta$. The rest of it is the room's, as is every click of the empty minutes.",
                SPLIT_HINT,
                [
                    (
                        "Your room clicks only in the empty minutes. It clicks in the others too.",
                        "loaded.sum() - own + ",
                        "",
                    )
                ],
            )
            for own in (
                "loaded.sum() * lam / (lam + beta)  # the expected number of the sample's clicks",
                "rng.binomial(loaded.sum(), lam / (lam + beta))",
            )
        ),
    ),
    quantity=itself("lam"),
    facts=FACTS,
    level=3,
)

MODELS = [STAR, NESTS, GEIGER]

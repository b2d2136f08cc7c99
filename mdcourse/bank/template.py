"""A family of your own, for `mdcourse exam`. It works as it stands: replace its story and its formulas with yours.

This one comes with the course, so it is no secret until you do. The page on exams, in the manual, explains each field.
"""

from typing import Any

import numpy as np

from mdcourse.bank import Model, Share, Step, Story


def simulate(rng: np.random.RandomState, n: int, theta: float) -> tuple[Any, ...]:
    """The story's data, in their order."""
    sizes = rng.randint(2, 9, n)
    is_positive = rng.binomial(sizes, theta) > 0
    return sizes[is_positive], sizes[~is_positive]


STORY = Story(
    title="Mosquitoes, tested by the handful",
    setting="To save money, a laboratory grinds up each trap's mosquitoes together, and tests the pool for a "
    "virus. A pool is positive if at least one of its mosquitoes carries it.",
    data={"positive": "the size of each positive pool", "negative": "the size of each negative pool"},
    unit="pool",
    size="len(positive) + len(negative)",
    target="the chance that five bites include one from a carrier",
    shortcut="supposes that each positive pool holds one carrier",
    guess=lambda positive, negative: 1 - (1 - len(positive) / (positive.sum() + negative.sum())) ** 5,
    errs="low",
    flaw="One is the least that a positive pool can hold, and a large pool often has more.",
    assumption="The test is taken to find one carrier even in a large pool, where the virus is diluted.",
)

POOLS = Model(
    name="pools",
    story=STORY,
    law=r"Each mosquito is a carrier with probability $\theta$, independently of the others.",
    # The complete-data log-likelihood is S ln θ + (n − S) ln(1 − θ).
    parameters=[Share("theta", a="S", b="n - S", span=(0.15, 0.3), start=0.8, prior=(2, 6))],
    simulate=simulate,
    hidden="the state of every mosquito",
    totals={"n": "the number of mosquitoes", "S": "the number of carriers"},
    complete=r"A carrier contributes $\ln\theta$, and any other mosquito $\ln(1 - \theta)$.",
    loglik=Step(
        code="return np.log(1 - (1 - theta) ** positive).sum() + negative.sum() * np.log(1 - theta)",
        why=r"A pool of $m$ is negative with probability $(1 - \theta)^m$, and otherwise positive.",
    ),
    expect=Step(
        code="""
        carriers = positive * theta / (1 - (1 - theta) ** positive)  # the expected number in each positive pool
        return positive.sum() + negative.sum(), carriers.sum()
        """,
        why=r"A pool of $m$ holds $m\theta$ carriers on average, and all of that comes from the positive pools.",
        mistakes=[
            ("You forgot that these pools are known to be positive.", " / (1 - (1 - theta) ** positive)", "")
        ],
    ),
    draw=Step(
        code="""
        carriers = rng.binomial(positive, theta)
        while (is_empty := carriers == 0).any():
            carriers[is_empty] = rng.binomial(positive[is_empty], theta)
        return positive.sum() + negative.sum(), carriers.sum()
        """,
        why="Draw each positive pool's carriers from the binomial law, and again until there is at least one.",
    ),
    quantity=Step(
        code="return 1 - (1 - theta) ** 5", why=r"All five are harmless with probability $(1 - \theta)^5$."
    ),
)

MODELS = [POOLS]

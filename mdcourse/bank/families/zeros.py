"""Counts with more zeros than their law allows, since some units could never have had another."""

from typing import Any

import numpy as np

from mdcourse.bank import Model, Rate, Story
from mdcourse.bank.laws.counts import Law, geometric, out_of_four, poisson
from mdcourse.bank.laws.labels import LABELS, NOTHING, THE_SHARE, Labelled, share

ACTIVE = share((0.5, 0.7), 0.15, (3, 2))


def _inflated(
    name: str, story: Story, kinds: str, law: Law, known: float = 0, rival: Law | None = None
) -> Model:
    """`kinds` says who has z = 1, and with what probability: p, or else the `known` one."""

    def simulate(rng: np.random.RandomState, n: int, *values: float) -> tuple[np.ndarray]:
        return (law.sample(rng, n, values[-1]) * (rng.random_sample(n) < (known or values[0])),)

    totals = {"Z": r"$\sum_i z_i$", "S": "the sum of the counts"}
    return Model(
        name=name,
        story=story,
        law=f"{kinds} Among those, the counts {law.words}. The others ($z_i = 0$) have 0 for certain. All are "
        "independent.",
        parameters=[*[ACTIVE] * (not known), law.among("Z")],
        simulate=simulate,
        hidden="the counts together with the labels $z_i$",
        totals=totals if known else {"n": "the number of counts"} | totals,
        complete="The labels' own probability has no parameter in it. " * bool(known)
        + f"{LABELS} " * (not known)
        + f"Only the $Z$ with $z_i = 1$ have a random count, and all of $S$ is theirs. {law.complete}",
        **Labelled(
            "counts", law.chance("counts"), NOTHING, {"Z": "1", "S": "counts"}, f"{known or 'p'}"
        ).steps(),
        quantity=law.its_mean if known else THE_SHARE,
        level=1 if known else 3,
        rival=rival and _inflated(name, story, kinds, rival, known),
    )


ANGLERS = Story(
    title="No luck, or no rod?",
    setting="At the gate of a park, each group of visitors is asked how many fish it caught. Most say none. "
    "But nobody thought to ask whether they had been fishing.",
    data={"counts": "the number of fish that each group caught"},
    unit="group",
    size="len(counts)",
    target="the share of the groups that went fishing",
    shortcut="takes the share that caught something",
    guess=lambda counts: np.mean(counts > 0),
    errs="low",
    flaw="Some groups fished and caught nothing, and it counts them with those that never tried.",
    assumption="The law alone decides how many of the zeros come from groups that fished. If skill varies more "
    "than it allows, the estimate tends to be too low.",
)

PONDS = Story(
    title="Absent, or only unseen?",
    setting="Volunteers visit each of many ponds on four nights, and look for newts. Newts are easy to miss, "
    "so four blank nights do not prove that a pond is empty.",
    data={"counts": "for each pond, the number of nights on which newts were seen"},
    unit="pond",
    size="len(counts)",
    target="the share of the ponds that have newts",
    shortcut="takes the share in which newts were ever seen",
    guess=lambda counts: np.mean(counts > 0),
    errs="low",
    flaw="It counts as empty every pond whose newts were missed four times.",
    assumption="Newts are taken to be equally easy to see in every pond. If they are not, the estimate tends "
    "to be too low.",
)

TRAPS = Story(
    title="The traps that had no bait",
    setting="A maker of moth traps admits that only 70% of one batch were given their scent, and that a trap "
    "without it catches nothing. A grower has had a sample of them out for a night. The scent cannot be seen.",
    data={"counts": "the number of moths in each trap"},
    unit="trap",
    size="len(counts)",
    target="the mean catch of a trap that has its scent",
    shortcut="averages the traps that caught something",
    guess=lambda counts: counts[counts > 0].mean(),
    errs="high",
    flaw="It throws out the good traps that had an unlucky night, along with the duds.",
    assumption="The maker's figure of 70% is taken as exact, and as holding for this grower's traps, which may "
    "all have come from one box.",
)


def _with_mileage(rng: np.random.RandomState, n: int, p: float, lam: float) -> tuple[Any, ...]:
    years = rng.randint(1, 5, n)
    return rng.poisson(lam * years) * (rng.random_sample(n) < p), years


BUSES = Model(
    name="exposure",
    story=Story(
        title="The buses with the faulty sensor",
        setting="Some of a city's buses were built with a faulty sensor, which now and then sets off a false "
        "alarm. The others never have one. The buses have been in service for different lengths of time.",
        data={
            "counts": "the number of false alarms on each bus",
            "years": "how long the same bus has been in service",
        },
        unit="bus",
        given="The years of service are taken as given.",
        size="len(counts)",
        target="the share of the buses that have the faulty sensor",
        shortcut="takes the share that have had an alarm",
        guess=lambda counts, years: np.mean(counts > 0),
        errs="low",
        flaw="A faulty bus may not have had its first alarm yet, above all if it is new.",
        assumption="Old and new buses are taken to be equally likely to have the faulty sensor, though the "
        "factory may have changed its supplier.",
    ),
    law=r"A bus is faulty ($z_i = 1$) with probability $p$. Its count is then Poisson, with mean $\lambda y_i$ "
    "after $y_i$ years. The others ($z_i = 0$) have 0 for certain. All are independent.",
    parameters=[ACTIVE, Rate("lam", "S", "Y", (0.45, 0.75), 3, (2, 2))],
    simulate=_with_mileage,
    hidden="the counts together with the labels $z_i$",
    totals={
        "n": "the number of buses",
        "Z": r"$\sum_i z_i$",
        "Y": r"$\sum_i z_i y_i$",
        "S": "the sum of the counts",
    },
    complete=rf"{LABELS} A faulty bus with $k$ alarms contributes $k \ln\lambda - \lambda y_i$, and a constant.",
    **Labelled(
        "counts",
        "np.exp(counts * np.log(lam * years) - lam * years - special.gammaln(counts + 1))",
        NOTHING,
        {"Z": "1", "Y": "years", "S": "counts"},
    ).steps(),
    quantity=THE_SHARE,
    level=3,
)

FISHING = "A group goes fishing ($z_i = 1$) with probability $p$."
SCENTED = "A trap has its scent ($z_i = 1$) with probability 0.7."
MODELS = [
    _inflated(
        "geometric",
        ANGLERS,
        FISHING,
        geometric((0.22, 0.32), 0.05, (2, 4)),
        rival=poisson((2, 3.5), 6, (2, 1)),
    ),
    _inflated(
        "binomial",
        PONDS,
        "A pond has newts ($z_i = 1$) with probability $p$.",
        out_of_four((0.3, 0.42), 0.85, (2, 3)),
    ),
    _inflated(
        "known-share",
        TRAPS,
        SCENTED,
        poisson((1.0, 1.6), 6, (2, 1)),
        0.7,
        geometric((0.36, 0.5), 0.9, (2, 2)),
    ),
    BUSES,
]

"""An event that is never timed, but only found to have happened."""

from typing import Any

import numpy as np

from mdcourse.bank import Story
from mdcourse.bank.laws.records import PLAIN, WEAR, Record
from mdcourse.bank.laws.waiting import Design, by_rate, by_scale


def _one_visit(rng: np.random.RandomState, onsets: np.ndarray) -> tuple[Any, ...]:
    ages = rng.uniform(0.5, 8, len(onsets))
    return ages[onsets <= ages], ages[onsets > ages]


ANTIBODIES = Design(
    Story(
        title="At what age do children catch it?",
        setting="Nearly everyone catches a certain virus in childhood, without noticing, and keeps the "
        "antibodies for life. A survey took one drop of blood from each of a sample of children. So no "
        "infection has a date: we know only whether it came before the child's age on that day.",
        data={
            "positive": "the age, in years, of each child who had antibodies",
            "negative": "the age of each child who had none",
        },
        unit="child",
        given="The children's ages are taken as given.",
        size="len(positive) + len(negative)",
        target="the median age at infection (in years)",
        shortcut="takes the median age of the children who had antibodies",
        guess=lambda positive, negative: np.median(positive),
        errs="high",
        flaw="Each of those children was infected before the test, often years before, and older children are "
        "more likely to test positive.",
        assumption="Children born in different years are taken to have run the same risk, which one epidemic "
        "year would upset.",
    ),
    "ages at infection",
    [
        Record("before", "the positive children", upper="positive"),
        Record("after", "the negative children", lower="negative"),
    ],
    _one_visit,
)


def _rounds(rng: np.random.RandomState, onsets: np.ndarray) -> tuple[Any, ...]:
    gaps = rng.randint(4, 9, len(onsets)).astype(float)
    lower = onsets // gaps * gaps
    return lower, lower + gaps


WELDS = Design(
    Story(
        title="When did the weld crack?",
        setting="The welds of a pipeline are inspected every few years, each on a timetable of its own that "
        "was fixed in advance. A sample of them was chosen when new, and each was followed until it was found "
        "cracked. A crack makes no sound, so we know only that it opened between two inspections.",
        data={
            "lower": "each weld's age, in years, when it was last known to be sound (0 if that was when it was new)",
            "upper": "the same weld's age when it was found cracked",
        },
        unit="weld",
        given="The timetables are taken as given.",
        size="len(lower)",
        target="the median age at which a weld cracks (in years)",
        shortcut="dates each crack to the day it was found, and takes the median",
        guess=lambda lower, upper: np.median(upper),
        errs="high",
        flaw="Every crack opened before it was found, so every one of those dates is late.",
        assumption="An inspection is taken never to miss a crack. If small ones are overlooked, the welds "
        "crack earlier still.",
    ),
    "ages at cracking",
    [Record("inside", "the intervals", "lower", "upper")],
    _rounds,
)

BY_MEAN, WEARING = by_scale(PLAIN, (3.5, 5.5), 0.8, (4, 12)), by_scale(WEAR, (10, 18), 60, (3, 30))
MODELS = [
    ANTIBODIES.model("one-visit", by_rate(PLAIN, (0.22, 0.36), 1.5, (2, 4)), rival=WEARING),
    ANTIBODIES.model("one-visit-wear", WEARING),
    WELDS.model("intervals", BY_MEAN),
    WELDS.model("intervals-wear", by_rate(WEAR, (0.05, 0.09), 0.6, (2, 20)), rival=BY_MEAN),
]

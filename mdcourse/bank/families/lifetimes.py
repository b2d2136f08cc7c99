"""Lifetimes censored on the left, on the right, or on both sides."""

from typing import Any

import numpy as np

from mdcourse.bank import Story
from mdcourse.bank.laws.records import PLAIN, WEAR, Record
from mdcourse.bank.laws.waiting import Design, by_rate, by_scale

TIMED = Record("timed", "the exact times", "times", "times")

SEALS = Design(
    Story(
        title="The seals that failed before anyone looked",
        setting="A water company fitted a new kind of seal to the pumps in its boreholes. Its sensors were not "
        "connected until 3 years later, and by then some of the seals had failed, nobody knows when. All the "
        "others were watched until they failed too.",
        data={
            "times": "the age at failure, in years, of each seal that was watched",
            "n_early": "the number of seals that had failed by the age of 3",
        },
        unit="seal",
        size="len(times) + n_early",
        target="the median life of a seal (in years)",
        shortcut="takes the median of the recorded times",
        guess=lambda times, n_early: np.median(times),
        errs="high",
        flaw="It leaves out the seals that failed before the age of 3, and those are exactly the shortest lives.",
        assumption="No failure was timed before the age of 3, so the shape of the law there is assumed: seals "
        "that failed at once cannot be told from those that lasted nearly three years.",
    ),
    "lifetimes",
    [TIMED, Record("early", "the early failures", upper="3", count="n_early")],
    lambda rng, lives: (lives[lives > 3], np.sum(lives <= 3)),
)

TAGS = Design(
    Story(
        title="How long does a radio tag last?",
        setting="Ecologists put new radio tags on hares, all on one day. Their receivers began to listen only "
        "1 month later, when some of the tags had already fallen silent. They packed up at 4 months, when many "
        "were still sending.",
        data={
            "times": "how many months each tag lasted, if it was heard to stop",
            "n_early": "the number of tags that were already silent at 1 month",
            "n_late": "the number still sending at 4 months",
        },
        unit="tag",
        size="len(times) + n_early + n_late",
        target="the median life of a tag (in months)",
        shortcut="takes the median of the recorded times",
        guess=lambda times, n_early, n_late: np.median(times),
        errs="low",
        flaw="It leaves out the shortest lives and the longest, and there are many more of the longest.",
        assumption="A tag is taken to fall silent only when it fails, and not because its hare has left or been eaten.",
    ),
    "lifetimes",
    [
        TIMED,
        Record("early", "the early failures", upper="1", count="n_early"),
        Record("late", "the survivors", lower="4", count="n_late"),
    ],
    lambda rng, lives: (lives[(lives > 1) & (lives <= 4)], np.sum(lives <= 1), np.sum(lives > 4)),
)


def _until_the_audit(rng: np.random.RandomState, lives: np.ndarray) -> tuple[Any, ...]:
    ages = rng.uniform(0.5, 5, len(lives))
    return lives[lives <= ages].clip(0.01), ages[lives > ages]


BEARINGS = Design(
    Story(
        title="The bearings that are still turning",
        setting="A wind farm was built a few turbines at a time, each with one main bearing. Today some of the "
        "bearings have failed. The others are still turning, and are of all ages.",
        data={
            "times": "the age at failure, in years, of each bearing that failed",
            "ages": "the present age of each one that has not",
        },
        unit="bearing",
        given="The dates of building are taken as given.",
        size="len(times) + len(ages)",
        target="the median life of a bearing (in years)",
        shortcut="takes the median age at failure of those that failed",
        guess=lambda times, ages: np.median(times),
        errs="low",
        flaw="A long life is the one least likely to have ended yet, so the failures are the shorter lives.",
        assumption="The date on which a turbine was built is taken to say nothing about its bearing, though "
        "the later ones may be better made.",
    ),
    "lifetimes",
    [TIMED, Record("late", "the survivors", lower="ages")],
    _until_the_audit,
)

BY_MEAN, WEARING = by_scale(PLAIN, (3.5, 5.5), 1, (3, 8)), by_scale(WEAR, (14, 24), 1, (2, 20))
BY_RATE = by_rate(PLAIN, (0.14, 0.22), 0.9, (2, 5))
MODELS = [
    SEALS.model("early", BY_MEAN, rival=WEARING),
    SEALS.model("early-wear", by_rate(WEAR, (0.06, 0.12), 0.5, (2, 10))),
    TAGS.model("both-sides", BY_RATE),
    TAGS.model("both-sides-wear", WEARING, rival=BY_RATE),
    BEARINGS.model("running-wear", by_rate(WEAR, (0.06, 0.12), 0.6, (3, 20)), rival=BY_MEAN),
]

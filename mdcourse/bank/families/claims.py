"""Amounts that are capped, or known only by their band."""

import numpy as np

from mdcourse.bank import Story
from mdcourse.bank.laws.records import EXCESS, PARETO, Record
from mdcourse.bank.laws.waiting import Design, by_rate, by_scale

CAPPED = Design(
    Story(
        title="The losses beyond the policy's limit",
        setting="An insurer covers flood losses of 1 or more, in tens of thousands of euros. It counts a loss "
        "only up to 3. For a larger one it pays the most that the policy allows, and never asks how large the "
        "loss really was.",
        data={"losses": "each loss of up to 3", "n_capped": "the number of losses above 3"},
        unit="loss",
        size="len(losses) + n_capped",
        target="the amount that one loss in ten exceeds (in tens of thousands of euros)",
        shortcut="writes 3 for each capped loss, and takes the 90th percentile",
        guess=lambda losses, n_capped: np.quantile([*losses, *[3] * n_capped], 0.9),
        errs="low",
        flaw="More than a tenth of the losses are above the cap, and it can never give more than the cap.",
        assumption="The answer lies where no loss was measured, so it rests wholly on the tail's shape, which "
        "a few great floods could belie.",
    ),
    "losses",
    [
        Record("exact", "the exact losses", "losses", "losses"),
        Record("capped", "the capped losses", "3", count="n_capped"),
    ],
    lambda rng, losses: (losses[losses <= 3], np.sum(losses > 3)),
    one_in=10,
)

BANDED = Design(
    Story(
        title="Forest fires, in three classes",
        setting="A forestry service reports each fire that burns at least 1 hectare. It does not publish the "
        "areas, but only how many of the fires were small, medium and large.",
        data={
            "n_small": "the number of fires of up to 4 hectares",
            "n_medium": "the number of over 4 and up to 10",
            "n_large": "the number of over 10",
        },
        unit="fire",
        size="n_small + n_medium + n_large",
        target="the median area of a reported fire (in hectares)",
        shortcut="spreads the fires evenly across their class, and reads off the median",
        guess=lambda *counts: np.interp(sum(counts) / 2, np.cumsum([0, *counts]), [1, 4, 10, 100]),
        errs="high",
        flaw="The density falls across each class, so its fires crowd towards its lower end.",
        assumption="Three counts say little about the shape of the law inside a class, and the median depends "
        "on that: many fires may be put out at once.",
    ),
    "areas",
    [
        Record("small", "the small fires", upper="4", count="n_small"),
        Record("medium", "the medium fires", "4", "10", "n_medium"),
        Record("large", "the large fires", "10", count="n_large"),
    ],
    lambda rng, areas: tuple(np.bincount(np.digitize(areas, [4, 10]), minlength=3)),
)

LIGHT = by_scale(EXCESS, (1.6, 2.6), 0.3, (3, 4))
MODELS = [
    CAPPED.model("capped", by_rate(PARETO, (0.8, 1.2), 4, (4, 3)), rival=LIGHT),
    CAPPED.model("capped-light", LIGHT),
    BANDED.model("banded", by_rate(PARETO, (0.6, 0.9), 3, (3, 3)), rival=by_scale(EXCESS, (3, 5), 1, (3, 8))),
]

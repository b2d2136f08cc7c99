"""Counts of which some are known only to lie in a group."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mdcourse.bank import Model, Step, Story
from mdcourse.bank.laws.counts import TOTALS, Law, geometric, poisson
from mdcourse.bank.model import as_fields


class Design(NamedTuple):
    """`count` of the values are known only to be below `edge`, or else at or above it. The rest are in `counts`."""

    story: Story
    things: str
    count: str  # type: ignore[assignment]
    edge: int
    is_below: bool
    coarsen: Callable[[np.random.RandomState, np.ndarray], tuple[Any, ...]]

    def model(self, name: str, law: Law, rival: Law | None = None) -> Model:
        return Model(
            name=name,
            story=self.story,
            law=law.text(self.things),
            parameters=[law.parameter],
            simulate=lambda rng, n, value: self.coarsen(rng, law.sample(rng, n, value)),
            hidden=f"the exact {self.things}, all of them",
            totals=TOTALS,
            complete=law.complete,
            **as_fields(*self._steps(law)),
            quantity=law.its_mean,
            level=1,
            rival=rival and self.model(name, rival),
        )

    def _steps(self, law: Law) -> tuple[Step, Step, Step]:
        event = f"X < {self.edge}" if self.is_below else rf"X \ge {self.edge}"
        chance, moment = (
            ("below.sum()", "k @ below") if self.is_below else ("1 - below.sum()", f"{law.mean} - k @ below")
        )
        head = (
            f"k = np.arange({self.edge})\nbelow = {law.chance('k')}\nchance = {chance}  # the probability of "
            "the group"
        )
        values = f"{self.edge}" if self.is_below else f"{self.edge}, 300"
        edge = f"Your values are out by one. The group is X {'<' if self.is_below else '≥'} {self.edge}."
        off_by_one = edge, f"np.arange({self.edge}", f"np.arange({self.edge + 1}"
        tail = rf"Its sum is the law's mean, less the terms with $k < {self.edge}$. " * (not self.is_below)
        loglik = Step(
            f"{head}\nexact = np.log({law.chance('counts')}).sum()  # the part that comes from the exact counts\n"
            f"return exact + {self.count} * np.log(chance)",
            rf"An exact count $k$ contributes $\ln P(X = k)$. A grouped one contributes $\ln P({event})$: add "
            "the probabilities of the values that it could have, and then take the logarithm.",
            f"A grouped count contributes the probability of its whole group, $P({event})$.",
            [
                off_by_one,
                (
                    "You left out the grouped counts. They are data too.",
                    f" + {self.count} * np.log(chance)",
                    "",
                ),
            ],
        )
        expect = Step(
            f"{head}\nmean = ({moment}) / chance  # the expected value of a grouped count\n"
            f"return {self.story.size}, counts.sum() + {self.count} * mean",
            "Inside the group, each value keeps its share of the probability. So a grouped count has the "
            f"mean\n\n$$\\mathrm E[X \\mid {event}] = \\frac{{\\sum_{{{event.replace('X', 'k')}}} k\\,P(X = "
            f"k)}}{{P({event})}}.$$\n\n"
            f"{tail.replace('Its sum', 'The sum')}The exact counts enter $S$ as they are.",
            rf"Find $\mathrm E[X \mid {event}]$ from the first few probabilities"
            + " and the mean" * (not self.is_below)
            + ".",
            [
                off_by_one,
                (
                    "Your probabilities within the group do not add up to 1. Divide by the group's.",
                    " / chance",
                    "",
                ),
            ],
        )
        draw = Step(
            f"k = np.arange({values})\nchances = {law.chance('k')}\n"
            f"drawn = rng.choice(k, {self.count}, p=chances / chances.sum())\n"
            f"return {self.story.size}, counts.sum() + drawn.sum()",
            f"Given ${event}$, the value $k$ has probability $P(X = k) / P({event})$. Draw each grouped count "
            "from that." + " Values beyond 300 are too rare to matter." * (not self.is_below),
            "List the values that a grouped count could have, rescale their probabilities, and use `rng.choice`."
            + " The list has no end, so go far enough that the rest is negligible." * (not self.is_below),
            [
                off_by_one,
                (
                    "You use one draw for all the grouped counts. Each has its own.",
                    "drawn.sum()",
                    "drawn[0] * len(drawn)",
                ),
            ],
        )
        return loglik, expect, draw


VISITS = Design(
    Story(
        title="Three times or more",
        setting="A health survey asks how often each person saw a doctor last year. The form has four boxes: "
        "never, once, twice, and “three times or more”. Many people ticked the last.",
        data={
            "counts": "the answer of each person who ticked 0, 1 or 2",
            "n_more": "the number who ticked the last box",
        },
        unit="person",
        size="len(counts) + n_more",
        target="the mean number of visits",
        shortcut="codes the last box as 3, and takes the average",
        guess=lambda counts, n_more: (counts.sum() + 3 * n_more) / (len(counts) + n_more),
        errs="low",
        flaw="Three is the least that anyone in the last box can have had, and many had more.",
        assumption="No count above 2 was seen, so the tail is the law's own: a few very frequent visitors "
        "would not show.",
    ),
    "numbers of visits",
    "n_more",
    3,
    False,
    lambda rng, counts: (counts[counts < 3], np.sum(counts >= 3)),
)

PLATES = Design(
    Story(
        title="Too few to count",
        setting="A dairy tests its milk by growing colonies of bacteria on plates. By the laboratory's rule, a "
        "plate with fewer than 4 colonies is reported only as “too few to count”.",
        data={
            "counts": "the number of colonies on each plate that had 4 or more",
            "n_few": "the number of other plates",
        },
        unit="plate",
        size="len(counts) + n_few",
        target="the mean number of colonies on a plate",
        shortcut="averages the plates that were counted",
        guess=lambda counts, n_few: counts.mean(),
        errs="high",
        flaw="The plates that it leaves out are exactly those with the fewest colonies.",
        assumption="The low counts are taken to follow the same law as the rest. Plates from sterile batches "
        "would pass for ordinary low counts, and pull the estimate down.",
    ),
    "numbers of colonies",
    "n_few",
    4,
    True,
    lambda rng, counts: (counts[counts >= 4], np.sum(counts < 4)),
)


def _hurried(rng: np.random.RandomState, counts: np.ndarray) -> tuple[Any, ...]:
    is_vague = (rng.random_sample(len(counts)) < 0.7) & (counts > 0)
    return counts[~is_vague], is_vague.sum()


LEAVES = Design(
    Story(
        title="None, or some",
        setting="A grower samples leaves for mites. Counting them is slow, so it is done on only some leaves, "
        "chosen at random before they are turned over. For the others, the grower notes only “none” or “some”. "
        "A “none” is of course an exact 0.",
        data={
            "counts": "the number of mites on each leaf that was counted, and a 0 for each “none”",
            "n_some": "the number of leaves noted as “some”",
        },
        unit="leaf",
        given="The choice of leaves to count is taken as given.",
        size="len(counts) + n_some",
        target="the mean number of mites on a leaf",
        shortcut="averages `counts`, with the zeros that were noted as “none”",
        guess=lambda counts, n_some: counts.mean(),
        errs="low",
        flaw="Every clean leaf gives an exact number, and most infested leaves do not, so zeros are over-represented.",
        assumption="The choice of leaves to count is taken to be random. A grower who skipped the crowded "
        "leaves would break that.",
    ),
    "numbers of mites",
    "n_some",
    1,
    False,
    _hurried,
)

SPREAD, CLUMPED = geometric((0.24, 0.34), 0.8, (2, 3)), geometric((0.32, 0.45), 0.9, (3, 4))
MODELS = [
    VISITS.model("or-more", poisson((2.2, 3.2), 0.4, (2, 1)), rival=SPREAD),
    VISITS.model("or-more-geometric", SPREAD),
    PLATES.model("too-few", poisson((2.6, 3.6), 0.4, (3, 1)), rival=SPREAD),
    LEAVES.model("none-or-some", poisson((1.2, 1.9), 6, (3, 2))),
    LEAVES.model("none-or-some-geometric", CLUMPED, rival=poisson((1.2, 1.9), 6, (3, 2))),
]

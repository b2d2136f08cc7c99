"""Counts that are recorded only from some value up. Nobody knows how many were not."""

from typing import NamedTuple

import numpy as np

from mdcourse.bank import Model, Step, Story
from mdcourse.bank.laws.counts import Law, geometric, out_of_four, poisson
from mdcourse.bank.model import as_fields

FACTS = (
    "If each trial succeeds with probability $s$, the number of failures before the $m$th success is negative "
    "binomial, with mean $m(1 - s)/s$. `rng.negative_binomial(m, s)` draws it."
)
GIVEN = "The number of records is taken as given."


class Design(NamedTuple):
    story: Story
    things: str
    units: str
    least: int  # that is recorded

    def model(self, name: str, law: Law, rival: Law | None = None) -> Model:
        def simulate(rng: np.random.RandomState, n: int, value: float) -> tuple[np.ndarray]:
            counts = law.sample(rng, 30 * n, value)
            return (counts[counts >= self.least][:n],)

        return Model(
            name=name,
            story=self.story,
            law=law.text(self.things) + f" That is the law for all the {self.units}, recorded or not.",
            parameters=[law.parameter],
            simulate=simulate,
            hidden=f"the counts of all the {self.units}, unrecorded ones included. Picture them as drawn one "
            "by one, until as many have been recorded as we have. So even their number is hidden",
            totals={"n": f"how many {self.units} there are in all", "S": "the sum of all their counts"},
            complete=law.complete,
            **as_fields(*self._steps(law)),
            quantity=law.its_mean,
            facts=FACTS,
            rival=rival and self.model(name, rival),
        )

    def _steps(self, law: Law) -> tuple[Step, Step, Step]:
        has_ones = self.least == 2
        head = f"zero, one = {law.zero}, {law.one}\n" if has_ones else ""
        head += f"seen = 1 - {'zero - one' if has_ones else law.zero}  # the probability of being recorded"
        seen = rf"Write $s = P(X \ge {self.least})$ for the chance of being recorded, and $m$ for the number that were."
        no_ones = "Your unrecorded counts are all 0. Some of them are 1.", " + ones", ""
        unseen = "len(counts) * (1 - seen) / seen"
        loglik = Step(
            f"{head}\nreturn np.log({law.chance('counts')}).sum() - len(counts) * np.log(seen)",
            f"{seen} We know nothing of the others, not even how many there are. So a count $k$ contributes "
            r"its probability *given* that it was recorded: $\ln P(X = k) - \ln s$.",
            rf"A count is here only because it is at least {self.least}. What is its probability, given that?",
            [
                (
                    "Your probabilities are those of the whole law. Condition on being recorded.",
                    " - len(counts) * np.log(seen)",
                    "",
                )
            ],
        )
        expect = Step(
            f"{head}\nunseen = {unseen}  # the expected number of unrecorded {self.units}\n"
            + "ones = unseen * one / (zero + one)  # the expected number of those with a count of 1\n"
            * has_ones
            + f"return len(counts) + unseen, counts.sum(){' + ones' * has_ones}",
            f"{seen} The unrecorded are the failures before the $m$th success, so we expect $m(1 - s)/s$ of them. "
            + (
                "Each is a 1 with probability $P(X = 1)/(1 - s)$, and otherwise a 0."
                if has_ones
                else "They add nothing to $S$."
            ),
            "Call it a success when one is recorded. How many failures go with the successes that we have?",
            [
                (
                    "You take the recorded ones for the whole population. They are only a share of it.",
                    unseen,
                    unseen[:-7],
                ),
                *[no_ones] * has_ones,
            ],
        )
        draw = Step(
            f"{head}\nunseen = rng.negative_binomial(len(counts), seen)\n"
            + "ones = rng.binomial(unseen, one / (zero + one))\n" * has_ones
            + f"return len(counts) + unseen, counts.sum(){' + ones' * has_ones}",
            f"{seen} The number of unrecorded is negative binomial: the failures before the $m$th success. "
            + (
                "Given that number, those with a count of 1 are binomial."
                if has_ones
                else "They add nothing to $S$."
            ),
            "Call it a success when one is recorded. Draw the number of failures first.",
            [
                (
                    "Your unrecorded ones are a binomial share of the recorded. They come on top of those.",
                    "negative_binomial(len(counts), seen)",
                    "binomial(len(counts), 1 - seen)",
                ),
                *[no_ones] * has_ones,
            ],
        )
        return loglik, expect, draw


OTTERS = Design(
    Story(
        title="The otters that no camera saw",
        setting="Cameras along a river photograph otters all summer, and each animal is known by the spots on "
        "its throat. The catalogue says how often each otter was photographed. One that never was is not in "
        "the catalogue, and nobody knows how many of those there are.",
        data={"counts": "the number of photographs of each otter in the catalogue"},
        unit="otter in the catalogue",
        given=GIVEN,
        size="len(counts)",
        target="the mean number of photographs per otter in the whole river",
        shortcut="averages the catalogue's counts",
        guess=np.mean,
        errs="high",
        flaw="Every otter with a count of 0 is missing from that average.",
        assumption="All the otters are taken to follow one law. Any that shun cameras altogether leave no "
        "trace in the data.",
    ),
    "numbers of photographs",
    "otters",
    1,
)

WARDS = Design(
    Story(
        title="It takes two to make an outbreak",
        setting="A care home must report to the health authority if it has two or more cases of a stomach bug "
        "in one winter. The authority never hears of a home with one case or none, and has no list of the "
        "homes.",
        data={"counts": "the number of cases in each home that reported"},
        unit="home that reported",
        given=GIVEN,
        size="len(counts)",
        target="the mean number of cases per home, over all homes, reporting or not",
        shortcut="averages the reports",
        guess=np.mean,
        errs="high",
        flaw="A home is in that average only because it had at least two cases.",
        assumption="The numbers of homes with no case or one are read off the law, and would be wrong if most "
        "homes never met the bug at all.",
    ),
    "numbers of cases",
    "homes",
    2,
)

LITTERS = Design(
    Story(
        title="The litters that the vet never met",
        setting="When two dogs both carry a certain gene, each pup may be born deaf. Nobody knows that the "
        "parents are carriers until they have a deaf pup. So a clinic's records of such litters, all with four "
        "pups, hold only those with at least one deaf pup.",
        data={"counts": "the number of deaf pups in each recorded litter"},
        unit="recorded litter",
        given=GIVEN,
        size="len(counts)",
        target="the mean number of deaf pups in a litter of four from two carriers",
        shortcut="averages the clinic's counts",
        guess=np.mean,
        errs="high",
        flaw="The litters in which every pup was lucky are missing from that average.",
        assumption="A litter with one deaf pup is taken to be as likely to reach the clinic as one with three, "
        "though a breeder may well overlook it.",
    ),
    "numbers of deaf pups",
    "litters",
    1,
)

SHY, CLUSTERED = geometric((0.35, 0.5), 0.05, (2, 2)), geometric((0.26, 0.38), 0.04, (2, 4))
MODELS = [
    OTTERS.model("no-zeros", poisson((1.0, 1.6), 5, (2, 1)), rival=SHY),
    OTTERS.model("no-zeros-geometric", SHY),
    WARDS.model("two-or-more", poisson((1.9, 2.8), 7, (4, 2))),
    WARDS.model("two-or-more-geometric", CLUSTERED, rival=poisson((1.9, 2.8), 7, (4, 2))),
    LITTERS.model("no-zeros-binomial", out_of_four((0.2, 0.32), 0.8, (2, 5))),
]

"""A yes or a no that may not be the truth."""

from mdcourse.bank import Share, Step, Story
from mdcourse.bank.laws.cells import Cell, Sample, merged


def _answered(yes: str, no: str, kinds: tuple[str, str], if_true: float, if_false: float) -> Sample:
    """With the chance of a yes from each of the two kinds."""
    return {
        yes: (Cell(kinds[0], if_true, 1, 0), Cell(kinds[1], if_false, 0, 1)),
        no: (Cell(kinds[0], 1 - if_true, 1, 0), Cell(kinds[1], 1 - if_false, 0, 1)),
    }


CARDS = merged(
    "randomised",
    Story(
        title="A question that nobody would answer",
        setting="To ask athletes about doping, a survey has each one draw a card in secret from a pack of ten, "
        "and put it back. In the morning, two cards said “say yes”, one said “say no”, and the rest “tell the "
        "truth”. In the afternoon, other athletes used a pack in which four cards said “say yes”, one “say "
        "no”, and five “tell the truth”. So no answer gives anyone away.",
        data={
            "n_yes_am": "the number who said yes in the morning",
            "n_no_am": "the number who said no in the morning",
            "n_yes_pm": "the number who said yes in the afternoon",
            "n_no_pm": "the number who said no in the afternoon",
        },
        unit="athlete",
        size="n_yes_am + n_no_am + n_yes_pm + n_no_pm",
        target="the chance that a team of four random athletes has a doper in it",
        shortcut="takes the share of “yes” as the share of dopers, and works out the team's chance from that",
        guess=lambda *counts: 1 - ((counts[1] + counts[3]) / sum(counts)) ** 4,
        errs="high",
        flaw="Most athletes are clean, and the cards force many more false “yes” than false “no”.",
        assumption="Everyone is taken to obey the card. If some say no whatever it shows, doping is commoner "
        "than this.",
    ),
    r"Each athlete dopes with probability $\theta$, independently of the others and of the card.",
    Share("theta", "A", "B", (0.2, 0.32), 0.9, (2, 8)),
    [
        (0.5, _answered("n_yes_am", "n_no_am", ("dopers", "clean"), 0.9, 0.2)),
        (0.5, _answered("n_yes_pm", "n_no_pm", ("dopers", "clean"), 0.9, 0.4)),
    ],
    hidden="the answers together with the truth about each athlete",
    totals={"A": "the number of dopers", "B": "the number of clean athletes"},
    quantity=Step(
        "return 1 - (1 - theta) ** 4",
        r"All four are clean with probability $(1 - \theta)^4$.",
        "Find first the chance that all four are clean.",
        [("That is the expected number of dopers in the team.", "1 - (1 - theta) ** 4", "4 * theta")],
    ),
)

HERD = merged(
    "imperfect-test",
    Story(
        title="A quick test and a sure one",
        setting="A quick test for a disease of cattle is positive in 80% of infected cows, and in 25% of "
        "healthy ones. A vet used it on a large random sample of cows. A few other random cows had a "
        "laboratory test instead, which is never wrong.",
        data={
            "n_positive": "the number of positive quick tests",
            "n_negative": "the number of negative ones",
            "n_infected": "the number of cows that the laboratory found infected",
            "n_healthy": "the number that it found healthy",
        },
        unit="cow",
        size="n_positive + n_negative + n_infected + n_healthy",
        target="the chance that a cow with a positive quick test is infected",
        shortcut="takes the share of all positive results as the share of infected cows, and then applies Bayes' rule",
        guess=lambda a, b, c, d: 0.8 * (a + c) / (0.8 * (a + c) + 0.25 * (b + d)),
        errs="high",
        flaw="Most cows are healthy, so the false positives outnumber the false negatives, and the disease "
        "looks commoner than it is.",
        assumption="The quick test's two error rates are taken as exact, and as holding in these herds, where "
        "mild cases may be harder to detect.",
    ),
    r"Each cow is infected with probability $\theta$, independently of the others.",
    Share("theta", "A", "B", (0.15, 0.28), 0.9, (1.5, 6)),
    [
        (0.85, _answered("n_positive", "n_negative", ("infected", "healthy"), 0.8, 0.25)),
        (0.15, {"n_infected": (Cell("", 1, 1, 0),), "n_healthy": (Cell("", 1, 0, 1),)}),
    ],
    hidden="the results together with the true state of every cow",
    totals={"A": "the number of infected cows, in both samples", "B": "the number of healthy ones"},
    quantity=Step(
        "return 0.8 * theta / (0.8 * theta + 0.25 * (1 - theta))",
        r"By Bayes' rule it is $0.8\,\theta / \big(0.8\,\theta + 0.25\,(1 - \theta)\big)$.",
        "A positive result can come about in two ways.",
    ),
)

MODELS = [CARDS, HERD]

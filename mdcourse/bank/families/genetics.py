"""Genotypes that look alike."""

from mdcourse.bank import Share, Step, Story
from mdcourse.bank.laws.cells import Cell, merged

AFFECTED, CARRIER, CLEAR = (
    Cell("affected", 1, 2, 0),
    Cell("carriers", 2, 1, 1),
    Cell("free of recessive copies", 1, 0, 2),
)
GENES = {
    "A": "the number of copies of the gene that are of the recessive kind",
    "B": "the number that are not",
}
CARRIERS = Step(
    "return 2 * theta * (1 - theta)",
    r"The recessive copy may come from either parent, so it is $2\theta(1 - \theta)$.",
    "In how many ways can one have exactly one recessive copy?",
    [("The recessive copy may come from either parent.", "2 * ", "")],
)


def _carriers(copies: float, out_of: float) -> float:
    return 2 * copies / out_of * (1 - copies / out_of)


LINKAGE = merged(
    "linkage",
    Story(
        title="Two genes on one chromosome",
        setting="A breeder crosses maize plants, and sorts the seedlings by two traits, each of which is "
        "dominant or recessive. The two genes lie on one chromosome, so they tend to be inherited together. "
        "How often they are parted, the *recombination fraction* $r$, measures the distance between them.",
        data={
            "n_both": "the number of seedlings with both dominant traits",
            "n_one": "the number with exactly one",
            "n_neither": "the number with neither",
        },
        unit="seedling",
        size="n_both + n_one + n_neither",
        target="the recombination fraction $r$",
        shortcut="takes the share of the seedlings that have exactly one dominant trait",
        guess=lambda n_both, n_one, n_neither: n_one / (n_both + n_one + n_neither),
        errs="low",
        flaw="A dominant trait masks some recombinations: that share estimates $r - r^2/2$, and not $r$.",
        assumption="All kinds of seedling are taken to be equally likely to sprout, though recessive ones are "
        "often weaker, and go uncounted.",
    ),
    r"The seedlings are independent. With $\theta = (1 - r)^2$, the three classes have the probabilities "
    r"$\frac12 + \frac\theta4$, $\frac{1 - \theta}2$ and $\frac\theta4$.",
    Share("theta", "A", "B", (0.3, 0.45), 0.95, (2, 3)),
    [
        (
            1,
            {
                "n_both": (Cell("of the second kind", 0.25, 1, 0), Cell("of the first kind", 0.5, 0, 0)),
                "n_one": (Cell("", 0.5, 0, 1),),
                "n_neither": (Cell("", 0.25, 1, 0),),
            },
        )
    ],
    hidden="the counts with the first class split in two: a first kind of seedling with probability "
    r"$\frac12$, and a second with probability $\frac\theta4$",
    totals={
        "A": r"the number of seedlings in the two cells of probability $\frac\theta4$",
        "B": "the number with exactly one dominant trait",
    },
    quantity=Step(
        "return 1 - np.sqrt(theta)",
        r"Solve $\theta = (1 - r)^2$ for $r$.",
        r"Undo the definition of $\theta$.",
        [("You left out the square.", "np.sqrt(theta)", "theta")],
    ),
)

SHEEP = merged(
    "dominance",
    Story(
        title="White sheep with black lambs",
        setting="A sheep is black if both its copies of a gene are of the recessive kind. With one such copy "
        "it is a *carrier*, and as white as a sheep with none. A breed society has had the DNA of a few random "
        "sheep read. A larger sample of other sheep was only looked at.",
        data={
            "n_white": "the number of white sheep among those that were only looked at",
            "n_black": "the number of black ones among them",
            "n_none": "the number with no recessive copy, among those whose DNA was read",
            "n_one": "the number with one, among those",
            "n_two": "the number with two, among those",
        },
        unit="sheep",
        size="n_white + n_black + n_none + n_one + n_two",
        target="the share of the breed that are carriers",
        shortcut="counts the recessive copies that are known of, in both samples, as if those were all, and "
        "works out the carriers from that",
        guess=lambda n_white, n_black, n_none, n_one, n_two: _carriers(
            2 * n_black + n_one + 2 * n_two, 2 * (n_white + n_black + n_none + n_one + n_two)
        ),
        errs="low",
        flaw="It gives no recessive copy to any white sheep that was only looked at, though many are carriers.",
        assumption="Mating is taken to be at random. Inbreeding would give more black sheep for the same "
        "number of copies.",
    ),
    r"Every copy of the gene is recessive with probability $\theta$, independently of all the others.",
    Share("theta", "A", "B", (0.2, 0.34), 0.9, (2, 6)),
    [
        (0.85, {"n_white": (CARRIER, CLEAR), "n_black": (AFFECTED,)}),
        (0.15, {"n_none": (CLEAR,), "n_one": (CARRIER,), "n_two": (AFFECTED,)}),
    ],
    hidden="the two copies of every sheep, in both samples",
    totals=GENES,
    quantity=CARRIERS,
)

ENZYME = merged(
    "x-linked",
    Story(
        title="One copy in men, two in women",
        setting="The gene for an enzyme lies on the X chromosome, so a man has one copy and a woman two. A "
        "person lacks the enzyme if all their copies are of the recessive kind. A woman with just one such "
        "copy is a *carrier*, and her test is normal. A clinic tested a sample of men, and a sample of women.",
        data={
            "n_men_lacking": "the number of men who lack the enzyme",
            "n_men_normal": "the number of men who have it",
            "n_women_lacking": "the number of women who lack it",
            "n_women_normal": "the number of women who have it",
        },
        unit="person",
        size="n_men_lacking + n_men_normal + n_women_lacking + n_women_normal",
        target="the share of women who are carriers",
        shortcut="takes the share of all the people who lack the enzyme as the share of recessive copies, and "
        "works out the carriers from that",
        guess=lambda *counts: _carriers(counts[0] + counts[2], sum(counts)),
        errs="low",
        flaw="Among men, the share who lack the enzyme does estimate $\\theta$, but among women it estimates "
        "only $\\theta^2$.",
        assumption="The men and the women are taken to come from one population, with mating at random. "
        "Marriage between cousins would mean fewer carriers.",
    ),
    r"Every copy of the gene is recessive with probability $\theta$, independently of all the others.",
    Share("theta", "A", "B", (0.2, 0.32), 0.85, (2, 8)),
    [
        (0.25, {"n_men_lacking": (Cell("", 1, 1, 0),), "n_men_normal": (Cell("", 1, 0, 1),)}),
        (0.75, {"n_women_lacking": (AFFECTED,), "n_women_normal": (CARRIER, CLEAR)}),
    ],
    hidden="every copy of the gene, in the men and in the women",
    totals=GENES,
    quantity=CARRIERS,
)

MODELS = [LINKAGE, SHEEP, ENZYME]

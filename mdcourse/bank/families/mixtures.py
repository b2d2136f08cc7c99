"""A mixture of two parts, of which one is known."""

import numpy as np

from mdcourse.bank import Location, Model, Scale, Step, Story
from mdcourse.bank.laws.counts import poisson
from mdcourse.bank.laws.labels import LABELS, THE_SHARE, Labelled, share

HIDDEN = "the values together with the labels $z_i$"
BOTH = {"n": "the number of values", "Z": r"$\sum_i z_i$"}
SUM = {"S": r"$\sum_i z_i x_i$"}
KNOWN_PART = "The values with $z_i = 0$ bring no parameter."


def _mixed(
    rng: np.random.RandomState, share: float, ones: np.ndarray, zeros: np.ndarray
) -> tuple[np.ndarray]:
    return (np.where(rng.random_sample(len(ones)) < share, ones, zeros),)


GENES = Story(
    title="The genes that respond",
    setting="A laboratory gives a drug to cells, and works out a score for each of many genes. A gene that "
    "does not respond has a score that is pure noise, and exactly standard normal. The scores of those that do "
    "respond overlap with the noise.",
    data={"scores": "each gene's score"},
    unit="gene",
    size="len(scores)",
    target="the share of the genes that respond",
    shortcut="takes the share whose score is beyond ±2",
    guess=lambda scores: np.mean(np.abs(scores) > 2),
    errs="low",
    flaw="Many responding genes have scores inside ±2, and they outnumber the silent genes that stray outside.",
    assumption="Weak responses are told from noise only by the shape assumed for the responders' scores. Many "
    "very weak ones would pass for noise.",
)
RESPONDS = (
    "The genes are independent. Each responds ($z_i = 1$) with probability $p$, and its score $x_i$ is then"
)
RESPONDING, NOISE = share((0.3, 0.45), 0.9, (2, 4)), "np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi)"

WIDER = Model(
    name="wider",
    story=GENES,
    law=f"{RESPONDS} normal with mean 0 and *variance* $v$.",
    parameters=[RESPONDING, Scale("v", "Z / 2", "R / 2", (9, 15), 2, (3, 20))],
    simulate=lambda rng, n, p, v: _mixed(rng, p, rng.normal(0, v**0.5, n), rng.normal(0, 1, n)),
    hidden=HIDDEN,
    totals=BOTH | {"R": r"$\sum_i z_i x_i^2$"},
    complete=rf"{LABELS} {KNOWN_PART} Each of the others brings $-\frac12 \ln v - x_i^2 / (2v)$.",
    **Labelled(
        "scores",
        "np.exp(-(scores**2) / (2 * v)) / np.sqrt(2 * np.pi * v)",
        NOISE,
        {"Z": "1", "R": "scores**2"},
    ).steps(),
    quantity=THE_SHARE,
    level=3,
)

SHIFTED = Model(
    name="shifted",
    story=GENES,
    law=rf"{RESPONDS} normal with a positive mean $\mu$, and variance 1.",
    parameters=[RESPONDING, Location("mu", "S", "Z", (2.0, 2.8), 0.5, (2, 4))],
    simulate=lambda rng, n, p, mu: _mixed(rng, p, rng.normal(mu, 1, n), rng.normal(0, 1, n)),
    hidden=HIDDEN,
    totals=BOTH | SUM,
    complete=rf"{LABELS} {KNOWN_PART} Each of the others brings $-(x_i - \mu)^2/2$, in which $x_i^2$ is a constant.",
    **Labelled(
        "scores", "np.exp(-((scores - mu) ** 2) / 2) / np.sqrt(2 * np.pi)", NOISE, {"Z": "1", "S": "scores"}
    ).steps(),
    quantity=THE_SHARE,
    level=3,
    rival=WIDER,
)

CALLS = Model(
    name="known-share",
    level=1,
    story=Story(
        title="Wrong numbers",
        setting="A helpline's number is one digit away from a taxi firm's. From long experience, 60% of its "
        "calls are wrong numbers, whose lengths are exponential with a mean of 1 minute. The log gives the "
        "length of each call, and not what it was about.",
        data={"lengths": "the length of each call, in minutes"},
        unit="call",
        size="len(lengths)",
        target="the median length of a real call (in minutes)",
        shortcut="takes every call of over 3 minutes as real, and finds their median",
        guess=lambda lengths: np.median(lengths[lengths > 3]),
        errs="high",
        flaw="Many real calls are short too, and the cut throws away exactly those.",
        assumption="The share of wrong numbers, and their mean length, are taken as exact, and would change if "
        "the taxi firm advertised.",
    ),
    law="The calls are independent. Each is real ($z_i = 1$) with probability 0.4, and its length $x_i$ is "
    r"then exponential with *mean* $\theta$.",
    parameters=[Scale("theta", "Z", "S", (3.5, 6), 0.3, (3, 10))],
    simulate=lambda rng, n, theta: _mixed(rng, 0.4, rng.exponential(theta, n), rng.exponential(1, n)),
    hidden=HIDDEN,
    totals={"Z": BOTH["Z"]} | SUM,
    complete=r"Neither the labels nor the wrong numbers bring a parameter. Each real call brings $-\ln\theta - "
    r"x_i/\theta$.",
    **Labelled(
        "lengths", "np.exp(-lengths / theta) / theta", "np.exp(-lengths)", {"Z": "1", "S": "lengths"}, "0.4"
    ).steps(),
    quantity=Step(
        "return theta * np.log(2)",
        r"Solve $e^{-x/\theta} = 1/2$, which gives $x = \theta \ln 2$.",
        "Half of the real calls last longer than the median.",
        [("That is the mean. The median of a skewed law is another number.", " * np.log(2)", "")],
    ),
)

SALMON = Model(
    name="known-parts",
    level=1,
    story=Story(
        title="Wild, or escaped?",
        setting="Salmon have escaped from a farm, and mixed with the wild ones. A chemical index, measured "
        "from a fish's scales, helps to tell them apart. It is normal with standard deviation 1 in both kinds, "
        "and its mean is 0 in wild fish and 1.5 in farmed ones. Anglers have sent in a scale from each fish "
        "that they caught.",
        data={"index": "each fish's index"},
        unit="fish",
        size="len(index)",
        target="the share of the fish that are farmed",
        shortcut="calls a fish farmed if its index is nearer to 1.5 than to 0, and counts them",
        guess=lambda index: np.mean(index > 0.75),
        errs="high",
        flaw="It makes mistakes both ways at the same rate, but there are many more wild fish to be mistaken.",
        assumption="Farmed fish are taken to be no easier to catch than wild ones, though they may be "
        "hungrier, and bolder.",
    ),
    law="The fish are independent, and each is farmed ($z_i = 1$) with probability $p$.",
    parameters=[share((0.15, 0.28), 0.9, (1.5, 4))],
    simulate=lambda rng, n, p: _mixed(rng, p, rng.normal(1.5, 1, n), rng.normal(0, 1, n)),
    hidden=HIDDEN,
    totals=BOTH,
    complete=f"{LABELS} Given its label, a value's law has no parameter in it.",
    **Labelled(
        "index",
        "np.exp(-((index - 1.5) ** 2) / 2) / np.sqrt(2 * np.pi)",
        "np.exp(-(index**2) / 2) / np.sqrt(2 * np.pi)",
        {"Z": "1"},
    ).steps(),
    quantity=THE_SHARE,
)

GLOW = poisson((3.6, 4.8), 1.5, (4, 1))
CELLS = Model(
    name="counts",
    story=Story(
        title="Spots in a stained cell",
        setting="A stain shows each copy of a virus in a cell as a bright spot. It also leaves false spots: in "
        "a healthy cell their number is Poisson with mean 1. Nobody knows which of the cells on the slide are "
        "infected.",
        data={"counts": "the number of spots in each cell"},
        unit="cell",
        size="len(counts)",
        target="the mean number of spots in an infected cell",
        shortcut="takes the cells with 4 spots or more as infected, and averages those",
        guess=lambda counts: counts[counts >= 4].mean(),
        errs="high",
        flaw="Many infected cells have fewer than 4 spots, and the cut throws away exactly the low counts.",
        assumption="All the infected cells are taken to share one mean, though some were infected earlier than others.",
    ),
    law="The cells are independent. Each is infected ($z_i = 1$) with probability $p$, and its number of "
    r"spots $x_i$, false ones included, is then Poisson with mean $\lambda$.",
    parameters=[share((0.35, 0.55), 0.9, (2, 2)), GLOW.among("Z")],
    simulate=lambda rng, n, p, lam: _mixed(rng, p, rng.poisson(lam, n), rng.poisson(1, n)),
    hidden=HIDDEN,
    totals=BOTH | SUM,
    complete=f"{LABELS} {KNOWN_PART} {GLOW.complete}",
    **Labelled(
        "counts", GLOW.chance("counts"), "np.exp(-1 - special.gammaln(counts + 1))", {"Z": "1", "S": "counts"}
    ).steps(),
    quantity=GLOW.its_mean,
    level=3,
)

MODELS = [SALMON, CALLS, SHIFTED, WIDER, CELLS]

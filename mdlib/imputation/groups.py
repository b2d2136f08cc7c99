"""Honest doubt about a group, a level of some predictor, in which a column is seldom or never observed."""

from typing import NamedTuple

import numpy as np

from mdlib.arrays import Floats, Ints
from mdlib.errors import DataError
from mdlib.imputation.design import Variable

# It takes this many groups to tell how far groups differ. With fewer, an unseen one this large is refused.
FEWEST_GROUPS, LARGE_GROUP = 3, 5


class Groups(NamedTuple):
    terms: Ints  # the design's columns that indicate the groups
    sizes: Ints  # how many values are observed in each


def count_groups(target: Variable, by: Variable) -> tuple[Ints, Ints]:
    """For each level of `by`, the observed and the missing cells of `target`."""
    codes = 2 * by.seen.astype(int) + target.missing[~by.missing]
    counts = np.bincount(codes, minlength=2 * len(by.levels))
    return counts[::2], counts[1::2]


def find_groups(target: Variable, by: Variable, terms: Ints) -> Groups:
    seen, lost = count_groups(target, by)
    if 0 < np.count_nonzero(seen) < FEWEST_GROUPS and (unseen := lost * (seen == 0)).max() >= LARGE_GROUP:
        raise DataError(
            f"Column {target.name!r} is never observed where {by.name!r} is {by.levels[unseen.argmax()]!r} "
            f"({unseen.max()} rows), so the data do not say what it is there. Drop those rows or, to assume "
            f"that {by.name!r} makes no difference, leave it out of predictors={{{target.name!r}: [...]}}."
        )
    return Groups(terms, seen)


def describe_unseen(target: Variable, by: Variable) -> str:
    seen = count_groups(target, by)[0] if by.levels else np.zeros(0)
    unseen = [str(level) for level, size in zip(by.levels, seen) if not size and seen.any()]
    return f"never seen where {by.name} is {', '.join(unseen)}: taken to vary as groups do" if unseen else ""


def stand_ins(groups: list[Groups], n_terms: int, rng: np.random.Generator | None) -> Floats:
    """A matrix that, applied to the slopes, gives each unseen group an effect like those of the G seen ones.

    A new group's effect is their mean, plus their sd times √(1 + 1 / G) times Student's t on G − 1 degrees of
    freedom. That is a random weighted sum of their effects, so it works on any regression's scale.
    """
    mixing = np.eye(n_terms)
    for terms, sizes in groups:
        seen, unseen = terms[sizes > 0], terms[sizes == 0]
        if len(seen) and len(unseen):
            shares = np.full((len(unseen), g := len(seen)), 1 / g)
            if rng is not None:
                noise = rng.normal(size=shares.shape)
                scale = np.sqrt((1 + 1 / g) / rng.chisquare(max(g, FEWEST_GROUPS) - 1))
                shares += scale * (noise - noise.mean(axis=1, keepdims=True))
            mixing[unseen] = 0
            mixing[np.ix_(unseen, seen)] = shares
    return mixing


def overlooked_sd(groups: list[Groups], n_terms: int) -> Floats:
    """For each slope, the doubt that reweighting misses, in residual sds.

    The mean of m values has variance σ² / m. Random weights give it (m − 1) / (m + 1) of that: none if m is 1.
    """
    sd = np.zeros(n_terms)
    for terms, sizes in groups:
        m = sizes.clip(1)
        sd[terms] = np.sqrt(2 / (m * (m + 1))) * sizes.any()
    return sd

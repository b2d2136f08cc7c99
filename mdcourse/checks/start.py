"""Checks for 00_start, and the law that its random answer follows."""

from scipy import stats

from mdcourse.checking import Checks, Law, Random, entry


def independent_losses(n: int, rate: float) -> Random:
    return Random(
        Law("The number of True entries", stats.binom(n, rate), of="results.sum(axis=1)"),
        Law("The first entry", stats.bernoulli(rate), of=entry(0)),
        Law("The last entry", stats.bernoulli(rate), of=entry(-1)),
        shape=(n,),
    )


check = Checks(__file__)

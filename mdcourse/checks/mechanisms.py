"""Checks for 02_mechanisms, and the law that its random answer follows."""

from scipy import stats

from mdcourse.checking import Checks, Law, Random, entry


def lost_with(*chances: float) -> Random:
    laws = [Law(f"Entry {i}", stats.bernoulli(p), of=entry(i)) for i, p in enumerate(chances)]
    both = Law(
        "The product of the first two", stats.bernoulli(chances[0] * chances[1]), f"{entry(0)} * {entry(1)}"
    )
    return Random(*laws, both, shape=(len(chances),))


check = Checks(__file__)

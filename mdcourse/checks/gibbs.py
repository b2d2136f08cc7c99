"""Checks for 07_gibbs, and the law that its random answer follows."""

from scipy import stats

from mdcourse.checking import Checks, Law, Random


def moves(current: float, candidate: float, chance: float) -> Random:
    moved = f"(results - {current}) / {candidate - current}"
    return Random(Law("Whether you move (1) or stay (0)", stats.bernoulli(chance), moved))


check = Checks(__file__)

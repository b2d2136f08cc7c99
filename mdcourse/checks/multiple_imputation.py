"""Checks for 10_multiple_imputation, and the law that its random answer follows."""

from scipy import stats

from mdcourse.checking import Checks, Law, Random, entry


def posterior(n: int, mean: float, squares: float) -> Random:
    return Random(
        Law("The sum of squares, over your σ²,", stats.chi2(n - 1), f"{squares} / {entry(1)} ** 2"),
        Law("√n (μ − x̄) / σ", stats.norm(), f"{n**0.5} * ({entry(0)} - {mean}) / {entry(1)}"),
        shape=(2,),
    )


check = Checks(__file__)

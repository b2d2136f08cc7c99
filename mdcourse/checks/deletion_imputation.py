"""Checks for 03_deletion_imputation, and the law that its random answer follows."""

import numpy as np
from scipy import stats

from mdcourse.checking import Checks, Law, Random, entry


def noisy(y: list[float], line: list[float], sd: float) -> Random:
    """The observed values as they are, and independent normal draws about `line` in the two holes."""
    seen, (i, j) = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y)).tolist()
    changed = f"np.sum(~np.isclose(results[:, {seen.tolist()}], {np.take(y, seen).tolist()}), axis=1)"
    return Random(
        Law("The number of observed values that changed", stats.bernoulli(0), changed),
        Law(f"Entry {i}", stats.norm(line[0], sd), entry(i)),
        Law(f"Entry {j}", stats.norm(line[1], sd), entry(j)),
        Law(
            "The gap between the two", stats.norm(line[1] - line[0], sd * 2**0.5), f"{entry(j)} - {entry(i)}"
        ),
        shape=(len(y),),
    )


check = Checks(__file__)

"""Gaussian columns, with exact, interval and missing cells."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdlib.arrays import Floats, Ints
from mdlib.data.cells import bounds, refuse_column
from mdlib.errors import DegenerateError
from mdlib.models.families.features import Features
from mdlib.models.truncated import Truncated, require_maximum, rough_moments

# A cluster has collapsed when its variance is below this share of the column's.
COLLAPSED = 1e-10
# Or when all but this share of its variance lies unseen within intervals.
UNSEEN = 1e-3
# The prior, for a standardised column: σ² = SQUARES / χ²(DEGREES), and μ ~ N(0, σ² / ROWS).
PRIOR_SQUARES, PRIOR_DEGREES, PRIOR_ROWS = 0.01, 3, 0.01


class Sums(NamedTuple):
    """Each of shape (K, d), for the standardised columns."""

    count: Floats  # type: ignore[assignment]
    total: Floats
    squares: Floats
    unseen: Floats  # the part of `squares` that is variance within intervals


class Gaussian:
    """ln N(x; μ, σ²) is linear in (1, x, x²), and those are also the sufficient statistics.

    With the three stacked for every column, and zeroed where a cell is not exact, all the densities are one
    matrix product and all the statistics are another.
    """

    def __init__(self, columns: list[pd.Series], counts: Ints) -> None:
        ends = _ends(columns)
        for column, (lower, upper) in zip(columns, ends):
            used = (np.isfinite(lower) | np.isfinite(upper)) & (counts > 0)
            if not used.any():
                refuse_column(column, "has no observed value, so nothing can be estimated from it. Drop it")
            require_maximum(lower, upper, counts * used, f"Column {column.name!r}")
        self._centre, self._scale = np.array([rough_moments(low, up, counts) for low, up in ends]).T
        self.labels = dict.fromkeys(("mean", "sd"), [column.name for column in columns])
        self.rough = {"mean": self._centre, "sd": self._scale}
        self._bind(ends)

    def n_params(self, n_clusters: int) -> int:
        return 2 * n_clusters * len(self._centre)

    def _bind(self, ends: Floats) -> None:
        self._lower, self._upper = ends.swapaxes(0, 1)
        exact, bounded = self._lower == self._upper, np.isfinite(self._lower) | np.isfinite(self._upper)
        # Columns that are exact throughout share one feature for their 1.
        is_whole, d = exact.all(axis=1), len(exact)
        kept, own = np.unique(np.where(is_whole, is_whole.argmax(), np.arange(d)), return_inverse=True)
        self._ones = np.eye(len(kept))[own]
        self._features = Features(2 * d + len(kept), exact.shape[1])
        for rows, block in self._features.blocks():
            z = np.where(
                exact[:, rows], (self._lower[:, rows] - self._centre[:, None]) / self._scale[:, None], 0
            )
            block[:d], block[d : 2 * d], block[2 * d :] = z, z**2, exact[kept, rows]
        self._intervals = np.nonzero(bounded & ~exact)
        self.observed = bounded.any(axis=0)

    def for_rows(self, columns: list[pd.Series]) -> "Gaussian":
        other = copy(self)
        other._bind(_ends(columns))
        return other

    def _within_intervals(self, params: Any) -> Truncated:
        cells, columns = self._intervals, self._intervals[0]
        return Truncated(
            self._lower[cells], self._upper[cells], params.mean[:, columns], params.sd[:, columns]
        )

    def log_densities(self, params: Any) -> Floats:
        if (params.sd <= 0).any():
            raise ValueError("A mixture's standard deviations must be positive.")
        mean, precision = (params.mean - self._centre) / self._scale, (self._scale / params.sd) ** 2
        constant = -0.5 * (np.log(2 * np.pi * params.sd**2) + precision * mean**2)
        coefficients = np.concatenate([precision * mean, -precision / 2, constant @ self._ones], axis=1)
        densities = self._features.combined(coefficients)
        if len(rows := self._intervals[1]):
            densities += _sum_by(rows, self._within_intervals(params).log_prob(), densities.shape[1])
        return densities

    def statistics(self, params: Any, members: Floats, rng: np.random.Generator | None = None) -> Sums:
        sums, d = self._features.totals(members), len(self._ones)
        total, squares, ones = sums[:, :d], sums[:, d : 2 * d], sums[:, 2 * d :]
        count, (columns, rows) = ones @ self._ones.T, self._intervals
        if not len(rows):
            return Sums(count, total, squares, np.zeros_like(count))
        weights = members[:, rows]
        if rng is None:
            shifts, variances = self._within_intervals(params).moments()
            values = params.mean[:, columns] + shifts
        else:
            values, variances = self._draw_intervals(params, weights, rng)
        z = (values - self._centre[columns]) / self._scale[columns]
        spread = variances / self._scale[columns] ** 2
        # Once the values are drawn, none of their spread is unseen.
        terms = (1, z, z**2 + spread, spread if rng is None else 0)
        extra = Sums(*(_sum_by(columns, weights * term, count.shape[1]) for term in terms))
        return Sums(count + extra.count, total + extra.total, squares + extra.squares, extra.unseen)

    def _draw_intervals(
        self, params: Any, weights: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Draw a value for every individual; return the draws' mean and variance, by cluster and cell."""
        slot = np.repeat(np.arange(weights.size), weights.ravel().astype(int))
        cluster, cell = np.divmod(slot, weights.shape[1])
        column, row = (index[cell] for index in self._intervals)
        mean, sd = params.mean[cluster, column], params.sd[cluster, column]
        values = Truncated(self._lower[column, row], self._upper[column, row], mean, sd).draw(rng)
        sizes = np.maximum(weights.ravel(), 1)
        means = np.bincount(slot, values, weights.size) / sizes
        variances = np.bincount(slot, (values - means[slot]) ** 2, weights.size) / sizes
        return means.reshape(weights.shape), variances.reshape(weights.shape)

    def maximise(self, sums: Sums) -> dict[str, Floats]:
        count = np.maximum(sums.count, 1e-300)
        mean = sums.total / count
        variance = sums.squares / count - mean**2
        collapsed = (variance < COLLAPSED) | (sums.unseen / count > (1 - UNSEEN) * variance)
        if collapsed.any():
            name = self.labels["mean"][np.argwhere(collapsed)[0, 1]]
            raise DegenerateError(
                f"In column {name!r}, a cluster shrinks onto one value or interval (or has none), so the "
                "likelihood has no maximum. Use fewer clusters; if the column has few distinct values, make it "
                "categorical."
            )
        return {"mean": self._centre + self._scale * mean, "sd": self._scale * np.sqrt(variance)}

    def draw_params(self, sums: Sums, rng: np.random.Generator) -> dict[str, Floats]:
        count = sums.count + PRIOR_ROWS
        squares = PRIOR_SQUARES + sums.squares - sums.total**2 / count
        variance = squares / rng.chisquare(PRIOR_DEGREES + sums.count)
        mean = rng.normal(sums.total / count, np.sqrt(variance / count))
        return {"mean": self._centre + self._scale * mean, "sd": self._scale * np.sqrt(variance)}

    def means(self, params: Any, posteriors: Floats) -> list[Any]:
        columns = []
        for lower, upper, mean, sd in zip(self._lower, self._upper, params.mean.T, params.sd.T):
            shifts, _ = Truncated(lower, upper, mean[:, None], sd[:, None]).moments()
            columns.append(np.sum(posteriors * (mean[:, None] + shifts), axis=0))
        return columns

    def draws(self, params: Any, labels: Ints, rng: np.random.Generator) -> list[Any]:
        return list(Truncated(self._lower, self._upper, params.mean[labels].T, params.sd[labels].T).draw(rng))

    def to_vector(self, params: Any) -> Floats:
        return np.hstack([params.mean, np.log(params.sd)])

    def from_vector(self, vector: Floats) -> dict[str, Floats]:
        mean, log_sd = np.split(vector, 2, axis=1)
        return {"mean": mean, "sd": np.exp(log_sd)}


def _ends(columns: list[pd.Series]) -> Floats:
    """(d, 2, n): each column's lower and upper bounds."""
    ends = np.empty((len(columns), 2, len(columns[0])))
    for (lower, upper), column in zip(ends, columns):
        lower[:], upper[:] = bounds(column)
    return ends


def _sum_by(groups: Ints, values: Floats, n_groups: int) -> Floats:
    """For each cluster (row of `values`), the sum within each group."""
    return np.array([np.bincount(groups, row, n_groups) for row in values])

"""A joint table of probabilities for categorical columns."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mdlib.arrays import Floats, Ints, Mask
from mdlib.data.cells import as_frame, columns_of, require_observed, resampled, with_filled
from mdlib.data.levels import MOST_LEVELS, has_numeric_levels, levels_of, possible_levels
from mdlib.data.patterns import group_rows, require_pairs
from mdlib.errors import DataError
from mdlib.models.simplex import FOOTHOLD, TINY, from_logits, to_logits

MOST_COLUMNS = 30
MOST_CELLS = 1_000_000
MOST_COMPLETIONS = 20_000_000


class TableParams(NamedTuple):
    probs: Floats  # one axis for each column, one entry for each level


class CategoricalTable:
    """p(x_1, …, x_d) as a table: saturated (every cell free), or the product of its margins if `independent`.

    A cell of `x` is a level, a set of possible levels, or missing. `levels` is one sequence for all the
    columns, or a dict by column; by default a column has its declared categories, or else the levels seen.
    The complete-data statistic is the table of counts. For `gibbs`, the prior is a Dirichlet worth
    `prior_rows` rows, spread evenly over the cells (or, under independence, over each margin).
    """

    def __init__(
        self,
        x: Any,
        levels: Sequence[Any] | Mapping[Any, Sequence[Any]] | None = None,
        independent: bool = False,
        prior_rows: float = 1.0,
    ) -> None:
        if not 0 < prior_rows < np.inf:
            raise ValueError(f"prior_rows must be positive; got {prior_rows!r}.")
        self.prior_rows = prior_rows
        self.frame = as_frame(x)
        self.independent = independent
        columns = columns_of(self.frame)
        for column in columns:
            require_observed(column)
        self.levels = _choose_levels(columns, levels)
        self.shape = tuple(map(len, self.levels))
        if len(columns) > MOST_COLUMNS or max(self.shape) > MOST_LEVELS or math.prod(self.shape) > MOST_CELLS:
            raise DataError(
                f"The table is too large to enumerate: {len(columns)} columns, with {max(self.shape):,} "
                f"levels in {columns[int(np.argmax(self.shape))].name!r}. The limits are {MOST_CELLS:,} "
                f"cells, {MOST_COLUMNS} columns and {MOST_LEVELS:,} levels. Use fewer columns or levels."
            )
        mask = self.frame.isna().to_numpy()
        if not independent:
            require_pairs(mask, self.frame.columns)
        groups = group_rows(self._possible(self.frame)[~mask.all(axis=1)])
        self.counts = groups.sizes
        self.n_obs = int(self.counts.sum())
        self.n_params = sum(self.shape) - len(columns) if independent else math.prod(self.shape) - 1
        self.axes = {"probs": [pd.Index(own, name=c.name) for c, own in zip(columns, self.levels)]}
        self._completions = self._enumerate(groups.masks)

    def __repr__(self) -> str:
        kind = "independent" if self.independent else "saturated"
        return f"CategoricalTable, {kind}: {self.n_obs} rows, {' × '.join(map(str, self.shape))} cells"

    def start(self) -> TableParams:
        return self.m_step(np.ones(self.shape))

    def random_start(self, rng: np.random.Generator) -> TableParams:
        return self.m_step(rng.exponential(size=self.shape))

    def row_logliks(self, params: TableParams) -> Floats:
        """For each distinct row, the log of the total probability of the cells that it could be in."""
        with np.errstate(divide="ignore"):
            return np.log(self._completions @ params.probs.ravel())

    def loglik(self, params: TableParams) -> float:
        return float(self.counts @ np.where(self.counts > 0, self.row_logliks(params), 0))

    def e_step(self, params: TableParams) -> Floats:
        """Share each row among the cells that it could be in, in proportion to their probabilities."""
        return params.probs * self._slopes(params)

    def m_step(self, counts: Floats) -> TableParams:
        return self._join([part / part.sum() for part in self._split(counts)])

    def draw_missing(self, params: TableParams, rng: np.random.Generator) -> Floats:
        """The drawn counts. A cell that SEM has emptied gets a foothold, if filling it would raise ℓ."""
        probs = params.probs
        if not probs.all():
            is_wanted = (probs == 0) & (self._slopes(params) > self.n_obs)
            probs = np.where(is_wanted, FOOTHOLD / self.n_obs, probs)
        rows = np.repeat(np.arange(len(self.counts)), self.counts)
        cells = _draw_cells(self._completions, probs, rows, rng)
        return np.bincount(cells, minlength=params.probs.size).reshape(self.shape).astype(float)

    def draw_params(self, counts: Floats, rng: np.random.Generator) -> TableParams:
        drawn = self._join(
            [rng.dirichlet(part + self.prior_rows / len(part)) for part in self._split(counts)]
        )
        # A draw that underflowed to 0 must not pass for an emptied cell.
        return TableParams(np.maximum(drawn.probs, TINY))

    def fill(self, params: TableParams, rng: np.random.Generator | None = None) -> pd.DataFrame:
        """Without `rng`: the conditional mean for a column of numbers, and else the most probable level."""
        groups = group_rows(self._possible(self.frame))
        completions, rows = self._enumerate(groups.masks), groups.of_each_row()
        # The floor lets a row that this θ rules out, or nearly, still be filled.
        probs = np.maximum(params.probs, TINY)
        if rng is not None:
            picks = np.unravel_index(_draw_cells(completions, probs, rows, rng), self.shape)
            return with_filled(self.frame, [pd.Index(own)[pick] for own, pick in zip(self.levels, picks)])
        columns = []
        for column, own, level in zip(
            columns_of(self.frame), self.levels, np.indices(self.shape, sparse=True)
        ):
            cell_levels = np.broadcast_to(level, self.shape).ravel()
            by_level = csr_array((probs.ravel(), (np.arange(probs.size), cell_levels)))
            chances = (completions @ by_level).toarray()
            if has_numeric_levels(column, own):
                columns.append((chances @ own / chances.sum(axis=1))[rows])
            else:
                columns.append(pd.Index(own)[chances.argmax(axis=1)[rows]])
        return with_filled(self.frame, columns)

    def resample(self, rng: np.random.Generator) -> "CategoricalTable":
        other = copy(self)
        other.counts = resampled(self.counts, rng)
        return other

    def to_vector(self, params: TableParams) -> Floats:
        return np.concatenate([to_logits(part) for part in self._split(params.probs)])

    def from_vector(self, vector: Floats) -> TableParams:
        ends = np.cumsum([size - 1 for size in self.shape[:-1] if self.independent], dtype=int)
        return self._join([from_logits(part) for part in np.split(vector, ends)])

    def margins(self, table: Floats) -> list[Floats]:
        """For each column, `table` summed over all the others."""
        return [np.moveaxis(table, j, 0).reshape(size, -1).sum(axis=1) for j, size in enumerate(self.shape)]

    def _slopes(self, params: TableParams) -> Floats:
        """∂ℓ / ∂p for each cell. Their average under p is n, so ℓ gains from a cell whose slope is above n."""
        row_probs = np.maximum(self._completions @ params.probs.ravel(), TINY)
        return ((self.counts / row_probs) @ self._completions).reshape(self.shape)

    def _split(self, table: Floats) -> list[Floats]:
        """The parts that are free to vary: the margins under independence, or else the whole table."""
        return self.margins(table) if self.independent else [table.ravel()]

    def _join(self, parts: list[Floats]) -> TableParams:
        return TableParams(reduce(np.multiply.outer, parts).reshape(self.shape))

    def _possible(self, frame: pd.DataFrame) -> Mask:
        return np.hstack([possible_levels(*pair) for pair in zip(columns_of(frame), self.levels)])

    def _enumerate(self, possible: Mask) -> csr_array:
        """A sparse (rows, cells) matrix, with 1 where the row could be in the cell."""
        by_column = np.split(possible, np.cumsum(self.shape)[:-1], axis=1)
        total = np.prod([own.sum(axis=1) for own in by_column], axis=0).sum()
        if total > MOST_COMPLETIONS:
            raise DataError(
                f"The table is too large to enumerate: its rows can be completed in {total:,} ways, and "
                f"the limit is {MOST_COMPLETIONS:,}. Use fewer columns or levels."
            )
        rows, cells = np.arange(len(possible)), np.zeros(len(possible), dtype=np.intp)
        for own in by_column:
            kept, level = csr_array(own)[rows].nonzero()
            rows, cells = rows[kept], cells[kept] * own.shape[1] + level
        return csr_array((np.ones(len(rows)), (rows, cells)), shape=(len(possible), math.prod(self.shape)))


def _draw_cells(completions: csr_array, probs: Floats, rows: Ints, rng: np.random.Generator) -> Ints:
    """For each of `rows`, one of the cells that it could be in, in proportion to their probabilities."""
    starts = completions.indptr
    shares = np.maximum(probs.ravel()[completions.indices], TINY)
    shares /= np.repeat(np.add.reduceat(shares, starts[:-1]), np.diff(starts))
    # Each row's shares sum to 1, so row r owns the stretch from r to r + 1 of their running total.
    picks = np.searchsorted(np.cumsum(shares), rows + rng.random(len(rows)))
    return completions.indices[np.clip(picks, starts[rows], starts[rows + 1] - 1)]


def _choose_levels(columns: list[pd.Series], levels: Any) -> list[list[Any]]:
    names = [column.name for column in columns]
    if not isinstance(levels, Mapping):
        levels = {} if levels is None else dict.fromkeys(names, levels)
    if unknown := [name for name in levels if name not in names]:
        raise DataError(f"levels names {unknown}, but the columns are {names}.")
    return [list(dict.fromkeys(levels[c.name])) if c.name in levels else levels_of(c) for c in columns]

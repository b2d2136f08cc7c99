"""What all discrete columns share: each cell is a set of possible values."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mdlib.arrays import Floats, Ints


class Coded(NamedTuple):
    """One column. `cells` lists its distinct cells, each as positions among the column's `size` values."""

    codes: Ints  # (n,): each row's position in `cells`, or −1 if missing
    cells: list[Ints]
    size: int


class DiscreteCells:
    """Sums over the possible values of every cell, for the values of all the columns laid end to end.

    Each method takes `log_probs`, of shape (K, values): the log-probability of each value in each cluster.
    """

    def __init__(self, columns: list[Coded]) -> None:
        self.columns = columns
        self.starts = np.cumsum([0] + [column.size for column in columns])
        self._column_of = np.repeat(np.arange(len(columns)), np.diff(self.starts))
        cells = [cell + start for column, start in zip(columns, self.starts) for cell in column.cells]
        self._values = np.concatenate([np.empty(0, dtype=int), *cells])
        self._sizes = np.array([len(cell) for cell in cells], dtype=int)
        self._firsts = np.cumsum(self._sizes) - self._sizes
        codes = np.array([column.codes for column in columns])
        which, rows = np.nonzero(codes >= 0)
        offsets = np.cumsum([0] + [len(column.cells) for column in columns])
        entries = np.ones(len(rows)), (rows, codes[which, rows] + offsets[which])
        self._rows_by_cell = csr_array(entries, shape=(codes.shape[1], len(cells)))
        self._cells_by_row = self._rows_by_cell.T.tocsr()
        self.observed = (codes >= 0).any(axis=0)

    def _cell_log_probs(self, log_probs: Floats) -> Floats:
        return np.logaddexp.reduceat(log_probs[:, self._values], self._firsts, axis=1)

    def log_densities(self, log_probs: Floats) -> Floats:
        return (self._rows_by_cell @ self._cell_log_probs(log_probs).T).T

    def in_cells(self, members: Floats) -> Floats:
        """(K, cells): how many individuals gave each distinct cell."""
        return (self._cells_by_row @ members.T).T

    def counts(self, log_probs: Floats, members: Floats, rng: np.random.Generator | None = None) -> Floats:
        """(K, values): how many individuals have each value, in expectation or, given `rng`, in one draw."""
        in_cell = self.in_cells(members)
        shares = np.exp(
            log_probs[:, self._values] - self._cell_log_probs(log_probs).repeat(self._sizes, axis=1)
        )
        counts = shares * in_cell.repeat(self._sizes, axis=1)
        if rng is not None:
            for size in np.unique(self._sizes[self._sizes > 1]):
                cells = np.flatnonzero(self._sizes == size)
                own = self._firsts[cells, None] + np.arange(size)
                chances = shares[:, own] / shares[:, own].sum(axis=2, keepdims=True)
                counts[:, own] = rng.multinomial(in_cell[:, cells].astype(int), chances)
        slots = self._values + self.starts[-1] * np.arange(len(counts))[:, None]
        totals: Any = np.bincount(slots.ravel(), counts.ravel(), self.starts[-1] * len(counts))
        return totals.reshape(len(counts), -1)

    def column_totals(self, by_value: Floats) -> Floats:
        """In place of each value, the sum over its column's."""
        return np.add.reduceat(by_value, self.starts[:-1], axis=1)[:, self._column_of]

    def split(self, by_value: Floats) -> list[Floats]:
        return np.split(by_value, self.starts[1:-1], axis=-1)

    def uncertain(self, j: int, log_probs: Floats) -> list[tuple[Ints, Ints, Floats]]:
        """For each cell of column j with several values: its rows, its values, and their (K, …) chances."""
        column, own = self.columns[j], self.split(log_probs)[j]
        order = np.argsort(column.codes, kind="stable")
        rows = np.split(order, np.searchsorted(column.codes[order], np.arange(len(column.cells))))[1:]
        return [
            (rows[code], cell, _normalised(own[:, cell]))
            for code, cell in enumerate(column.cells)
            if len(cell) > 1
        ]


def _normalised(log_probs: Floats) -> Floats:
    return np.exp(log_probs - np.logaddexp.reduce(log_probs, axis=1, keepdims=True))


def pick(chances: Floats, rng: np.random.Generator) -> Any:
    """One position for each row of `chances`."""
    # Whole columns are added at a time: NumPy is slow along rows this short.
    left, picks = rng.random(len(chances)) * sum(chances.T), np.zeros(len(chances), dtype=np.intp)
    for column in chances.T[:-1]:
        left -= column
        picks += left > 0
    return picks

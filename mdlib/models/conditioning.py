"""The distribution of a normal row's missing cells given its observed ones, for many rows at once.

The textbook form, for a centred row, is

    x_m | x_o ~ N(Σ_mo Σ_oo⁻¹ x_o,  C),    C = Σ_mm − Σ_mo Σ_oo⁻¹ Σ_om.

With the precision matrix P = Σ⁻¹, inverting by blocks gives the same thing as

    C = (P_mm)⁻¹,    mean = −C P_mo x_o,    ln det Σ_oo = ln det Σ + ln det P_mm.

This form inverts only the small missing block, and does so for a whole batch of patterns at once.
With P_mm = LL' and W = L⁻¹, we have C = W'W, and a draw is W'(z − W P_mo x_o) for standard normal z.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from mdlib.arrays import Floats, Ints, Mask
from mdlib.data.patterns import group_rows

# The most numbers in one batch's conditional covariances, which keeps them in the processor's cache.
BATCH_SIZE = 100_000
# A batch of its own takes as long to start as this many numbers of padding take to work through.
PADDING = 12_000
# Up to this size, eliminating in all of a batch's blocks together is faster than LAPACK on each.
MOST_ELIMINATED = 20


class Batch(NamedTuple):
    """r rows, of g patterns. Each lacks k cells, or fewer and is padded with an identity block."""

    rows: Ints  # (r,)
    pattern: Ints  # (r,)
    blocks: Ints  # (k, k, g): the positions of P_mm in the flattened P, with a 0 and a 1 after it
    cells: Ints  # (k, r): the positions of the holes in the flattened table
    real: Ints  # the positions in the flattened `cells` that are not padding

    def put(self, values: Floats, table: Floats) -> None:
        table.ravel()[self.cells.take(self.real)] = values.take(self.real)


class Conditional(NamedTuple):
    filled: Floats  # (n, d): the centred rows, with missing cells at their conditional mean
    covariance: Floats  # (d, d): the weighted sum of the rows' C, each in its own block
    row_terms: Floats  # (n,): ln det(2π Σ_oo)
    whiten: Floats  # (d, d): x_o' Σ_oo⁻¹ x_o is the squared length of this times the filled row


class Holes:
    """Where a table's missing cells are, arranged for conditioning. Its methods fill `centred` in place."""

    def __init__(self, mask: Mask) -> None:
        self.mask, self.cells = mask, np.flatnonzero(mask)
        n_holes, groups = mask.sum(axis=1), group_rows(mask)
        self.n_observed = mask.shape[1] - n_holes
        order = groups.order[np.argsort(-n_holes[groups.order], kind="stable")][: np.count_nonzero(n_holes)]
        pattern, self.batches = groups.of_each_row(), []
        while len(order):
            k = n_holes[order[0]]
            padding = np.cumsum(k * k - n_holes[order[: 1 + BATCH_SIZE // k**2]] ** 2)
            rows, order = np.split(order, [np.searchsorted(padding, PADDING)])
            self.batches.append(_batch(mask, rows, pattern[rows], k))

    def condition(self, centred: Floats, cov: Floats, weights: Floats | None = None) -> Conditional:
        """Condition the (n, d) rows of `centred` on their observed cells, under N(0, `cov`)."""
        d, whiten = len(cov), _whitening(cov)
        centred, precision = self._emptied(centred), whiten.T @ whiten
        pull, covariance = centred @ precision, np.zeros(d * d + 2)
        row_terms = self.n_observed * np.log(2 * np.pi) - 2 * np.log(whiten.diagonal()).sum()
        for batch, root in self._roots(precision):
            spread = np.einsum("lig,ljg->ijg", root, root)
            pulled = np.einsum("ijr,jr->ir", spread.take(batch.pattern, axis=2), pull.take(batch.cells))
            batch.put(-pulled, centred)
            row_terms[batch.rows] -= 2 * np.log(root.diagonal().T).sum(axis=0)[batch.pattern]
            sizes = np.bincount(batch.pattern, None if weights is None else weights[batch.rows])
            covariance += np.bincount(batch.blocks.ravel(), (sizes * spread).ravel(), d * d + 2)
        return Conditional(centred, covariance[:-2].reshape(d, d), row_terms, whiten)

    def draw(self, centred: Floats, cov: Floats, noise: Floats) -> Floats:
        """The rows with their missing cells drawn, given an (n, d) table with standard normal `noise` in them."""
        centred, whiten = self._emptied(centred), _whitening(cov)
        precision = whiten.T @ whiten
        pull = centred @ precision
        for batch, root in self._roots(precision):
            own = root.take(batch.pattern, axis=2)
            white = noise.take(batch.cells) - np.einsum("ijr,jr->ir", own, pull.take(batch.cells))
            batch.put(np.einsum("ijr,ir->jr", own, white), centred)
        return centred

    def variances(self, cov: Floats) -> Floats:
        """(n, d): the diagonal of each row's C, and 0 where observed."""
        variances, whiten = np.zeros(self.mask.shape), _whitening(cov)
        for batch, root in self._roots(whiten.T @ whiten):
            batch.put(np.sum(root**2, axis=0)[:, batch.pattern], variances)
        return variances

    def _emptied(self, centred: Floats) -> Floats:
        centred = np.ascontiguousarray(centred)
        centred.ravel()[self.cells] = 0
        return centred

    def _roots(self, precision: Floats) -> Iterator[tuple[Batch, Floats]]:
        entries = np.concatenate([precision.ravel(), (0, 1)])
        return ((batch, _inverse_roots(entries.take(batch.blocks))) for batch in self.batches)


def _batch(mask: Mask, rows: Ints, patterns: Ints, k: int) -> Batch:
    d = mask.shape[1]
    _, first, pattern = np.unique(patterns, return_index=True, return_inverse=True)
    holes = np.argsort(~mask[rows[first]], axis=1, kind="stable")[:, :k].T
    is_real = mask[rows[first], holes]
    blocks = np.where(
        is_real[:, None] & is_real, holes[:, None] * d + holes, d * d + np.eye(k, dtype=int)[..., None]
    )
    cells = rows * d + holes.take(pattern, axis=1)
    return Batch(rows, pattern, blocks.copy(), cells, np.flatnonzero(is_real[:, pattern]))


def _whitening(cov: Floats) -> Floats:
    """L⁻¹, where Σ = LL'."""
    root, failure = dpotrf(cov, lower=True)
    if failure:
        raise ValueError("cov is not a covariance matrix: it must be positive definite.")
    return dtrtri(root, lower=True)[0]


def _inverse_roots(blocks: Floats) -> Floats:
    """W for each of the (k, k, g) blocks, which are overwritten."""
    if len(blocks) > MOST_ELIMINATED:
        return np.array([_whitening(block) for block in blocks.T]).transpose(1, 2, 0)
    # Gaussian elimination. The entries that it clears are reused to record the row operations, which make up W.
    pivots = np.empty(blocks.shape[1:])
    for i, row in enumerate(blocks):
        pivots[i], row[i] = row[i], 1
        if len(below := blocks[i + 1 :]):
            below[:, i] = 0
            below -= (row[i + 1 :] / pivots[i])[:, None] * row
            row[i + 1 :] = 0
    return blocks / np.sqrt(pivots)[:, None]

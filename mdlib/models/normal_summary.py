"""A few rows that stand in for each pattern's many, so that the normal's steps stop growing with n.

Filling a row is linear, so ℓ and the E step see a pattern's rows X only through [1 X]'[1 X]. The R of
[1 X] = QR has the same cross-products, and at most d + 1 rows. Its first column, the intercept, takes the
place of the ones.

The same rotation Q' turns the pattern's other rows into zeros, and leaves independent normal noise as it was.
So a draw fills those rows with noise alone, whose cross-products are Wishart. For k missing columns, the k rows of
Bartlett's triangle stand in for them.
"""

from functools import cached_property

import numpy as np

from mdlib.arrays import Floats, Ints
from mdlib.data.patterns import group_rows
from mdlib.models.conditioning import Conditional, Holes

# The most numbers in the patterns' d × d matrices at one time.
CHUNK = 500_000


class Summary:
    def __init__(self, x: Floats, centre: Floats) -> None:
        x = np.ascontiguousarray(x)  # or `take` would copy the whole table for each pattern
        groups, d = group_rows(np.isnan(x)), x.shape[1]
        ends, large = np.cumsum(groups.sizes), groups.sizes > d + 1
        few = groups.order[np.repeat(~large, groups.sizes)]
        pieces, intercepts = [x[few] - centre], [np.ones(len(few))]
        for mask, size, end in zip(groups.masks[large], groups.sizes[large], ends[large]):
            rows = np.ones((1 + np.sum(~mask), size))
            rows[1:] = (x.take(groups.order[end - size : end], axis=0) - centre).T[~mask]
            triangle = np.asarray(np.linalg.qr(rows.T, mode="r"))
            pieces.append(np.full((len(triangle), d), np.nan))
            pieces[-1][:, ~mask] = triangle[:, 1:]
            intercepts.append(triangle[:, 0])
        self.centre, self.rows, self.intercepts = centre, np.concatenate(pieces), np.concatenate(intercepts)
        self.holes = Holes(np.isnan(self.rows))
        drawn = large & groups.masks.any(axis=1)
        self._rest_masks = groups.masks[drawn]
        self._n_rest = groups.sizes[drawn] - 1 - np.sum(~self._rest_masks, axis=1)

    def _centred(self, rows: Floats, intercepts: Floats, mean: Floats) -> Floats:
        centred = np.einsum("i,j->ij", intercepts, self.centre - mean)
        return np.add(centred, rows, out=centred)

    def condition(self, mean: Floats, cov: Floats) -> Conditional:
        return self.holes.condition(self._centred(self.rows, self.intercepts, mean), cov, self.intercepts**2)

    def draw(self, mean: Floats, cov: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The sums and cross-products of the rows about `mean`, after one draw of their missing cells."""
        rows, intercepts, holes, random, diagonal, df = self._for_draws
        noise = np.zeros(rows.size)
        noise[random], noise[diagonal] = rng.standard_normal(len(random)), np.sqrt(rng.chisquare(df))
        filled = holes.draw(self._centred(rows, intercepts, mean), cov, noise.reshape(rows.shape))
        return intercepts @ filled, filled.T @ filled

    @cached_property
    def _for_draws(self) -> tuple[Floats, Floats, Holes, Ints, Ints, Ints]:
        """The rows with the triangles' after them; where the noise is normal; where it is χ, and on what df."""
        n_holes = self._rest_masks.sum(axis=1)
        masks, rank = self._rest_masks.repeat(n_holes, axis=0), np.arange(n_holes.sum())
        rank -= (n_holes.cumsum() - n_holes).repeat(n_holes)
        # A triangle's i-th row has zeros before its i-th hole, χ there, and normal noise after it.
        side = np.where(masks, masks.cumsum(axis=1) - 1 - rank[:, None], -1)
        rows = np.concatenate([self.rows, np.where(masks, np.nan, 0)])
        random = np.flatnonzero(np.concatenate([self.holes.mask, side > 0]))
        diagonal, df = self.rows.size + np.flatnonzero(side == 0), self._n_rest.repeat(n_holes) - rank
        return rows, np.append(self.intercepts, 0 * rank), Holes(np.isnan(rows)), random, diagonal, df

    def information(self, mean: Floats, cov: Floats) -> Floats:
        """−∇²ℓ, as a matrix over the entries of μ and then of Σ, for changes to Σ that keep it symmetric.

        Let K be a pattern's Σ_oo⁻¹, with zeros for its missing columns, and u = K(x − μ) for each of its n rows.
        For changes a and b to μ, and A and B to Σ, the pattern contributes

            n a'Kb  +  (a'KB + b'KA) Σu  +  tr(KA (Σuu' − nK / 2) B).
        """
        d, groups, scale = len(mean), group_rows(self.holes.mask), np.sqrt(cov.diagonal())
        centred, units = (
            np.nan_to_num(self._centred(self.rows, self.intercepts, mean)),
            np.outer(scale, scale),
        )
        lower, pattern = np.tril_indices(d), groups.of_each_row()
        by_mean, mixed, by_cov = np.zeros((d, d)), np.zeros((d, d, d)), np.zeros((len(lower[0]),) * 2)
        for rows in np.array_split(groups.order, min(len(centred), 1 + centred.size * d // CHUNK)):
            distinct, starts, local = np.unique(pattern[rows], return_index=True, return_inverse=True)
            seen = ~groups.masks[distinct, None] & ~groups.masks[distinct, :, None]
            inverse = np.linalg.inv(np.where(seen, cov / units, np.eye(d))) * seen / units
            u, ones = np.einsum("rij,rj->ri", inverse[local], centred[rows]), self.intercepts[rows, None]
            by_row = ones**2, ones * u, u[:, lower[0]] * u[:, lower[1]]
            n, total, squares = (np.add.reduceat(terms, starts) for terms in by_row)
            by_mean += np.tensordot(n[:, 0], inverse, 1)
            mixed += np.tensordot(inverse, total, (0, 0))
            by_cov += (packed := inverse[:, *lower]).T @ (squares - n * packed / 2)
        place = np.zeros((d, d), dtype=int)
        place[lower] = place.T[lower] = np.arange(len(by_cov))
        by_cov = by_cov[place[:, None, :, None], place[None, :, None, :]].reshape(d * d, d * d)
        return np.block([[by_mean, mixed.reshape(d, -1)], [mixed.reshape(d, -1).T, by_cov]])

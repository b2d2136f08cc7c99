"""How closely the columns are tied: which predict a column best, and which would trap a chain."""

import numpy as np

from mdlib.arrays import Floats, Ints
from mdlib.imputation.design import Variable
from mdlib.models.conditioning import Holes

MOST_ROWS, MOST_INDICATORS, N_ITERATIONS = 2000, 20, 15
# Where two columns with partial correlation ρ are both missing, a sweep keeps the share ρ² of the last values.
# Three copies of a column have low partial correlations, so the plain ones count too.
TWIN_PARTIAL, TWIN_PLAIN = 0.8, 0.9


class Links:
    """`strength` is (d, d): the size of each pair of columns' correlation, or the largest between their terms."""

    def __init__(self, variables: list[Variable]) -> None:
        n = len(variables[0].values)
        rows = np.linspace(0, n - 1, min(n, MOST_ROWS)).astype(int)
        blocks = [_numbers(variable, rows) for variable in variables]
        cov = _rough_covariance(np.ma.masked_invalid(np.hstack(blocks)))
        starts = np.cumsum([0] + [block.shape[1] for block in blocks[:-1]])
        self.strength = np.maximum.reduceat(np.maximum.reduceat(_sizes(cov), starts), starts, axis=1)
        self._cov = cov[np.ix_(starts, starts)]
        self._partials: dict[tuple[int, ...], Floats] = {}

    def best_first(self, j: int, others: list[int], n_rows: int) -> list[int]:
        """`others` as predictors of column j: those that each add more than chance would, then by correlation."""
        ranked: list[int] = []
        cov = self._cov.copy()
        rest = sorted(others, key=lambda k: -self.strength[j, k])
        while rest:
            explained = (cov[j, rest] ** 2 / cov[rest, rest] / cov[j, j]).round(6)
            # Few useless columns explain this share of what is left.
            if explained.max() < (2 + np.log(len(others))) / max(n_rows - len(ranked), 1):
                break
            ranked.append(k := rest.pop(int(explained.argmax())))
            cov -= np.outer(cov[k], cov[k]) / cov[k, k]
        return ranked + rest

    def closest(self, j: int, others: list[int]) -> Ints:
        """Those of `others` that nearly determine column j: its value in other units, or a total that it is in."""
        used = tuple(sorted([j, *others]))
        if used not in self._partials:
            self._partials[used] = _sizes(np.linalg.inv(self._cov[np.ix_(used, used)]))
        is_close = self._partials[used][used.index(j)] > TWIN_PARTIAL
        return np.array(used)[is_close | (self.strength[j, used] > TWIN_PLAIN)]


def _sizes(matrix: Floats) -> Floats:
    # Rounded, so that copies of a column tie on every processor.
    return (np.abs(matrix) / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))).round(6)


def _numbers(variable: Variable, rows: Ints) -> Floats:
    values = variable.values[rows, None]
    if 0 < len(variable.levels) <= 2 or len(variable.levels) > MOST_INDICATORS:
        return values
    return np.where(np.isnan(values), np.nan, variable.as_terms(values[:, 0])[:, bool(variable.levels) :])


def _rough_covariance(x: np.ma.MaskedArray) -> Floats:
    """A few EM steps for a normal, on the standardised columns. The ridge lets them be collinear, or many."""
    n, p = x.shape
    holes, centred = Holes(np.ma.getmaskarray(x)), ((x - x.mean(axis=0)) / x.std(axis=0)).filled(0)
    mean, cov, ridge = np.zeros(p), np.eye(p), (1e-6 if n > 3 * p else 1e-3) * np.eye(p)
    for _ in range(N_ITERATIONS):
        given = holes.condition(centred - mean, cov)
        shift = given.filled.mean(axis=0)
        mean, cov = mean + shift, (given.filled.T @ given.filled + given.covariance) / n + ridge
        cov -= np.outer(shift, shift)
    return cov

"""The multivariate normal, with any pattern of missing cells."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf, dsyev

from mdlib.arrays import Floats
from mdlib.data.cells import as_frame, centre_and_scale, columns_of, number_matrix, with_filled
from mdlib.data.patterns import require_pairs
from mdlib.errors import DataError, DegenerateError
from mdlib.models.conditioning import Holes
from mdlib.models.normal_summary import Summary
from mdlib.parameters import remember_last

MOST_COLUMNS = 1000
# Σ counts as singular when some combination of the standardised columns has less variance than this.
SINGULAR = 1e-10


class NormalParams(NamedTuple):
    mean: Floats  # (d,)
    cov: Floats  # (d, d)


class MultivariateNormal:
    """x_i ~ N(μ, Σ). `x` is an array or a DataFrame, with NaN or pd.NA where a cell is missing.

    The complete-data statistics are the sample mean and covariance (divided by n), so they have the
    type of the parameters. Rows with nothing observed carry no information, and are set aside.
    For `gibbs`, the prior is Jeffreys': p(μ, Σ) ∝ det(Σ)^(−(d + 1) / 2), which has no scale of its own.
    """

    def __init__(self, x: Any) -> None:
        self.frame = as_frame(x)
        self.names = list(self.frame.columns)
        d = len(self.names)
        if d > MOST_COLUMNS:
            raise DataError(f"The data have {d:,} columns; a full covariance is limited to {MOST_COLUMNS:,}.")
        values = number_matrix(self.frame)
        self._centre, self._scale = np.array(list(map(centre_and_scale, columns_of(self.frame), values.T))).T
        self._units = np.outer(self._scale, self._scale)
        informative = ~np.isnan(values).all(axis=1)
        self.x = values if informative.all() else values[informative]
        self.n_obs, self.n_params = len(self.x), d + d * (d + 1) // 2
        self.axes = {"mean": [self.names], "cov": [self.names, self.names]}
        self._summary = Summary(self.x, self._centre)
        require_pairs(self._summary.holes.mask, self.names)
        if self.n_obs <= d:
            raise DataError(f"Too few rows: {d} columns need at least {d + 1}, and there are {self.n_obs}.")

    def __repr__(self) -> str:
        n_missing = np.isnan(self.x).sum()
        return f"MultivariateNormal: {self.n_obs} rows, {len(self.names)} columns, {n_missing} missing cells"

    def start(self) -> NormalParams:
        # Not zero correlation: on symmetric data that is a saddle point, and EM would stay on it.
        correlation = 0.1 + 0.9 * np.eye(len(self.names))
        return NormalParams(self._centre.copy(), correlation * self._units)

    def random_start(self, rng: np.random.Generator) -> NormalParams:
        d = len(self.names)
        correlation = np.corrcoef(rng.normal(size=(d, d + 3)))
        mean = rng.normal(self._centre, self._scale / 2)
        return NormalParams(mean, correlation * self._units)

    def row_logliks(self, params: NormalParams) -> Floats:
        given = self._holes.condition(self.x - params.mean, params.cov)
        white = given.filled @ given.whiten.T
        return -0.5 * (given.row_terms + np.einsum("ij,ij->i", white, white))

    def loglik(self, params: NormalParams) -> float:
        return self._loglik_and_moments(params)[0]

    def e_step(self, params: NormalParams) -> NormalParams:
        """The mean and covariance of the filled rows, plus the conditional covariance that filling drops."""
        return self._loglik_and_moments(params)[1]

    def information(self, params: NormalParams) -> Floats:
        return self._summary.information(*params)

    def m_step(self, statistics: NormalParams) -> NormalParams:
        cov = (statistics.cov + statistics.cov.T) / 2
        standardised = cov / self._units
        variances = dsyev(standardised, compute_v=False)[0]
        if variances[0] < SINGULAR * variances[-1]:
            loads = np.linalg.eigh(standardised)[1][:, 0]
            tied = [name for name, load in zip(self.names, loads) if abs(load) > 1e-3]
            raise DegenerateError(
                f"The covariance is becoming singular, so the likelihood has no maximum: columns {tied} are "
                "linearly dependent, or too few rows observe them together. Drop one of them."
            )
        return NormalParams(statistics.mean, cov)

    def draw_missing(self, params: NormalParams, rng: np.random.Generator) -> NormalParams:
        return self._moments(params.mean, *self._summary.draw(*params, rng))

    def draw_params(self, statistics: NormalParams, rng: np.random.Generator) -> NormalParams:
        """Σ ~ inverse Wishart(n − 1, nS), then μ ~ N(x̄, Σ / n), for the sample mean x̄ and covariance S."""
        mean, cov = self.m_step(statistics)
        d, n = len(mean), self.n_obs
        # Bartlett's triangle A has A'A ~ Wishart(n − 1, I). The solver reads only the upper half.
        bartlett = rng.standard_normal((d, d))
        np.fill_diagonal(bartlett, [rng.chisquare(n - 1 - j) ** 0.5 for j in range(d)])
        root = dtrsm(1, bartlett, dpotrf(n * cov, lower=True)[0], side=1)
        return NormalParams(mean + root @ rng.standard_normal(d) / n**0.5, root @ root.T)

    def fill(self, params: NormalParams, rng: np.random.Generator | None = None) -> pd.DataFrame:
        return fill_normal(self.frame, params, rng)

    def conditional_sd(self, params: NormalParams) -> pd.DataFrame:
        """Each cell's standard deviation given the observed cells of its row: 0 where it is observed."""
        return pd.DataFrame(
            Holes(self.frame.isna().to_numpy()).variances(params.cov) ** 0.5,
            self.frame.index,
            self.frame.columns,
        )

    def resample(self, rng: np.random.Generator) -> "MultivariateNormal":
        return MultivariateNormal(pd.DataFrame(rng.choice(self.x, self.n_obs), columns=self.frame.columns))

    def to_vector(self, params: NormalParams) -> Floats:
        """For the standardised columns: μ, then the Cholesky factor of Σ, with the log of its diagonal."""
        root = np.linalg.cholesky(params.cov) / self._scale[:, None]
        np.fill_diagonal(root, np.log(root.diagonal()))
        return np.concatenate([(params.mean - self._centre) / self._scale, root[np.tril_indices_from(root)]])

    def from_vector(self, vector: Floats) -> NormalParams:
        d = len(self.names)
        root = np.zeros((d, d))
        root[np.tril_indices(d)] = vector[d:]
        np.fill_diagonal(root, np.exp(root.diagonal()))
        root *= self._scale[:, None]
        return NormalParams(self._centre + self._scale * vector[:d], root @ root.T)

    @cached_property
    def _holes(self) -> Holes:
        return Holes(np.isnan(self.x))

    @remember_last
    def _loglik_and_moments(self, params: NormalParams) -> tuple[float, NormalParams]:
        given, ones = self._summary.condition(*params), self._summary.intercepts
        products = given.filled.T @ given.filled
        distances = np.vdot(given.whiten @ products, given.whiten)
        loglik = -0.5 * (ones**2 @ given.row_terms + distances)
        return float(loglik), self._moments(params.mean, ones @ given.filled, products + given.covariance)

    def _moments(self, origin: Floats, sums: Floats, products: Floats) -> NormalParams:
        shift = sums / self.n_obs
        return NormalParams(origin + shift, products / self.n_obs - shift[:, None] * shift)


def fill_normal(frame: pd.DataFrame, params: NormalParams, rng: np.random.Generator | None) -> pd.DataFrame:
    """`frame` with each hole at its conditional mean or, given `rng`, drawn."""
    centred = number_matrix(frame) - params.mean
    holes = Holes(np.isnan(centred))
    if rng is None:
        filled = holes.condition(centred, params.cov).filled
    else:
        noise = np.zeros(centred.shape)
        noise[holes.mask] = rng.standard_normal(len(holes.cells))
        filled = holes.draw(centred, params.cov, noise)
    return with_filled(frame, list((filled + params.mean).T))

"""Heckman's selection model: a regression whose outcome is missing not at random."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_ndtr

from mdlib.arrays import Floats
from mdlib.data.cells import as_frame, centre_and_scale, numbers, position_of, refuse, refuse_column
from mdlib.errors import DataError, DegenerateError
from mdlib.results import Estimate

# The likelihood can have several maxima, so the search starts from each of these correlations.
START_RHOS = (0.0, -0.5, 0.5, -0.85, 0.85)
LOG_ROOT_2PI = 0.5 * np.log(2 * np.pi)


class HeckmanParams(NamedTuple):
    outcome: Floats  # β, intercept first
    selection: Floats  # γ, intercept first
    sigma: float
    rho: float


class Design:
    """Predictors with an intercept, standardised so that the search does not depend on their units."""

    def __init__(self, frame: pd.DataFrame, names: Sequence[Any]) -> None:
        columns = [frame.iloc[:, position_of(frame, name)] for name in names]
        for column in columns:
            refuse(column, column.isna(), "is missing, but only the outcome may be")
        values = np.reshape([numbers(column) for column in columns], (len(columns), len(frame)))
        self.centre, self.scale = np.reshape(list(map(centre_and_scale, columns, values)), (-1, 2)).T
        self.matrix = np.column_stack([np.ones(len(frame)), (values.T - self.centre) / self.scale])
        if np.linalg.matrix_rank(self.matrix, rtol=1e-7) < self.matrix.shape[1]:
            raise DataError(
                f"The columns {list(names)} are linearly dependent, or have too few rows. Drop one."
            )

    def raw(self, standard: Floats) -> Floats:
        slopes = standard[1:] / self.scale
        return np.append(standard[0] - slopes @ self.centre, slopes)

    def standard(self, raw: Floats) -> Floats:
        return np.append(raw[0] + raw[1:] @ self.centre, raw[1:] * self.scale)


class Heckman:
    """y = x'β + σε is observed when w'γ + u > 0, where ε and u are standard normal with correlation ρ."""

    def __init__(
        self, x: Any, outcome: Any, predictors: Sequence[Any], selection: Sequence[Any], rho: float | None
    ) -> None:
        frame = as_frame(x)
        column = frame.iloc[:, position_of(frame, outcome)]
        y = numbers(column)
        self._centre, self._scale = centre_and_scale(column, y)
        self._seen = ~np.isnan(y)
        if self._seen.all():
            refuse_column(column, "has no missing value, so there is no selection to model")
        if rho is not None and not -1 < rho < 1:
            raise ValueError(f"A fixed rho must lie strictly between -1 and 1; got {rho!r}.")
        self.fixed_rho, self._y = rho, (y[self._seen] - self._centre) / self._scale
        self._x, self._w = Design(frame[self._seen], predictors), Design(frame, selection)
        self._ends = np.cumsum([1 + len(predictors), 1 + len(selection)])
        self.n_obs, self.n_params = len(frame), int(self._ends[1]) + 1 + (rho is None)
        self.axes = {"outcome": [["intercept", *predictors]], "selection": [["intercept", *selection]]}

    def __repr__(self) -> str:
        return f"Heckman: {self.n_obs} rows, {self._seen.sum()} with the outcome"

    def loglik(self, params: HeckmanParams) -> float:
        return float(self.row_logliks(params).sum())

    def row_logliks(self, params: HeckmanParams) -> Floats:
        return self._terms(self.to_vector(params))[0] - self._seen * np.log(self._scale)

    def to_vector(self, params: HeckmanParams) -> Floats:
        beta = self._x.standard(params.outcome)
        beta[0] -= self._centre
        rest = [np.log(params.sigma / self._scale), np.arctanh(params.rho)]
        return np.concatenate([beta / self._scale, self._w.standard(params.selection), rest])[: self.n_params]

    def from_vector(self, vector: Floats) -> HeckmanParams:
        beta, gamma, log_sigma, angle = self._split(vector)
        outcome = self._x.raw(beta * self._scale)
        outcome[0] += self._centre
        return HeckmanParams(outcome, self._w.raw(gamma), self._scale * np.exp(log_sigma), np.tanh(angle))

    def climb(self, rho: float) -> HeckmanParams | None:
        """The local maximum reached from least squares and this ρ; None if the search runs off to a boundary."""

        def loss(vector: Floats) -> tuple[float, Floats]:
            terms, gradient = self._terms(vector)
            return -terms.mean(), -gradient / self.n_obs

        beta = np.linalg.lstsq(self._x.matrix, self._y)[0]
        start = np.concatenate([beta, np.zeros(self._w.matrix.shape[1] + 1), [np.arctanh(rho)]])
        with np.errstate(all="ignore"):
            found = minimize(loss, start[: self.n_params], jac=True, method="BFGS", options={"gtol": 1e-9})
        _, gamma, log_sigma, angle = self._split(found.x)
        is_inside = (
            not np.array_equal(self._w.matrix @ gamma > 0, self._seen)
            and log_sigma > -12
            and (abs(angle) < 4.5 or self.fixed_rho is not None)
        )
        return self.from_vector(found.x) if is_inside and np.abs(found.jac).max() < 1e-6 else None

    def _split(self, vector: Floats) -> tuple[Floats, Floats, float, float]:
        beta, gamma, rest = np.split(vector, self._ends)
        return beta, gamma, rest[0], rest[1] if self.fixed_rho is None else np.arctanh(self.fixed_rho)

    def _terms(self, vector: Floats) -> tuple[Floats, Floats]:
        """Each row's log-likelihood for the standardised y, and the gradient of their sum.

        A row without y has ln Φ(−w'γ). One with y has ln φ(e) − ln σ + ln Φ((w'γ + ρe) / √(1 − ρ²)), where
        e = (y − x'β) / σ. With ρ = tanh(a), that last argument is w'γ cosh(a) + e sinh(a).
        """
        beta, gamma, log_sigma, angle = self._split(vector)
        seen, index = self._seen, self._w.matrix @ gamma
        e = (self._y - self._x.matrix @ beta) / np.exp(log_sigma)
        argument = -index
        argument[seen] = index[seen] * np.cosh(angle) + e * np.sinh(angle)
        terms = log_ndtr(argument)
        mills = np.exp(-(argument**2) / 2 - LOG_ROOT_2PI - terms)
        terms[seen] -= e**2 / 2 + LOG_ROOT_2PI + log_sigma
        pull = e - mills[seen] * np.sinh(angle)
        gradient = [
            pull @ self._x.matrix / np.exp(log_sigma),
            (mills * np.where(seen, np.cosh(angle), -1)) @ self._w.matrix,
            [pull @ e - len(e), mills[seen] @ (index[seen] * np.sinh(angle) + e * np.cosh(angle))],
        ]
        return terms, np.concatenate(gradient)[: self.n_params]


def heckman(
    x: Any, outcome: Any, predictors: Sequence[Any], selection: Sequence[Any], rho: float | None = None
) -> Estimate[HeckmanParams]:
    """Fit the model by maximum likelihood. The arguments name columns of `x`; a given `rho` is held fixed.

    `selection` should include a column that `predictors` does not, or ρ rests on normality alone.
    """
    model = Heckman(x, outcome, predictors, selection, rho)
    maxima = [params for start in (START_RHOS if rho is None else [rho]) if (params := model.climb(start))]
    if not maxima:
        raise DegenerateError(
            f"The likelihood has no maximum: rho runs to ±1, or the columns {list(selection)} predict perfectly "
            f"which values of {outcome!r} are missing. Hold rho fixed, or change the columns."
        )
    return Estimate(model, max(maxima, key=model.loglik))

"""What the algorithms return."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, cast

import numpy as np
import pandas as pd

from mdlib.algorithms.diagnostics import FEWEST_DRAWS, effective_size, rhat
from mdlib.arrays import Floats
from mdlib.parameters import each_field, unstack
from mdlib.protocols import Counted, P, require
from mdlib.summaries import as_text, describe, entry_table, title


@dataclass(frozen=True, repr=False, eq=False)
class Estimate(Generic[P]):
    """A model and an estimate of its parameters."""

    model: Any
    params: P

    @property
    def loglik(self) -> float:
        """The observed-data log-likelihood at `params`, constants included."""
        return float(self.model.loglik(self.params))

    @property
    def bic(self) -> float:
        """ℓ − (ν / 2) ln n. Larger is better."""
        require(self.model, Counted, "BIC")
        return float(self.loglik - self.model.n_params / 2 * np.log(self.model.n_obs))

    def _origin(self) -> str:
        return "At the maximum"

    def __repr__(self) -> str:
        return (
            f"{title(self.model)}\n{self._origin()}, log-likelihood {self.loglik:.6f}\n\n"
            f"{describe(self.model, self.params)}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Estimate[P]):
    """The result of `em`. `trace` holds ℓ at the start and after each iteration."""

    trace: Floats
    converged: bool

    @property
    def n_iter(self) -> int:
        return len(self.trace) - 1

    def _origin(self) -> str:
        return f"EM {'converged' if self.converged else 'NOT converged'} after {self.n_iter} iterations"


@dataclass(frozen=True, repr=False, eq=False)
class SEMFit(Estimate[P]):
    """The result of `sem`. `path` is `draws` with the start and the burn-in.

    `params` is the average of `draws` or, if that had a `shortfall` in ℓ, the maximum that EM reached from it.
    """

    path: P
    draws: P
    shortfall: float = 0

    @property
    def trace(self) -> Floats:
        """ℓ along `path`."""
        return np.array([self.model.loglik(params) for params in unstack(self.path)])

    def _origin(self) -> str:
        finish = f", then EM to gain the last {self.shortfall:.3g}" if self.shortfall else ""
        return f"SEM, average of {len(unstack(self.draws))} draws{finish}"


@dataclass(frozen=True, repr=False, eq=False)
class Posterior(Generic[P]):
    """The result of `gibbs`. `chains` has axes (chain, draw, …), `draws` pools them, `params` is their mean."""

    model: Any
    params: P
    chains: P
    draws: P

    @property
    def rhat(self) -> P:
        return each_field(rhat, self.chains)

    @property
    def ess(self) -> P:
        """The effective sample size."""
        return each_field(effective_size, self.chains)

    def table(self) -> pd.DataFrame:
        """Each parameter's posterior mean, standard deviation and 95% interval, with its diagnostics."""
        columns = {"mean": self.params, "sd": each_field(partial(np.std, axis=0), self.draws)}
        for level in (0.025, 0.975):
            columns[f"{level:.1%}"] = each_field(partial(np.quantile, q=level, axis=0), self.draws)
        if self._shape[1] >= FEWEST_DRAWS:
            columns |= {"R-hat": self.rhat, "effective size": each_field(np.round, self.ess)}
        return entry_table(self.model, **columns)

    @property
    def _shape(self) -> tuple[int, int]:
        return cast(Any, self.chains)[0].shape[:2]

    def __repr__(self) -> str:
        n_chains, n_draws = self._shape
        return f"{title(self.model)}\nGibbs, {n_chains} chains of {n_draws} draws\n\n{as_text(self.table())}"

"""Rubin's rules, with Barnard and Rubin's degrees of freedom."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mdlib.errors import DataError
from mdlib.summaries import as_text


class Pooled(NamedTuple):
    """Each field is a number, or an array with an entry for each quantity."""

    estimate: Any
    variance: Any  # within + (1 + 1 / m) between
    df: Any
    fmi: Any  # the fraction of missing information
    within: Any
    between: Any
    names: Any = None

    @property
    def se(self) -> Any:
        return np.sqrt(self.variance)

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        half = stdtrit(self.df, (1 + level) / 2) * self.se
        return self.estimate - half, self.estimate + half

    def table(self) -> pd.DataFrame:
        lower, upper = self.interval()
        columns = {"estimate": self.estimate, "se": self.se, "2.5%": lower, "97.5%": upper}
        columns |= {"df": self.df, "fmi": self.fmi}
        return pd.DataFrame({title: np.ravel(values) for title, values in columns.items()}, self.names)

    def __repr__(self) -> str:
        return as_text(self.table())


def pool(estimates: Any, variances: Any, df_complete: float = np.inf) -> Pooled:
    """Combine the analyses of m imputed tables. Both arguments have shape (m,) or (m, quantities).

    `variances` are squared standard errors. `df_complete` is the degrees of freedom that the analysis would
    have with complete data, such as n − 1 for a mean.
    """
    values, squared_errors = np.asarray(estimates, dtype=float), np.asarray(variances, dtype=float)
    if values.shape != squared_errors.shape or values.ndim not in (1, 2) or len(values) < 2:
        raise DataError(
            "Pooling needs an estimate and a variance from each of two or more imputations; "
            f"got shapes {values.shape} and {squared_errors.shape}."
        )
    usable = np.isfinite(values) & np.isfinite(squared_errors) & (squared_errors >= 0)
    if not usable.all():
        raise DataError(
            f"Imputation {np.argwhere(~usable)[0, 0]} has a missing or infinite value, or a negative variance."
        )
    m, within, between = len(values), squared_errors.mean(axis=0), values.var(axis=0, ddof=1)
    if not np.all(within > 0) or not df_complete > 0:
        raise DataError("The variances must not all be 0, and df_complete must be positive.")
    total = within + (1 + 1 / m) * between
    share = 1 - within / total
    df_observed = (1 - 2 / (df_complete + 3)) * df_complete * (1 - share)
    with np.errstate(divide="ignore"):
        df = 1 / (share**2 / (m - 1) + 1 / df_observed)
    fmi = share + (1 - share) * 2 / (df + 3)
    names = pd.DataFrame(estimates).columns if values.ndim == 2 else None
    return Pooled(values.mean(axis=0), total, df, fmi, within, between, names)

"""Rubin's rules, with Barnard and Rubin's degrees of freedom."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdlib.arrays import Floats
from mdlib.errors import DataError
from mdlib.inference import wald
from mdlib.summaries import as_text


class Pooled(NamedTuple):
    """The first six fields are each a number, or an array with an entry for each quantity."""

    estimate: Any
    variance: Any  # within + (1 + 1 / m) between
    df: Any
    fmi: Any  # the fraction of missing information
    within: Any
    between: Any
    names: Any = None
    analyses: Any = None  # for joint tests: the m estimates, their covariance matrices, and df_complete

    @property
    def se(self) -> Any:
        return np.sqrt(self.variance)

    @property
    def pvalue(self) -> Any:
        return wald.pvalue(self.estimate, self.se, self.df)

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        return wald.interval(self.estimate, self.se, self.df, level)

    def test(self, names: Sequence[Any]) -> wald.JointTest:
        """Are the coefficients with these `names` all 0?"""
        if self.analyses is None:
            raise DataError(
                "A joint test needs covariances. Pool the fits, or give a matrix for each imputation."
            )
        names = list(names) if pd.api.types.is_list_like(names) else [names]
        if not names or len(set(names)) < len(names) or not set(names) <= set(self.names):
            raise DataError(f"Name each coefficient to test once, from {list(self.names)}; got {names}.")
        (estimates, covariances, df_complete), own = self.analyses, self.names.get_indexer(names)
        return wald.joint_test(estimates[:, own], covariances[:, own][:, :, own], df_complete)

    def table(self) -> pd.DataFrame:
        return wald.wald_table(self.estimate, self.se, self.df, self.names, df=self.df, fmi=self.fmi)

    def __repr__(self) -> str:
        return as_text(self.table())


def pool(estimates: Any, variances: Any = None, df_complete: float | None = None) -> Pooled:
    """Combine the analyses of m imputed tables: m fits with `.params` and `.cov_params()`, or else arrays.

    `estimates` then has shape (m,) or (m, quantities). `variances` holds squared standard errors of that shape,
    or a covariance matrix for each imputation. Quantities with labels are matched by label.
    `df_complete` is the degrees of freedom that the analysis would have with complete data, such as n − 1 for a
    mean. By default it is the fits' `df_resid`, or else infinite.
    """
    if variances is None:
        estimates, variances, df_fits = _unpack(list(estimates))
        df_complete = df_fits if df_complete is None else df_complete
    df_complete = np.inf if df_complete is None else df_complete
    names, values, spreads = _aligned(estimates, variances)
    has_matrices = values.ndim == 2 and spreads.shape == (*values.shape, values.shape[1])
    squared_errors = spreads.diagonal(axis1=1, axis2=2) if has_matrices else spreads
    if values.shape != squared_errors.shape or values.ndim not in (1, 2) or len(values) < 2:
        raise DataError(
            "Pooling needs an estimate and a variance from each of two or more imputations; "
            f"got shapes {values.shape} and {spreads.shape}."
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
    if names is None and values.ndim == 2:
        names = pd.RangeIndex(values.shape[1])
    analyses = (values, spreads, df_complete) if has_matrices else None
    return Pooled(values.mean(axis=0), total, df, fmi, within, between, names, analyses)


def _unpack(fits: list[Any]) -> tuple[list[Any], list[Any], float]:
    if lacking := [fit for fit in fits if not (hasattr(fit, "params") and hasattr(fit, "cov_params"))]:
        raise TypeError(
            "pool takes estimates and their variances, or fits that have .params and .cov_params(), which "
            f"{type(lacking[0]).__name__} lacks."
        )
    # A fit with clustered standard errors has fewer degrees of freedom for its tests than for its residuals.
    dfs = [getattr(fit, "df_resid_inference", getattr(fit, "df_resid", np.inf)) for fit in fits]
    covariances = [fit.cov_params() for fit in fits]
    return list(map(_coefficients, fits, covariances)), covariances, min(dfs, default=np.inf)


def _coefficients(fit: Any, covariance: Any) -> Any:
    """`fit.params` as one labelled row. statsmodels gives a multinomial's as a table, and Cox's unlabelled."""
    if np.ndim(fit.params) == 2:
        return pd.Series(np.ravel(fit.params, order="F"), getattr(covariance, "index", None))
    names = getattr(getattr(fit, "model", None), "exog_names", None) or []
    is_bare = isinstance(fit.params, np.ndarray) and len(names) == len(fit.params)
    return pd.Series(fit.params, names) if is_bare else fit.params


def _aligned(estimates: Any, variances: Any) -> tuple[pd.Index | None, Floats, Floats]:
    """The quantities' labels, if they have any, and both arguments as arrays in that order."""
    values, spreads = _by_imputation(estimates), _by_imputation(variances)
    if len(values) != len(spreads):
        raise DataError(
            f"There are estimates from {len(values)} imputations, and variances from {len(spreads)}."
        )
    names = next((own.index for own in values + spreads if isinstance(own, pd.Series | pd.DataFrame)), None)
    for i, pair in enumerate(zip(values, spreads) if names is not None else []):
        # One of a pair that has no labels is in the order of the other.
        labels = next((own.index for own in pair if isinstance(own, pd.Series | pd.DataFrame)), names)
        values[i], spreads[i] = (_in_order(own, labels, names, i) for own in pair)
    try:
        return names, np.array(values, dtype=float), np.array(spreads, dtype=float)
    except (TypeError, ValueError):
        raise DataError("Every imputation must give the same quantities, as numbers.") from None


def _by_imputation(given: Any) -> list[Any]:
    if isinstance(given, pd.DataFrame):
        return [row for _, row in given.iterrows()]
    rows = given if pd.api.types.is_list_like(given) else [given]
    return [pd.Series(row) if isinstance(row, Mapping) else row for row in rows]


def _in_order(own: Any, labels: pd.Index, names: Any, imputation: int) -> Any:
    axes = own.axes if isinstance(own, pd.Series | pd.DataFrame) else [labels] * np.ndim(own)
    if np.shape(own) != tuple(map(len, axes)):
        raise DataError(
            f"Imputation {imputation} has {len(labels)} labels, for values of shape {np.shape(own)}."
        )
    if all(axis.equals(names) for axis in axes):
        return np.asarray(own)
    if any(set(axis) != set(names) or axis.has_duplicates or names.has_duplicates for axis in axes):
        raise DataError(
            f"Imputation {imputation} has the labels {list(axes[0])}, and the first has {list(names)}. Every table "
            "must give the same quantities, each once. Is a level absent from some? Then make it a `category`."
        )
    return np.asarray(own)[np.ix_(*(axis.get_indexer(names) for axis in axes))]

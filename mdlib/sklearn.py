"""scikit-learn transformers: learn from the training rows, and fill new rows from what was learnt.

By default each hole gets the best guess, which suits prediction and makes a row's result depend on that row
alone. One filled table gives no honest standard errors: for those, use `impute_chained` and `pool`.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mdlib.algorithms.em import em
from mdlib.imputation.chained import run_chains
from mdlib.imputation.new_rows import fill_new_rows
from mdlib.imputation.plan import Plan
from mdlib.imputation.steps import make_steps, summarise
from mdlib.models.multivariate_normal import MultivariateNormal, fill_normal


class _Imputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    draw: bool
    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _frame(self, X: Any, is_new: bool) -> pd.DataFrame:
        """A DataFrame keeps its columns' types. Anything else must be numbers."""
        if is_new:
            check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=not is_new, skip_check_array=True)
        checks = {"dtype": float, "ensure_all_finite": "allow-nan", "ensure_min_samples": 1 if is_new else 2}
        return pd.DataFrame(validate_data(self, X, reset=not is_new, **checks))

    def _rng(self) -> np.random.Generator:
        if isinstance(self.random_state, np.random.Generator):
            return self.random_state
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def transform(self, X: Any) -> Any:
        """`X` with its holes filled: a DataFrame if it was one, and else an array."""
        filled = self._fill(self._frame(X, is_new=True), self._rng() if self.draw else None)
        return filled if isinstance(X, pd.DataFrame) else filled.to_numpy(float, copy=True)

    def _fill(self, frame: pd.DataFrame, rng: np.random.Generator | None) -> pd.DataFrame:
        raise NotImplementedError


class NormalImputer(_Imputer):
    """The conditional mean under a normal fitted by EM or, with `draw`, a draw. `params_` is the fit."""

    def __init__(self, *, draw: bool = False, random_state: Any = None) -> None:
        self.draw, self.random_state = draw, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self.params_ = em(MultivariateNormal(self._frame(X, is_new=False))).params
        return self

    def _fill(self, frame: pd.DataFrame, rng: np.random.Generator | None) -> pd.DataFrame:
        return fill_normal(frame, self.params_, rng)


class ChainedImputer(_Imputer):
    """Chained equations, with the options of `impute_chained`. `summary_` says how the training rows were filled.

    A hole gets the likeliest level, or the possible value nearest its predicted mean; with `draw`, a draw.
    """

    def __init__(
        self,
        *,
        n_iter: int | None = 10,
        methods: Any = None,
        predictors: Any = None,
        bounds: Any = None,
        draw: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_iter, self.methods, self.predictors, self.bounds = n_iter, methods, predictors, bounds
        self.draw, self.random_state = draw, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        frame = self._frame(X, is_new=False).copy()
        self.plan_ = Plan(frame, None, self.methods, self.predictors, self.bounds)
        steps = list(make_steps(self.plan_))
        (self.values_,), _ = run_chains(self.plan_, steps, 1, self.n_iter, self._rng())
        self.summary_ = summarise(self.plan_, steps)
        return self

    def _fill(self, frame: pd.DataFrame, rng: np.random.Generator | None) -> pd.DataFrame:
        return fill_new_rows(self.plan_, self.values_, frame, rng)

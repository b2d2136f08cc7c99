"""Columns as numbers that a regression can use."""

from typing import Any

import numpy as np
import pandas as pd

from mdlib.arrays import Floats, Mask
from mdlib.data.cells import numbers, refuse, require_observed
from mdlib.data.levels import is_categorical, levels_of, possible_levels


class Variable:
    """A column as floats, with NaN where missing. A categorical column holds positions in `levels`."""

    def __init__(self, column: pd.Series) -> None:
        require_observed(column)
        self.name = column.name
        self.missing = column.isna().to_numpy()
        self.levels: list[Any] = []
        if is_categorical(column):
            self.levels = levels_of(
                column.cat.remove_unused_categories() if hasattr(column, "cat") else column
            )
            possible = possible_levels(column, self.levels)
            refuse(
                column,
                ~self.missing & (possible.sum(axis=1) > 1),
                "is a set; only a fitted model can fill it",
            )
            self.values = np.where(self.missing, np.nan, possible.argmax(axis=1))
        else:
            self.values = numbers(column)
        self._centre, self._scale = float(np.nanmean(self.values)), float(np.nanstd(self.values))
        if np.nanmin(self.values) == np.nanmax(self.values):
            self._scale = np.inf

    def as_predictor(self, values: Floats) -> Floats:
        """(n, …): the standardised values, or an indicator of each level."""
        if self.levels:
            return (values[:, None] == np.arange(len(self.levels))).astype(float)
        return (values[:, None] - self._centre) / self._scale

    def decode(self, values: Floats) -> Any:
        return pd.Index(self.levels)[values.astype(int)] if self.levels else values


def design_matrix(variables: list[Variable], values: Floats, use: Mask) -> Floats:
    """A column of ones, then the predictors made from the columns of `values` that `use` marks."""
    predictors = [variables[j].as_predictor(values[:, j]) for j in np.flatnonzero(use)]
    return np.column_stack([np.ones(len(values)), *predictors])

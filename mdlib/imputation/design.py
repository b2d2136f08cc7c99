"""Columns as numbers that a regression can use."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mdlib.arrays import Floats, Mask
from mdlib.data.cells import numbers, refuse, require_observed
from mdlib.data.levels import encode, is_categorical, levels_of

# A column has a long tail if a value lies this many sds from its median.
LONG_TAIL = 6


class Variable:
    """A column as floats, with NaN where missing. A categorical column holds positions in `levels`."""

    def __init__(self, column: pd.Series, as_levels: bool = False) -> None:
        require_observed(column)
        self.name = column.name
        self.missing = column.isna().to_numpy()
        self.levels: list[Any] = []
        if as_levels or is_categorical(column):
            is_declared = isinstance(column.dtype, pd.CategoricalDtype)
            self.levels = levels_of(column.cat.remove_unused_categories() if is_declared else column)
        self.values = self.encode(column)
        self.seen = self.values[~self.missing]

    def encode(self, column: pd.Series) -> Floats:
        if not self.levels:
            return numbers(column)
        codes, possible = encode(column, self.levels)
        is_set = (codes >= 0) & (possible.sum(axis=1) > 1)[codes]
        refuse(column, is_set, "is a set; only a fitted model can fill it")
        return np.where(codes < 0, np.nan, possible.argmax(axis=1)[codes])

    def decode(self, values: Floats) -> Any:
        return pd.Index(self.levels)[values.astype(int)] if self.levels else values

    def as_predictor(self, values: Floats) -> Floats:
        """(n, …): the standardised values, or an indicator of each level."""
        if self.levels:
            return (np.arange(len(self.levels))[:, None] == values).astype(float).T
        centre, scale = self._centre_and_scale
        return (values[:, None] - centre) / scale

    def as_terms(self, values: Floats) -> Floats:
        """`as_predictor`, and a logarithm too if the tail is long: a line in such a column rarely holds far out."""
        plain = self.as_predictor(values)
        if not self.has_long_tail:
            return plain
        lowest, (centre, _) = self.seen.min(), self._centre_and_scale
        return np.column_stack(
            [plain, np.log(values.clip(lowest) / centre) if lowest > 0 else np.arcsinh(plain)]
        )

    @cached_property
    def has_long_tail(self) -> bool:
        return not self.levels and bool(np.abs(self.as_predictor(self.seen)).max() > LONG_TAIL)

    @cached_property
    def _centre_and_scale(self) -> tuple[float, float]:
        """The median, and the sd as the median distance from it gives it. One huge value moves neither."""
        centre = float(np.median(self.seen))
        distances = np.abs(self.seen - centre)
        return centre, 1.4826 * float(np.median(distances[distances > 0])) if distances.any() else np.inf


def design_matrix(variables: list[Variable], values: Floats, use: Mask) -> Floats:
    """A column of ones, then the predictors made from the columns of `values` that `use` marks."""
    predictors = [variables[j].as_predictor(values[:, j]) for j in np.flatnonzero(use)]
    return np.column_stack([np.ones(len(values)), *predictors])

"""What chained equations know of a table: its columns as numbers, and the method and predictors of each."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mdlib.arrays import Floats
from mdlib.data.cells import columns_of, position_of, with_filled
from mdlib.errors import DataError
from mdlib.imputation.groups import count_groups
from mdlib.imputation.links import Links
from mdlib.imputation.methods import choose, is_identifier

MOST_TERMS = 2000


class Plan:
    """A chain's state is `values`, of shape (d, n), which leaves out the columns that are kept untouched.

    Its `terms` are the (p, n) predictors made from them: a row of ones, then the rows `spans[j]` for column j.
    """

    def __init__(
        self, frame: pd.DataFrame, pmm: bool | None, methods: Any, predictors: Any, bounds: Any
    ) -> None:
        self.frame, columns = frame, columns_of(frame)
        asked, named, limits = (_by_position(frame, given) for given in (methods, predictors, bounds))
        self.kept = {j: "as asked" for j, method in asked.items() if method == "keep"}
        self.kept |= {
            j: "an identifier" for j, c in enumerate(columns) if j not in asked and is_identifier(c)
        }
        self.positions = [j for j in range(len(columns)) if j not in self.kept]
        if not self.positions:
            raise DataError("Every column is an identifier, or is to be kept, so there is nothing to impute.")
        for_numbers = "moved" if pmm is None else "pmm" if pmm else "linear"
        self.choices = [choose(columns[j], asked.get(j), for_numbers, limits.get(j)) for j in self.positions]
        self.variables = [choice.variable for choice in self.choices]
        self.values = np.array([variable.values for variable in self.variables])
        self.missing = np.isnan(self.values)
        self._share_missing = self.missing.mean(axis=1)
        self.named = {k: self._find(named[j]) for k, j in enumerate(self.positions) if j in named}
        widths = [len(variable.levels) or 1 + variable.has_long_tail for variable in self.variables]
        if sum(widths) > MOST_TERMS:
            raise DataError(
                f"There are {sum(widths):,} columns and levels in all; the limit is {MOST_TERMS:,}."
            )
        self.spans = np.split(np.arange(1, 1 + sum(widths)), np.cumsum(widths)[:-1])

    def _find(self, names: Any) -> list[int]:
        names = names if pd.api.types.is_list_like(names) else [names]
        found = sorted({position_of(self.frame, name) for name in names})
        if unused := [self.frame.columns[j] for j in found if j in self.kept]:
            raise DataError(f"Column {unused[0]!r} is left untouched. To predict from it, give it a method.")
        return [self.positions.index(j) for j in found]

    @cached_property
    def links(self) -> Links:
        return Links(self.variables)

    def predictors(self, j: int, without: Collection[int] = ()) -> list[int]:
        """Those named, or all the others. If that would leave under a quarter of the rows spare, the best few."""
        others = [k for k in self.named.get(j, range(len(self.variables))) if k != j and k not in without]
        n_seen, sizes = len(self.variables[j].seen), {k: self._n_slopes(k, j) for k in others}
        # A predictor with holes of its own counts for more: its noise comes back with every sweep.
        load = sum(size * (1 + 10 * self._share_missing[k]) for k, size in sizes.items())
        if j in self.named or load <= min(0.75 * n_seen, n_seen - 4):
            return others
        chosen, room = [], n_seen / 5
        for k in self.links.best_first(j, others, n_seen):
            if sizes[k] <= room:
                chosen.append(k)
                room -= sizes[k]
        return sorted(chosen)

    def _n_slopes(self, k: int, j: int) -> int:
        """How many slopes column k takes in the regression of column j."""
        if not self.variables[k].levels:
            return len(self.spans[k])
        return max(int(np.count_nonzero(count_groups(self.variables[j], self.variables[k])[0])) - 1, 0)

    def terms(self, values: Floats) -> Floats:
        blocks = [variable.as_terms(own).T for variable, own in zip(self.variables, values)]
        return np.vstack([np.ones(values.shape[1]), *blocks])

    def filled(self, frame: pd.DataFrame, values: Floats) -> pd.DataFrame:
        columns = dict(zip(self.positions, (v.decode(own) for v, own in zip(self.variables, values))))
        return with_filled(frame, [columns.get(j) for j in range(frame.shape[1])])


def _by_position(frame: pd.DataFrame, given: Any) -> dict[int, Any]:
    if not isinstance(given, Mapping | None):
        raise TypeError(
            f"methods, predictors and bounds are dicts, with column names as keys; got {given!r}."
        )
    return {position_of(frame, name): value for name, value in (given or {}).items()}

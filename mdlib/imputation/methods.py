"""Which method suits a column, and why."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdlib.data.cells import refuse, refuse_column
from mdlib.data.levels import is_categorical
from mdlib.data.times import is_time
from mdlib.imputation.design import Variable
from mdlib.imputation.support import Support

METHODS = ("moved", "pmm", "linear", "logistic", "keep")
ID_NAME = re.compile(r"(.*[\W_])?(id|Id|ID)|.*[a-z](Id|ID)")
FEWEST_IDENTIFIERS = 20


class Choice(NamedTuple):
    variable: Variable
    support: Support
    method: str
    why: str


def is_identifier(column: pd.Series) -> bool:
    """Text that mostly differs from row to row, or values that all differ under a name such as `patient_id`."""
    if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
        return False
    if ID_NAME.fullmatch(str(column.name)) and column.nunique() == column.count() > 2:
        return True
    return is_categorical(column) and column.nunique() > max(column.count() / 2, FEWEST_IDENTIFIERS)


def choose(column: pd.Series, asked: str | None, for_numbers: str, bounds: Any) -> Choice:
    """The method that was `asked`, or else the one that suits the column."""
    if asked not in (None, *METHODS):
        refuse_column(column, f"is given the method {asked!r}, which is not one of {list(METHODS)}")
    is_pair = asked is None and bounds is None and _has_two_numbers(column)
    variable = Variable(column, as_levels=asked == "logistic" or is_pair)
    if n_levels := len(variable.levels):
        is_ordered = getattr(column.dtype, "ordered", False) and n_levels > 2
        allowed = ("moved", "pmm", "logistic") if is_ordered else ("logistic",)
        if asked not in (None, *allowed) or bounds is not None:
            refuse_column(column, f"is categorical, so it takes no bounds, and no method but {list(allowed)}")
        method = asked or (("pmm" if for_numbers == "pmm" else "moved") if is_ordered else "logistic")
        kind = f"{n_levels} {'ordered ' * is_ordered}level{'s' * (n_levels > 1)}"
        return Choice(variable, Support(variable.seen, (0, n_levels - 1)), method, kind)
    support = Support(variable.seen, _bounds(column, variable, bounds))
    method = asked or for_numbers
    kind = "dates or durations" if is_time(column) else "numbers" if method == "linear" else str(support)
    return Choice(variable, support, method, kind)


def _has_two_numbers(column: pd.Series) -> bool:
    # The first rows nearly always show a third value, and counting them all is slow.
    return column.dtype.kind in "fiu" and column.head(50).nunique() <= 2 and column.nunique() == 2


def _bounds(column: pd.Series, variable: Variable, given: Any) -> tuple[float, float] | None:
    if given is None:
        is_date = is_time(column) and not pd.api.types.infer_dtype(column).startswith("timedelta")
        return (variable.seen.min(), variable.seen.max()) if is_date else None
    if np.shape(given) != (2,):
        refuse_column(
            column, f"needs its bounds as a pair (low, high), with None for an open end; got {given!r}"
        )
    ends = variable.encode(pd.Series(list(given), name=column.name).replace([-np.inf, np.inf], np.nan))
    low, high = np.where(np.isnan(ends), [-np.inf, np.inf], ends)
    refuse(column, (variable.values < low) | (variable.values > high), f"is outside the bounds {given!r}")
    return low, high

"""Which method suits a column, and why."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdlib.data.cells import refuse, refuse_column
from mdlib.data.levels import MOST_LEVELS, is_categorical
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
    """Text that nearly always differs from row to row; or a column named like `patient_id` that marks no groups."""
    if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
        return False
    if ID_NAME.fullmatch(str(column.name)):
        return column.hasnans or column.nunique() > min(0.9 * len(column), MOST_LEVELS)
    if not is_categorical(column) or column.nunique() <= max(0.9 * column.count(), FEWEST_IDENTIFIERS):
        return False
    texts = column.dropna().astype(str)
    is_code = texts.str.isdigit().all() and texts.str.len().nunique() == 1
    if not is_code and pd.to_numeric(texts, errors="coerce").notna().all():
        refuse_column(column, f"holds numbers as text. Convert it with pd.to_numeric, or {_keep(column)}")
    return True


def _keep(column: pd.Series) -> str:
    return f"leave it untouched with methods={{{column.name!r}: 'keep'}}"


def choose(column: pd.Series, asked: str | None, for_numbers: str, bounds: Any) -> Choice:
    """The method that was `asked`, or else the one that suits the column."""
    if asked not in (None, *METHODS):
        refuse_column(column, f"is given the method {asked!r}, which is not one of {list(METHODS)}")
    if is_categorical(column) and column.dtype != object and column.nunique() > MOST_LEVELS:
        refuse_column(column, f"has over {MOST_LEVELS:,} levels. Merge some, or {_keep(column)}")
    if column.dtype.kind in "iu" and column.abs().gt(2**53).any():
        refuse_column(column, f"has whole numbers too large to compute with. Rescale it, or {_keep(column)}")
    # An identifier that repeats, as a patient's does over visits, marks groups.
    is_code = asked is bounds is None and (_has_two_numbers(column) or ID_NAME.fullmatch(str(column.name)))
    variable = Variable(column, as_levels=asked == "logistic" or bool(is_code))
    if n_levels := len(variable.levels):
        is_ordered = getattr(column.dtype, "ordered", False) and n_levels > 2
        allowed = ("moved", "pmm", "logistic") if is_ordered else ("logistic",)
        if asked not in (None, *allowed) or bounds is not None:
            refuse_column(column, f"is categorical, so it takes no bounds, and no method but {list(allowed)}")
        method = asked or (("pmm" if for_numbers == "pmm" else "moved") if is_ordered else "logistic")
        kind = f"{n_levels} {'ordered ' * is_ordered}level{'s' * (n_levels > 1)}"
        return Choice(variable, Support(variable.seen, (0, n_levels - 1)), method, kind)
    is_date = is_time(column) and not pd.api.types.infer_dtype(column).startswith("timedelta")
    if bounds is not None:
        bounds = _as_numbers(bounds, column, variable)
    elif is_date:
        bounds = variable.seen.min(), variable.seen.max()
    # Dates keep to those that occur, which may all be weekdays, or the first of a month.
    support = Support(variable.seen, bounds, has_steps=is_date)
    method = asked or for_numbers
    kind = "dates or durations" if is_time(column) else "numbers" if method == "linear" else str(support)
    return Choice(variable, support, method, kind)


def _has_two_numbers(column: pd.Series) -> bool:
    # The first rows nearly always show a third value, and counting them all is slow.
    return column.dtype.kind in "fiu" and column.head(50).nunique() <= 2 and column.nunique() == 2


def _as_numbers(given: Any, column: pd.Series, variable: Variable) -> tuple[float, float]:
    if np.shape(given) != (2,):
        refuse_column(
            column, f"needs its bounds as a pair (low, high), with None for an open end; got {given!r}"
        )
    ends = variable.encode(pd.Series(list(given), name=column.name).replace([-np.inf, np.inf], np.nan))
    low, high = np.where(np.isnan(ends), [-np.inf, np.inf], ends)
    refuse(column, (variable.values < low) | (variable.values > high), f"is outside the bounds {given!r}")
    return low, high

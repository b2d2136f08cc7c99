"""Dates and durations are quantities. Models see them as days: since 1970, for a date."""

import re
from typing import Any

import numpy as np
import pandas as pd

from mdlib.arrays import Floats
from mdlib.errors import DataError

DAY = pd.Timedelta(days=1)
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
CLOCK = r"\d{1,3}:\d\d(:\d\d(\.\d+)?)?"
SPELLINGS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?([-/.])\d\d?\2(\d{4}|\d\d)",
    rf"(\d\d?[- ]{MONTH}[- ]|{MONTH} \d\d?, )(\d{{4}}|\d\d)",
)
WRITTEN = re.compile(rf"({'|'.join(SPELLINGS)})([ T]{CLOCK}.*)?|{CLOCK}", re.IGNORECASE)
DATES = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%b-%Y",
    "%d %b %Y",
)
FORMATS = [date + clock for date in DATES for clock in ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S")]


def is_time(column: pd.Series) -> bool:
    """Does the column hold dates or durations, as such or as text? A `category` never does."""
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return False
    kind = pd.api.types.infer_dtype(column)
    if kind == "string":
        return column.notna().any() and all(map(WRITTEN.fullmatch, column.dropna()))
    return kind in ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64")


def _times(column: pd.Series) -> tuple[pd.Series, str | None]:
    """The column as datetime64 or timedelta64, and its format if it was text."""
    kind = pd.api.types.infer_dtype(column)
    if kind == "period":
        return column.dt.to_timestamp(), None
    if kind not in ("string", "time"):
        return (pd.to_timedelta if kind.startswith("timedelta") else pd.to_datetime)(column), None
    texts = column.dropna().drop_duplicates().astype(str).array
    fitting = FORMATS
    for sample in (texts[:1], texts):
        fitting = [
            form for form in fitting if pd.to_datetime(sample, format=form, errors="coerce").notna().all()
        ]
    if len(fitting) != 1:
        raise DataError(
            f"Column {column.name!r} holds dates or times, such as {texts[0]!r}, whose format is "
            "not certain. Convert it with pd.to_datetime or pd.to_timedelta; if they are labels, to a `category`."
        )
    return pd.to_datetime(column, format=fitting[0]), fitting[0]


def _origin(times: pd.Series) -> Any:
    return pd.Timedelta(0).as_unit("s") if times.dtype.kind == "m" else pd.Timestamp("1970", tz=times.dt.tz)


def to_days(column: pd.Series) -> Floats:
    times, _ = _times(column)
    return ((times - _origin(times)) / DAY).to_numpy(float, na_value=np.nan, copy=True)


def from_days(days: Floats, like: pd.Series) -> pd.Series:
    """`days` in the form of the column `like`, and no finer than it: whole days if it has only those."""
    times, form = _times(like)
    clock = times if times.dtype.kind == "m" else times.dt.tz_localize(None)
    seen = clock.dropna()
    step = next((step for step in ("D", "h", "min", "s", "ms") if seen.dt.floor(step).eq(seen).all()), "us")
    drawn = _origin(times) + pd.Series((days * 86_400e6).round().astype("timedelta64[us]"))
    # Rounding to the local day needs a rule for the hour that summer time skips or repeats.
    drawn = drawn.dt.round(step, np.ones(len(days), dtype=bool), "shift_forward")
    if form:
        return drawn.dt.strftime(form)
    if isinstance(like.dtype, pd.PeriodDtype):
        return drawn.dt.to_period(like.dtype.freq)
    return drawn.dt.date if pd.api.types.infer_dtype(like) == "date" else drawn

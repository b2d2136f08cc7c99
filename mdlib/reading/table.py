"""`read_table`: a text, Excel, Stata or SPSS file, with missing, interval, set and rank cells."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mdlib.errors import DataError
from mdlib.reading.labelled import READERS, read_labelled
from mdlib.reading.layout import find_separator
from mdlib.reading.text import Options, read_text
from mdlib.reading.workbook import read_workbook

MOST_BYTES = 200_000_000
UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".sas7bdat", ".rds", ".rdata", ".parquet", ".zip", ".gz")


def read_table(
    path: str | Path,
    missing: Any = (),
    text: Any = (),
    decimal: str | None = None,
    encoding: str | None = None,
    *,
    sheet: str | None = None,
    labels: bool = True,
    keep_empty: bool | None = None,
) -> pd.DataFrame:
    """Read a table whose first row, after any title, names the columns.

    `?`, `NA` or nothing is a missing cell, and so is any further code in `missing`, such as -99.
    `[0.25 0.45]` or `[0.25:0.45]` becomes a `pd.Interval`, `{red,green}` a frozenset, and
    `beer > soda > water` a tuple. The columns named in `text` are kept as typed. The separator and
    the `decimal` mark are worked out from the file; where that is ambiguous, an error says so.

    A row of empty cells is skipped, unless `keep_empty` is true or the table has only one column.
    `sheet` picks one from a workbook. Stata's and SPSS's codes become their `labels`, unless that is false.
    """
    path = Path(path)
    if path.stat().st_size > MOST_BYTES:
        raise DataError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; got {decimal!r}.")
    text, missing = ([given] if np.isscalar(given) else list(given) for given in (text, missing))
    suffix, options = path.suffix.lower(), Options(missing, text, decimal, keep_empty)
    if suffix in UNREAD:
        raise DataError(f"{path.name} is of a kind that is not read. Save it as .csv, .xlsx, .dta or .sav.")
    if suffix in READERS:
        return read_labelled(path, missing, labels, encoding)
    if suffix in (".xlsx", ".xlsm"):
        return read_workbook(path, sheet, options)
    try:
        content = path.read_text(encoding or "utf-8-sig")
    except UnicodeError:
        raise DataError(
            f"{path.name} is not {encoding or 'UTF-8'} text. Save it as CSV UTF-8, or pass encoding=."
        ) from None
    return read_text(content, find_separator(content), options)

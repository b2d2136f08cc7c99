"""`read_table`: a CSV or TSV file with missing, interval, set and rank cells."""

from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from mdlib.data.layout import find_separator, find_table
from mdlib.data.levels import members
from mdlib.data.notation import MISSING, number, numerals, parse, resembles_number
from mdlib.errors import DataError

MOST_BYTES = 200_000_000


def read_table(
    path: str | Path,
    missing: Any = (),
    text: Any = (),
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read a table whose first row, after any title, names the columns.

    `?`, `NA` or nothing is a missing cell, and so is any further code in `missing`, such as -99.
    `[0.25 0.45]` or `[0.25:0.45]` becomes a `pd.Interval`, `{red,green}` a frozenset, and
    `beer > soda > water` a tuple. The columns named in `text` are kept as typed. The separator and
    the `decimal` mark are worked out from the file; where that is ambiguous, an error says so.
    """
    path = Path(path)
    if path.stat().st_size > MOST_BYTES:
        raise DataError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; got {decimal!r}.")
    try:
        content = path.read_text(encoding)
    except UnicodeError:
        raise DataError(
            f"{path.name} is not {encoding} text. Save it as CSV UTF-8, or pass encoding=."
        ) from None
    separator = find_separator(content)
    names, rows = find_table(content, separator)
    text, missing = ([given] if np.isscalar(given) else list(given) for given in (text, missing))
    if unknown := set(text) - set(names):
        raise DataError(f"text names {sorted(unknown)}, but the columns are {names}.")
    cells = pd.DataFrame([row.cells for row in rows], [row.line for row in rows], names, dtype=object)
    codes = MISSING | {str(code).lower() for code in missing}
    cells = cells.mask(cells.map(lambda cell: cell.lower() in codes))
    decimal = decimal or _find_decimal(cells.drop(columns=list(text)), separator)
    lost = {number(code, ".") for code in codes} - {None}
    table = pd.DataFrame(
        {name: cells[name] if name in text else _parse_column(cells[name], decimal, lost) for name in names}
    )
    table = table.infer_objects()
    # R and pandas save their row labels as a first column with no name.
    return table.set_index("").rename_axis(None) if names[0] == "" else table.reset_index(drop=True)


def _stop(column: pd.Series, cell: str, cause: str) -> NoReturn:
    position = int(np.argmax(column == cell))
    raise DataError(
        f"Column {column.name!r}, row {position + 1} (line {column.index[position]}): {cell!r} {cause}."
    )


def _find_decimal(cells: pd.DataFrame, separator: str) -> str:
    """The mark that the file's numbers need. 1,234 alone could be either."""
    votes, doubtful = {".": 0, ",": 0}, None
    for _, column in cells.items():
        for cell in column.dropna().unique():
            for part in numerals([cell]) if "," in cell or "." in cell else []:
                point, comma = number(part, "."), number(part, ",")
                if (point is None) != (comma is None):
                    votes["." if comma is None else ","] += 1
                # Where commas do not serve as decimal marks, nobody reads 1.234 as a thousand.
                elif point != comma and ("," in part or separator == ";"):
                    doubtful = doubtful or (column, cell)
    if doubtful and not any(votes.values()):
        _stop(*doubtful, "may have a decimal mark or a thousands separator. Pass decimal='.' or decimal=','")
    return "," if votes[","] > votes["."] else "."


def _parse_column(column: pd.Series, decimal: str, lost: set[Any]) -> pd.Series:
    as_text = f"If the column is text, pass text=[{column.name!r}]"
    values = {}
    for cell in column.dropna().unique():
        try:
            values[cell] = np.nan if (value := parse(cell, decimal)) in lost else value
        except ValueError as error:
            _stop(column, cell, f"{error}. {as_text}")
    words = [cell for cell, value in values.items() if any(isinstance(v, str | bool) for v in members(value))]
    ranks = [cell for cell, value in values.items() if isinstance(value, tuple)]
    if words and (len(words) + len(ranks) < len(values) or all(map(resembles_number, words))):
        _stop(column, words[0], f"is not a number. Correct it, or pass missing=[{words[0]!r}]. {as_text}")
    if ranks and len(ranks) < len(values):
        stray = next(cell for cell in values if cell not in ranks)
        _stop(column, stray, f"is not a rank, as {ranks[0]!r} is. {as_text}")
    spellings: dict[str, str] = {}
    for cell in words:
        for level in members(values[cell]):
            if isinstance(level, str) and (other := spellings.setdefault(level.casefold(), level)) != level:
                _stop(
                    column, cell, f"differs from {other!r} only in letter case. Use one spelling. {as_text}"
                )
    parsed = pd.Series([values.get(cell, np.nan) for cell in column], column.index, dtype=object)
    return (
        parsed.astype("boolean") if values and all(isinstance(v, bool) for v in values.values()) else parsed
    )

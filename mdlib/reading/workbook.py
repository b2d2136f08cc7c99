"""Excel workbooks. A sheet is read as the text file that it would be saved as, and keeps its dates."""

import datetime
import warnings
import zipfile
from itertools import dropwhile
from pathlib import Path
from typing import Any

import pandas as pd

from mdlib.errors import DataError
from mdlib.reading.layout import joined
from mdlib.reading.text import Options, read_text

MOST_UNZIPPED_BYTES, MOST_CELLS = 500_000_000, 20_000_000


def read_sheets(path: Path, most_bytes: int = MOST_UNZIPPED_BYTES) -> dict[str, list[tuple[Any, ...]]]:
    """Each sheet's rows of values, by its name."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > most_bytes:
                raise DataError(f"{path.name} unpacks to more than {most_bytes // 10**6} MB.")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                # The size that a sheet declares is often wrong.
                sheet.reset_dimensions()
            return {sheet.title: list(map(_trimmed, sheet.values)) for sheet in sheets}
    except DataError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise DataError(f"{path.name} is not a whole .xlsx workbook ({error}).") from None


def read_workbook(path: Path, sheet: str | None, options: Options) -> pd.DataFrame:
    sheets = {name: rows for name, rows in read_sheets(path).items() if any(rows)}
    if sheet not in sheets and (sheet is not None or len(sheets) != 1):
        raise DataError(f"{path.name} has data on the sheets {list(sheets)}. Name one, with sheet=.")
    rows = sheets[sheet or next(iter(sheets))]
    while not rows[-1]:
        rows.pop()
    width = max(map(len, rows))
    if width * len(rows) > MOST_CELLS:
        raise DataError(
            f"The sheet spans {len(rows):,} rows and {width:,} columns; the limit is {MOST_CELLS:,} cells."
        )
    spelled = [[*map(_spell, row), *[None] * (width - len(row))] for row in rows]
    originals = {text: cell for pair in zip(spelled, rows) for text, cell in zip(*pair) if text is not cell}
    table = read_text(joined(spelled, "\t"), "\t", options)
    for name, column in table.items():
        if name in options.text:
            table[name] = column.map(lambda text: str(originals.get(text, text)), na_action="ignore")
        elif column.dtype.kind == "O" and column.dropna().map(originals.__contains__).all():
            table[name] = column.astype(object).map(originals.get).infer_objects()
    return table


def _spell(cell: Any) -> Any:
    """1.25 is spelled 125e-2, which means the same whatever decimal mark the sheet's text has."""
    if isinstance(cell, float):
        digits, _, exponent = repr(cell).partition("e")
        return f"{digits.replace('.', '')}e{int(exponent or 0) - len(digits.partition('.')[2])}"
    return str(cell) if isinstance(cell, datetime.date | datetime.timedelta) else cell


def _trimmed(row: Any) -> tuple[Any, ...]:
    """`row` without the empty cells at its end, which formatting alone can add by the thousand."""
    return tuple(dropwhile(lambda cell: cell in (None, ""), reversed(row)))[::-1]

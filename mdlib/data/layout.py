"""Finding the table in a text file: its separator, its header and its rows."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mdlib.data.notation import MISSING, number
from mdlib.errors import DataError

SEPARATORS = "\t;|,"
MOST_COLUMNS = 10_000
CLOSERS = {"{": "}", "[": "]"}


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, leaving out a spreadsheet's `sep=` line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for fields in reader:
            cells = [cell.strip() for cell in _rejoined(fields, separator)]
            if any(cells) and not (line == 1 and cells[0].lower().startswith("sep=")):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"Line {line} cannot be read ({error}). Is a quotation mark unmatched?") from None


def _rejoined(fields: list[str], separator: str) -> Iterator[str]:
    """Undo the split of an unquoted {red,green} or [1, 2]."""
    rest = iter(fields)
    for field in rest:
        closer = CLOSERS.get(field.lstrip()[:1])
        while closer and closer not in field and (more := next(rest, None)) is not None:
            field += f"{separator} {more}"
        yield field


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells in a row (the larger, in a tie), and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def find_separator(text: str) -> str:
    """The separator that splits the most of the first rows into one number of cells."""

    def agreement(separator: str) -> int:
        try:
            width, count = _usual_width(list(islice(read_rows(text[:1_000_000], separator), 50)))
        except DataError:
            return -1
        return count if width > 1 else 0

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) > 0 else ","


def find_table(text: str, separator: str) -> tuple[list[str], list[Row]]:
    """The column names, and the rows under them, all of one length."""
    rows = list(read_rows(text, separator))
    width, _ = _usual_width(rows)
    if width > MOST_COLUMNS:
        raise DataError(f"The file has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
    used = {j for row in rows if len(row.cells) == width for j, cell in enumerate(row.cells) if cell}
    first = next((i for i, row in enumerate(rows) if not _is_title(row.cells, width, used)), len(rows))
    if len(rows) - first < 2:
        raise DataError("The file needs a row of column names, and at least one row of data.")
    header, *body = rows[first:]
    if all(name.lower() in MISSING or number(name, ".") is not None for name in header.cells):
        raise DataError(f"Line {header.line} should name the columns, but holds numbers. Add a row of names.")
    named = max(j for j, name in enumerate(header.cells) if name) + 1
    for line, cells in body:
        if len(cells) < named or any(cells[named:]):
            raise DataError(
                f"Line {line} has {len(cells)} cells, but line {header.line} names {named} columns. Write ? for "
                f"a missing value, quote a cell that holds {separator!r}, and remove notes below the table."
            )
        if cells[0].lower().rstrip(":") in ("total", "totals", "grand total") and line == body[-1].line:
            raise DataError(f"Line {line} is a row of totals, not an individual. Remove it.")
    kept = [j for j in range(named) if header.cells[j] or any(row.cells[j] for row in body)]
    names = [header.cells[j] for j in kept]
    if "" in names[1:] or len(set(names)) < len(names):
        raise DataError(f"Line {header.line}: each column needs a name of its own, but they are {names}.")
    return names, [Row(line, [cells[j] for j in kept]) for line, cells in body]


def _is_title(cells: list[str], width: int, used: set[int]) -> bool:
    """A title, or a note, fills few of the table's columns."""
    filled = sum(map(bool, cells))
    if cells[0].startswith("#") and filled < len(used):
        return True
    if len(cells) < width:
        return filled <= max(2, len(used) / 2) and filled < len(used)
    # A header may leave its first name out, over a column of row labels.
    return filled + (not cells[0]) < len(used) and filled <= len(used) / 2

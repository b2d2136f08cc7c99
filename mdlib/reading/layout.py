"""Finding the table in a text file: its separator, its header and its rows."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mdlib.arrays import Ints, Mask
from mdlib.errors import DataError
from mdlib.reading.notation import MISSING, number

SEPARATORS = "\t;|,"
MOST_COLUMNS = 10_000
CLOSERS = {"{": "}", "[": "]"}
LINE = re.compile(r".*\n|.+")
MARKED_HOLE = re.compile(
    f'^"?({"|".join(map(re.escape, MISSING - {""}))})"?$'.encode(), re.IGNORECASE | re.MULTILINE
)
SAMPLE_ROWS = 100


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    names: list[str]
    body: bytes  # UTF-8 text, with a cell for each name in every row
    lines: Ints  # the line in the file of each row that is kept
    skipped: set[int]  # the other rows of `body`


# The names and the text under them; and for each row its line, its number of cells, and if it holds anything.
Body = tuple[list[str], bytes, Ints, Ints, Mask]


def read_rows(text: str, separator: str, with_empty: bool = False) -> Iterator[Row]:
    """The rows that hold anything, or all of them, leaving out a spreadsheet's `sep=` line."""
    lines = (match[0] for match in LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line, has_brackets = 1, any(opener in text for opener in CLOSERS)
    try:
        for fields in reader:
            cells = list(map(str.strip, _rejoined(fields, separator) if has_brackets else fields))
            if (any(cells) or with_empty) and not (line == 1 and "".join(cells).lower().startswith("sep=")):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"Line {line} cannot be read ({error}). Is a quotation mark unmatched?") from None


def joined(rows: Iterable[Sequence[Any]], separator: str) -> str:
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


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


def find_table(text: str, separator: str, keep_empty: bool | None) -> Table:
    """The column names, and the rows under them.

    A blank line is spacing, and so by default is a row of empty cells. In a table of one column, both are holes,
    unless the file is double spaced or marks its holes in another way.
    """
    names, body, lines, widths, is_filled = _regular(text, separator) or _tidied(text, separator)
    is_inside = lines <= lines[is_filled][-1]
    is_empty = (widths > 0) & ~is_filled
    if len(names) == 1 and keep_empty is not False:
        is_double_spaced = len(lines) > 3 and not widths[::2].any()
        marks_holes = (is_empty & is_inside).any() or MARKED_HOLE.search(body)
        kept = (widths > 0) | (is_inside & (not is_double_spaced and not marks_holes))
    else:
        is_empty &= widths > 1
        kept = is_filled | (is_empty & bool(keep_empty))
        if keep_empty is None and len(doubtful := lines[is_empty & is_inside]):
            warnings.warn(
                f"Skipped {len(doubtful)} row(s) of empty cells, from line {doubtful[0]}. If they are individuals "
                "with nothing observed, pass keep_empty=True; if they are spacing, keep_empty=False.",
                stacklevel=4,
            )
    return Table(names, body, lines[kept], set(np.flatnonzero(~kept).tolist()))


def _regular(text: str, separator: str) -> Body | None:
    """Most files need no tidying below their header. Counting separators shows that without splitting a row."""
    first_rows, text = list(islice(read_rows(text, separator), SAMPLE_ROWS)), text.rstrip("\n")
    try:
        last = list(read_rows(text[text.rfind("\n") + 1 :], separator))
        header, kept = _find_header([*first_rows, *(Row(0, row.cells) for row in last)], separator)
    except DataError:
        return None
    body, mark = b"".join(text.encode().split(b"\n", header.line)[header.line :]), separator.encode()
    bare = re.sub(rb'"[^"\n]*"', b"", body) if b'"' in body else body
    if not last or len(kept) < len(header.cells) or any(special in bare for special in b'"[{'):
        return None
    widths = (1 + _lengths(bare.translate(None, bytes(set(range(256)) - {*mark, *b"\n"})))) * (
        _lengths(body) > 0
    )
    is_filled = _lengths(body.translate(None, mark + b' \t"')) > 0
    if not is_filled.any() or np.any((widths != len(kept)) & (widths > 0)):
        return None
    return header.cells, body, header.line + 1 + np.arange(len(widths)), widths, is_filled


def _lengths(text: bytes) -> Ints:
    """The length of each line."""
    return (
        np.diff(np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")), prepend=-1, append=len(text)) - 1
    )


def _tidied(text: str, separator: str) -> Body:
    rows = list(read_rows(text, separator, with_empty=True))
    header, kept = _find_header([row for row in rows if any(row.cells)], separator)
    rows = [row for row in rows if row.line > header.line]
    cells = ([row.cells[j] for j in kept] if any(row.cells) else [""] * len(kept) for row in rows)
    lines, widths, is_filled = np.array([(row.line, len(row.cells), any(row.cells)) for row in rows]).T
    return [header.cells[j] for j in kept], joined(cells, separator).encode(), lines, widths, is_filled > 0


def _find_header(rows: list[Row], separator: str) -> tuple[Row, list[int]]:
    """The header, and the columns that are in use. Checks that the rows under it fit it."""
    width, _ = _usual_width(rows)
    if width > MOST_COLUMNS:
        raise DataError(f"The file has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
    used = {j for row in rows if len(row.cells) == width for j, cell in enumerate(row.cells) if cell}
    first = next((i for i, row in enumerate(rows) if not _is_title(row.cells, width, used)), len(rows))
    if len(rows) - first < 2:
        raise DataError("The file needs a row of column names, and at least one row of data.")
    header, *body = rows[first:]
    if (
        first
        and len(above := rows[first - 1].cells) == width - 1
        and all(above)
        and any(map(_is_value, filter(None, header.cells)))
    ):
        raise DataError(
            f"Line {rows[first - 1].line} has one cell fewer than the rows below. If it names the columns after a "
            "column of row labels, as R writes them, put a separator before it. If it is a title, remove it."
        )
    if all(map(_is_value, header.cells)):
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
    return header, kept


def _is_value(cell: str) -> bool:
    return cell.lower() in MISSING or number(cell, ".") is not None


def _is_title(cells: list[str], width: int, used: set[int]) -> bool:
    """A title, or a note, fills few of the table's columns."""
    filled = sum(map(bool, cells))
    if cells[0].startswith("#") and filled < len(used):
        return True
    if len(cells) < width:
        return filled <= max(2, len(used) / 2) and filled < len(used)
    # A header may leave its first name out, over a column of row labels.
    return filled + (not cells[0]) < len(used) and filled <= len(used) / 2

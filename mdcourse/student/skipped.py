"""Advice on a NameError that comes of skipping a cell, as a workshop does when it skips a section."""

import contextlib
import symtable
from pathlib import Path
from typing import Any

from mdcourse.checking.verdicts import wrapped
from mdcourse.intake.files import Unusable
from mdcourse.intake.notebook import read_cells

ADVICE = "○ `{}` comes from a cell further up. Choose Run ▸ Run All Above Selected Cell, and then run this one again."


def advise(folder: Path, result: Any) -> None:
    error = result and result.error_in_exec
    if not (isinstance(error, NameError) and error.name):
        return
    for path in folder.glob("*.ipynb"):
        with contextlib.suppress(OSError, Unusable, ValueError):
            sources = [cell.source for cell in read_cells(path.read_bytes()) if cell.is_code]
            above = sources[: sources.index(result.info.raw_cell)]
            if any(error.name in _defined_by(source) for source in above):
                return print(wrapped(ADVICE.format(error.name)))


def _defined_by(source: str) -> set[str]:
    try:
        table = symtable.symtable(source, "cell", "exec")
    except SyntaxError:
        return set()
    return {own.get_name() for own in table.get_symbols() if own.is_assigned() or own.is_imported()}

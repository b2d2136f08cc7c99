"""A pytest plugin that makes nbval compare figures, which it otherwise ignores."""

import os
from functools import partial
from typing import Any

import pytest

from mdcourse.figure_data import MIME_TYPE, differences


def pytest_configure() -> None:
    # Whether a progress line appears depends on the machine's speed, not on the lesson.
    os.environ["MDLIB_PROGRESS"] = "0"
    # As in a student's kernel. The workers' threads would otherwise wait on each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    for cell in items:
        if type(cell).__name__ == "IPyNbCell":
            # A notebook's cells share a kernel, so one worker must run them all.
            cell.add_marker(pytest.mark.xdist_group(cell.path.stem))
            cell.compare_outputs = partial(_compare_outputs, cell, cell.compare_outputs)
            # nbval passes a cell that has no stored run, whatever it prints.
            cell.cell.execution_count = cell.cell.execution_count or 0


def _figures(outputs: list[Any]) -> list[Any]:
    return [output["data"].get(MIME_TYPE) for output in outputs if "image/png" in output.get("data", {})]


def _compare_outputs(cell: Any, compare_text: Any, fresh: list[Any], stored: list[Any]) -> bool:
    if not compare_text(fresh, stored, skip_compare=(*cell.parent.skip_compare, MIME_TYPE)):
        return False
    old, new = _figures(stored), _figures(fresh)
    if None in old + new or len(old) != len(new):
        cell.comparison_traceback = ["A figure has no plotted data. Call prepare() first, rerun and save."]
    else:
        cell.comparison_traceback = [line for pair in zip(old, new) for line in differences(*pair)]
    return not cell.comparison_traceback

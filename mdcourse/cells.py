"""Reading a lesson, and telling its kinds of cell apart."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from mdcourse.errors import CourseError
from mdcourse.prediction import ASKS

# nbformat takes over a second to import, which a student's kernel is spared.
if TYPE_CHECKING:
    from nbformat import NotebookNode

# All that a student is given of a test cell.
VISIBLE_CHECK = re.compile(r'check\("(\w+)"\)')
# What earlier releases put in a written answer. Today's is empty, which JupyterLab opens as a box to type in.
PLACEHOLDER = "YOUR ANSWER HERE"
HOW_TO_ANSWER = "*To answer: click the cell below, press **Enter**, and type. **Shift+Enter** finishes.*"
SCHEME = ["=== BEGIN MARK SCHEME ===", "=== END MARK SCHEME ==="]
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
IN_AN_EXAM, IN_PRACTICE = ', use="exam")', ', use="practice")'  # how their summary cells end
DATA_ID = "-data"  # ends the id of the cell that has a problem's data
SUMMARY_ID, SUMMARY_HEADING = "your-points", "# Your points: save the notebook, then run this cell."


def read_notebook(path: Path) -> NotebookNode:
    import nbformat

    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a valid notebook: {error}") from error


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_grade(cell: NotebookNode) -> bool:
    """This and `is_solution` are nbgrader's, which takes a second to import."""
    return cell.metadata.get("nbgrader", {}).get("grade", False)


def is_solution(cell: NotebookNode) -> bool:
    return cell.metadata.get("nbgrader", {}).get("solution", False)


def is_answer(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_solution(cell)


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def is_written(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and is_grade(cell) and is_solution(cell)


def is_prediction(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(ASKS.search(cell.source))


def title_of(statement: str) -> str:
    """Of the task that a Markdown cell ends with, less its points."""
    return statement.rpartition("### ")[2].partition("\n")[0].rsplit(" (", 1)[0]


def is_cover(cell: NotebookNode) -> bool:
    return "cover" in cell.metadata.get("tags", [])


def is_worked(cell: NotebookNode) -> bool:
    """Students do not get it."""
    return "worked" in cell.metadata.get("tags", [])


def without_markers(solution: str) -> str:
    return re.sub(r"\n *### (BEGIN|END) SOLUTION", "", solution)


def is_slider(cell: NotebookNode) -> bool:
    return "skip-execution" in cell.metadata.get("tags", [])


def images(cell: NotebookNode) -> list[str]:
    return [out.data["image/png"] for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]

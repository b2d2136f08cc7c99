"""Reading a lesson, and telling its kinds of cell apart."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mdcourse.errors import CourseError

# All that a student is given of a test cell, and of a written answer.
VISIBLE_CHECK = re.compile(r'check\("(\w+)"\)')
PLACEHOLDER = "YOUR ANSWER HERE"


def read_notebook(path: Path) -> NotebookNode:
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


def is_cover(cell: NotebookNode) -> bool:
    return "cover" in cell.metadata.get("tags", [])


def is_slider(cell: NotebookNode) -> bool:
    return "skip-execution" in cell.metadata.get("tags", [])


def images(cell: NotebookNode) -> list[str]:
    return [out.data["image/png"] for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]

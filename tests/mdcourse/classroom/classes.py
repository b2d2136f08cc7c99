"""Making classes, grading them, and reading the results."""

import csv
import json
import shutil

import nbformat
import pytest

from mdcourse.cli import main
from mdcourse.classroom.sample import answered
from tests.mdcourse.lessons import graded_cell

LESSON, FULL = "05_em", 12
needs_sandbox = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="grading needs bubblewrap, which is not on the PATH"
)


def with_answer(body, before="", name="em_update"):
    """A right notebook, but for the body of its first exercise (1 point), and a cell of its own above that."""
    notebook = answered(LESSON)
    cell = graded_cell(notebook, name)
    if body:
        cell.source = "def em_update(observed, n_missing, mu):\n    " + body.replace("\n", "\n    ")
    if before:
        notebook.cells.insert(notebook.cells.index(cell), nbformat.v4.new_code_cell(before))
    return notebook


def hand_in(folder, student, content, file=f"{LESSON}.ipynb"):
    (folder / student).mkdir(parents=True, exist_ok=True)
    (folder / student / file).write_bytes(
        content if isinstance(content, bytes) else json.dumps(content).encode()
    )


def grade(tmp, *options, lesson=LESSON):
    """Grade tmp/in into tmp/class. Returns the exit status, and the rows of grades.csv by student."""
    status = main(["grade", lesson, str(tmp / "in"), "--class", str(tmp / "class"), *map(str, options)])
    return status, rows_of(tmp / "class", lesson)


def rows_of(folder, lesson=LESSON):
    with open(folder / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file) if row["lesson"] == lesson}


def feedback_of(folder, row):
    return (folder / "feedback" / row["id"] / LESSON / f"{LESSON}.html").read_text("utf-8")

"""A lesson as the grader sees it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mdcourse.cells import HOW_TO_ANSWER, grade_id, is_answer, is_prediction, is_test, is_written, title_of
from mdcourse.errors import CourseError
from mdcourse.prediction import Guess, written_in

if TYPE_CHECKING:
    from nbformat import NotebookNode

# A line of the summary cell. It holds points, and a change of points must not make a notebook be graded again.
LISTED_PART = re.compile(r"^    \('[^']*', .*, (True|False)\),$", re.MULTILINE)


class Prediction(NamedTuple):
    question: str
    right: Guess


def bare_line(line: str) -> str:
    """Without an image's address, which some editors rewrite, or the packed checks, or the summary's list."""
    line = LISTED_PART.sub("", line)
    return re.sub(r"(\]\()attachment:[^)]*|(check.loaded\()[^)]*", r"\1\2", line).strip()


def lines_of(notebook: NotebookNode) -> set[str]:
    return {bare_line(line) for cell in notebook.cells for line in cell.source.splitlines()}


def retired_lines(retired: Iterable[str], old: Path, new: bytes) -> list[str]:
    """The lines that earlier releases had and the `new` one lacks. They are not a student's own words."""
    from nbformat import v4

    before = lines_of(v4.reads(old.read_text("utf-8"))) if old.exists() else set()
    return sorted({*retired, *before} - lines_of(v4.reads(new.decode())))


class Lesson:
    """`solution` is the instructor's copy, with any private tests, and `released` is made from it.

    Students may have started from one of the `others` instead, or from one with the `retired` lines.
    `graded` has the text of the cells as the gradebook has it,
    with the checks compiled, and `files` has the lesson's data.
    """

    def __init__(
        self,
        name: str,
        solution: NotebookNode,
        released: NotebookNode,
        *others: NotebookNode,
        graded: dict[str, str] | None = None,
        files: dict[str, bytes] | None = None,
        retired: Iterable[str] = (),
    ) -> None:
        self.name, self.released, cells = name, released, solution.cells
        self.graded, self.files, self._retired = graded or {}, files or {}, retired
        self.setup: str = next(cell.source for cell in cells if grade_id(cell) == "setup")
        self.tests = {grade_id(answer): test for answer, test in zip(cells, cells[1:]) if is_answer(answer)}
        self.solutions = {grade_id(cell): cell.source for cell in cells if is_answer(cell)}
        self.written = {grade_id(cell): cell for cell in cells if is_written(cell)}
        self.points = {
            grade_id(cell): float(cell.metadata.nbgrader.points)
            for cell in cells
            if is_test(cell) or is_written(cell)
        }
        # The gradebook knows an exercise by its test cell's id, and a written answer by its own name.
        self.cell_ids = {name: grade_id(cell) for name, cell in (self.tests | self.written).items()}
        self.names = {cell_id: name for name, cell_id in self.cell_ids.items()}
        # The Markdown just above each graded cell, from its last heading on.
        self.statements = {
            grade_id(cell): above.source.removesuffix(HOW_TO_ANSWER).rpartition("### ")[2]
            for above, cell in zip(released.cells, released.cells[1:])
            if grade_id(cell) in self.cell_ids
        }
        given = [cell for notebook in (released, *others) for cell in notebook.cells]
        self.given_text = {LISTED_PART.sub("", cell.source).strip() for cell in given}
        self.given_ids = {cell.id for cell in given}
        self.predictions = {
            cell.id: Prediction(above.source.rpartition("**Predict.**")[2].strip().split("\n\n")[0], right)
            for above, cell in zip(cells, cells[1:])
            if is_prediction(cell) and (right := written_in(cell.source))
        }
        self.prediction_cells = {cell.id: cell.source for cell in given if is_prediction(cell)}
        self.prediction_ids = {*self.prediction_cells, *(cell.id for cell in given if cell.source[:1] == "✎")}
        self.namespace: dict[str, Any] = {}
        # Of an exam's paper: its serial number, those of all the papers, and each part's problem and story.
        self.serial, self.serials, self.problems = "", frozenset[str](), dict[str, tuple[str, str]]()

    @cached_property
    def given_lines(self) -> set[str]:
        return {bare_line(line) for text in self.given_text for line in text.splitlines()} | {*self._retired}

    def load_checks(self, folder: Path) -> None:
        """Fill `namespace` with what the tests may use. The set-up cell is the instructor's own code."""
        try:
            with contextlib.chdir(folder), contextlib.redirect_stdout(None):
                exec(self.graded["setup"], self.namespace)
        except Exception as error:
            raise CourseError(f"The set-up cell of {self.name} raised {error!r}.") from error

    def title(self, name: str) -> str:
        return title_of(self.statements[name])

    def task(self, name: str) -> str:
        """Without its heading and its hints."""
        return self.statements[name].partition("\n")[2].partition("<details>")[0]

    def heading(self, name: str) -> str:
        return f"### {self.title(name)}"

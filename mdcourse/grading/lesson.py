"""A lesson as the grader sees it."""

import hashlib
import inspect
import sys
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from mdcourse.cells import grade_id, is_answer, is_test, is_written
from mdcourse.checking import Checks


@dataclass
class Lesson:
    """`solution` is the instructor's copy, with any private tests; `released` is made from it."""

    name: str
    solution: NotebookNode
    released: NotebookNode

    def __post_init__(self) -> None:
        cells = self.solution.cells
        self.setup: str = next(cell.source for cell in cells if grade_id(cell) == "setup")
        self.tests = {grade_id(answer): test for answer, test in zip(cells, cells[1:]) if is_answer(answer)}
        self.written = {grade_id(cell): cell for cell in cells if is_written(cell)}
        self.points = {
            grade_id(cell): float(cell.metadata.nbgrader.points)
            for cell in cells
            if is_test(cell) or is_written(cell)
        }
        # The gradebook knows an exercise by its test cell's id, and a written answer by its own name.
        self.cell_ids = {name: grade_id(cell) for name, cell in (self.tests | self.written).items()}
        self.names = {cell_id: name for name, cell_id in self.cell_ids.items()}
        self.given_text = {cell.source.strip() for cell in self.released.cells}
        self.given_ids = {cell.id for cell in self.released.cells}
        # What the tests may use. The set-up cell is the instructor's own code.
        self.namespace: dict[str, Any] = {}
        exec(self.setup, self.namespace)
        self.checks: Checks = self.namespace["check"]

    @property
    def fingerprint(self) -> str:
        """Changes when anything does that could change a mark."""
        visible = inspect.getsource(sys.modules[f"mdcourse.checks.{self.name[3:]}"])
        parts = [visible, self.setup, self.points, [test.source for test in self.tests.values()]]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def statement(self, name: str) -> str:
        """The Markdown just above a graded cell, from its last heading on."""
        cells = self.released.cells
        above = next(before.source for before, cell in zip(cells, cells[1:]) if grade_id(cell) == name)
        return above.rpartition("### ")[2]

    def title(self, name: str) -> str:
        return self.statement(name).splitlines()[0].rsplit(" (", 1)[0]

"""The class's own copy of a lesson, which the instructor may edit."""

import sqlite3
from pathlib import Path

from nbformat import NotebookNode, v4

from mdcourse.cells import grade_id, is_grade, is_solution, read_notebook
from mdcourse.classroom.folder import ClassFolder
from mdcourse.classroom.gradebook import CELLS, SUBMISSIONS
from mdcourse.errors import CourseError
from mdcourse.lesson import Lesson
from mdcourse.paths import bundled
from mdcourse.release.lint import solution_faults
from mdcourse.storage import digest, write_whole


def _read_trusted(path: Path) -> NotebookNode:
    """Without validation, which would take longer than all else in a rerun."""
    return v4.reads(path.read_text("utf-8"))


def bundled_lesson(name: str) -> Lesson:
    solution, released = (
        _read_trusted(bundled(kind) / name / f"{name}.ipynb") for kind in ("solutions", "course")
    )
    return Lesson(name, solution, released)


def class_lesson(name: str, folder: ClassFolder, database: sqlite3.Connection) -> Lesson:
    """It is released, and recorded in the gradebook, afresh whenever it has changed."""
    source, released = (folder.notebook(stage, "", name) for stage in ("solutions", "course"))
    if not source.exists():
        write_whole(source, (bundled("solutions") / name / source.name).read_bytes())
    stamp = (name, digest(source.read_bytes()))
    is_recorded = database.execute(
        "SELECT 1 FROM mdcourse_lesson WHERE lesson = ? AND digest = ?", stamp
    ).fetchone()
    if not (is_recorded and released.exists()):
        from mdcourse.release.build import generate_with_nbgrader  # slow to import, and seldom needed

        solution = read_notebook(source)
        if faults := [*solution_faults(solution), *_changed_cells(solution, name, database)]:
            raise CourseError(f"{source} is not sound: {'; '.join(faults)}")
        database.execute("DELETE FROM mdcourse_lesson WHERE lesson = ?", (name,))
        generate_with_nbgrader(folder.root, name, record=True)
        database.execute("INSERT INTO mdcourse_lesson VALUES (?, ?)", stamp)
    notebooks = map(_read_trusted, (source, released, bundled("course") / name / source.name))
    return Lesson(name, *notebooks)


def _changed_cells(solution: NotebookNode, name: str, database: sqlite3.Connection) -> list[str]:
    if not database.execute(SUBMISSIONS, (name,)).fetchone():
        return []
    recorded = {cell for _, cell, *_ in database.execute(CELLS, (name,))}
    changed = recorded ^ {grade_id(cell) for cell in solution.cells if is_grade(cell) or is_solution(cell)}
    return [f"graded cells cannot be added or removed once students are graded: {sorted(changed)}"] * bool(
        changed
    )

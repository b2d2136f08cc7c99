"""Entering a submission in nbgrader's gradebook, with the notebook that Formgrader shows."""

import re
import warnings
from copy import deepcopy

from nbformat import NotebookNode, v4
from nbgrader.api import Gradebook
from sqlalchemy.exc import SAWarning

from mdcourse.cells import grade_id, is_answer, is_test, is_written
from mdcourse.grading.lesson import Lesson
from mdcourse.grading.records import Record
from mdcourse.grading.work import Work

CHANGED = "changed after it was marked by hand"


def enter(gradebook: Gradebook, lesson: Lesson, record: Record, earlier: Record | None) -> None:
    """Set the automatic scores and the flags. Marks and comments entered by hand are never touched."""
    gradebook.update_or_create_student(record.id)
    # nbgrader links a new submission before it adds it, and SQLAlchemy remarks on that each time.
    with warnings.catch_warnings(action="ignore", category=SAWarning):
        (notebook,) = gradebook.update_or_create_submission(lesson.name, record.id).notebooks
    for grade in notebook.grades:
        name = lesson.names[grade.name]
        has_changed = (
            earlier is not None and earlier.answers.get(name, record.answers[name]) != record.answers[name]
        )
        if name in lesson.tests:
            grade.auto_score = 0.0 if record.marks[name]["kind"] else lesson.points[grade.name]
        else:
            grade.auto_score = None if record.answers[name] or grade.name in record.doubts else 0.0
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None or grade.name in record.doubts
        elif has_changed or grade.needs_manual_grade:
            grade.needs_manual_grade = True
            record.doubts[grade.name] = f"{lesson.title(name)} {CHANGED}"
    gradebook.db.commit()


def formgrader_notebook(lesson: Lesson, record: Record, work: Work) -> NotebookNode:
    """Each graded cell under its statement, with the student's text in place; then their other code."""
    cells, name = [], ""
    for cell in deepcopy(lesson.released.cells):
        if is_answer(cell) or is_written(cell):
            name = grade_id(cell)
            cells.append(v4.new_markdown_cell(f"### {lesson.statement(name).partition('<details>')[0]}"))
            cell.source = (
                record.answers[name] if is_answer(cell) else _inert(record.answers[name] or "(no answer)")
            )
        elif is_test(cell):
            mark = record.marks[name]
            text = f"{mark['diagnosis']}\n{mark['details']}"
            cell.outputs = [v4.new_output("stream", name="stderr" if mark["kind"] else "stdout", text=text)]
        else:
            continue
        cells.append(cell)
        if doubt := record.doubts.get(grade_id(cell)):
            cells.append(v4.new_markdown_cell(f"**Needs review:**\n\n{_inert(doubt)}"))
    if others := [step.source for step in work.steps if step.source and not step.name and not step.is_demo]:
        cells += [v4.new_markdown_cell("### The student's other code"), *map(v4.new_code_cell, others)]
    return v4.new_notebook(cells=cells, metadata=lesson.released.metadata)


def _inert(text: str) -> str:
    """Text as a code block. Formgrader would run any script in Markdown, with the instructor's rights."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"

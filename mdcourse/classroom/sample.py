"""`mdcourse sample`: a made-up class for lesson 05_em, as Moodle would hand it over."""

import re
import zipfile
from copy import deepcopy
from pathlib import Path

import nbformat

from mdcourse.cells import grade_id, is_answer, is_written, read_notebook
from mdcourse.errors import CourseError
from mdcourse.paths import bundled

LESSON = "05_em"
PLUG_IN = ("expected_sums", " + variance", "")
NO_EXTRA = ("normal_m_step", " + uncertainty", "")
ROUND_DOWN = ("iterations_needed", "ceil", "floor")


def notebook_of(lesson: str, folder: str = "course") -> nbformat.NotebookNode:
    return read_notebook(bundled(folder) / lesson / f"{lesson}.ipynb")


def answered(lesson: str, *edits: tuple[str, str, str]) -> nbformat.NotebookNode:
    """The student notebook with the solutions typed in, after each (exercise, old, new) edit."""
    notebook = notebook_of(lesson)
    solutions = {grade_id(cell): cell.source for cell in notebook_of(lesson, "solutions").cells}
    for cell in notebook.cells:
        if is_answer(cell):
            cell.source = re.sub(r"\n? *#.*", "", solutions[grade_id(cell)])
        elif is_written(cell):
            cell.source = "A sample answer, for you to try marking."
    for name, old, new in edits:
        (cell,) = (cell for cell in notebook.cells if grade_id(cell) == name and old in cell.source)
        cell.source = cell.source.replace(old, new)
    return notebook


def _students() -> dict[str, dict[str, str]]:
    def text(*edits: tuple[str, str, str]) -> str:
        return nbformat.writes(answered(LESSON, *edits))

    stripped, twice = answered(LESSON, PLUG_IN), answered(LESSON)
    for cell in stripped.cells:
        cell.metadata = {}
    index = next(i for i, cell in enumerate(twice.cells) if is_answer(cell))
    twice.cells.insert(index, deepcopy(twice.cells[index]))
    twice.cells[index].update(id="copy", source="def em_update(observed, n_missing, mu):\n    return mu")
    file = f"{LESSON}.ipynb"
    return {
        "Sample Right": {file: text()},
        "Sample One-Slip": {file: text(PLUG_IN)},
        "Sample Three-Slips": {file: text(PLUG_IN, NO_EXTRA, ROUND_DOWN)},
        "Sample Untouched": {file: nbformat.writes(notebook_of(LESSON))},
        "Sample Accentée O'Quote": {file: text(NO_EXTRA)},
        "Sample Two-Versions": {file: text(ROUND_DOWN), f"{LESSON} (1).ipynb": text()},
        "Sample Other-Editor": {file: nbformat.writes(stripped)},
        "Sample Copied-Cell": {file: nbformat.writes(twice)},
        "Sample Crash": {
            file: text(("remaining_gain", "    return", "    import os\n    os._exit(1)\n    return"))
        },
        "Sample Cut-Short": {file: text()[:5000]},
        "Sample Wrong-Lesson": {file: nbformat.writes(notebook_of("00_start"))},
        "Sample Nick": {file: text()},
    }


def write_sample(folder: Path) -> str:
    archive, roster = folder / "submissions.zip", folder / "roster.csv"
    if archive.exists() or roster.exists():
        raise CourseError(f"{folder} already has a submissions.zip or a roster.csv. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    students = _students()
    with zipfile.ZipFile(archive, "x", zipfile.ZIP_DEFLATED) as zipped:
        for number, (name, files) in enumerate(students.items(), start=101):
            for file, content in files.items():
                zipped.writestr(f"{name}_{number}_assignsubmission_file/{file}", content)
    names = [name.replace("Nick", "Nickname") for name in students]
    roster.write_text("\n".join(["Name", *names, "Sample Absent", ""]), "utf-8")
    return f"Wrote a class of {len(students) + 1}. Now try:\n  mdcourse grade {LESSON} {archive} --roster {roster}"

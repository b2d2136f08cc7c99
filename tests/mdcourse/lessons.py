"""The lessons, and a quick way to try an answer against a lesson's own test cell."""

import linecache
from functools import cache
from itertools import count
from pathlib import Path

import nbformat

from mdcourse.cells import grade_id, is_answer
from mdcourse.checking import CheckFailed

ROOT = Path(__file__).parents[2]
LESSONS = sorted(path.stem for path in ROOT.glob("solutions/*/*.ipynb"))
_cell_numbers = count()


def path_of(lesson, folder="solutions"):
    return ROOT / folder / lesson / f"{lesson}.ipynb"


def read(lesson, folder="solutions"):
    return nbformat.read(path_of(lesson, folder), as_version=4)


def graded_cell(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


@cache
def source(lesson, name, folder="solutions"):
    return graded_cell(read(lesson, folder), name).source


def exercise_names(lesson):
    return [grade_id(cell) for cell in read(lesson).cells if is_answer(cell)]


def run_cell(text, namespace):
    """Run `text` as a notebook would, with its lines available to tracebacks."""
    filename = f"cell {next(_cell_numbers)}"
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    exec(compile(text, filename, "exec"), namespace)


def namespace_of(lesson):
    namespace = {"__name__": "__main__"}
    run_cell(source(lesson, "setup"), namespace)
    return namespace


def verdict(lesson, name, answer, hidden=False):
    """None if `answer` (a cell's text, or a function) passes; otherwise what the check raised."""
    namespace = namespace_of(lesson)
    if callable(answer):
        namespace[name] = answer
    else:
        run_cell(answer, namespace)
    try:
        run_cell(source(lesson, f"{name}_test", "solutions" if hidden else "course"), namespace)
    except CheckFailed as failure:
        return failure
    return None

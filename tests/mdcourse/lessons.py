"""The lessons, and a quick way to try an answer against a lesson's own test cell."""

import ast
from functools import cache
from pathlib import Path

import nbformat

from mdcourse.cells import grade_id, is_answer
from mdcourse.checking import CheckFailed
from mdcourse.classroom.copying.published import other_way
from mdcourse.release.compiling import compiled, run_cell

ROOT = Path(__file__).parents[2]
LESSONS = sorted(path.stem for path in ROOT.glob("solutions/*/*.ipynb"))


def path_of(lesson, folder="solutions"):
    return ROOT / folder / lesson / f"{lesson}.ipynb"


def read(lesson, folder="solutions"):
    return nbformat.read(path_of(lesson, folder), as_version=4)


def graded_cell(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


@cache
def source(lesson, name, folder="solutions"):
    return graded_cell(read(lesson, folder), name).source


@cache
def exercise_names(lesson):
    return [grade_id(cell) for cell in read(lesson).cells if is_answer(cell)]


LESSON_OF = {name: lesson for lesson in LESSONS for name in exercise_names(lesson)}


@cache
def compiled_lesson(lesson):
    return compiled(read(lesson), path_of(lesson).parent)


def definition(lesson, name):
    return compiled_lesson(lesson).definitions[name]


def other_answer(lesson, name):
    """An exercise's `another_way`, as a student would type it."""
    tree = ast.parse(source(lesson, f"{name}_test"))
    imports = [ast.unparse(node) for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    assert (text := other_way(name, source(lesson, f"{name}_test")))
    return "\n".join([*(line for line in imports if "mdcourse" not in line), ast.unparse(ast.parse(text))])


def namespace_of(lesson):
    namespace = {"__name__": "__main__"}
    run_cell(source(lesson, "setup"), namespace)
    return namespace


def verdict(lesson, name, answer, hidden=False, **earlier):
    """None if `answer` (a cell's text, or a function) passes; otherwise what the check raised.

    The `earlier` exercises have the given text, and the rest of them their solutions.
    """
    namespace, names = namespace_of(lesson), exercise_names(lesson)
    for other in names[: names.index(name)]:
        run_cell(earlier.get(other, source(lesson, other)), namespace)
    if callable(answer):
        namespace[name] = answer
    else:
        run_cell(answer, namespace)
    test = (
        graded_cell(compiled_lesson(lesson).notebook, f"{name}_test").source if hidden else f'check("{name}")'
    )
    try:
        run_cell(test, namespace)
    except CheckFailed as failure:
        return failure
    return None

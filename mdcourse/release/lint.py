"""Faults in a solution notebook that nbgrader would release in silence."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from nbformat import NotebookNode

from mdcourse.cells import (
    PLACEHOLDER,
    VISIBLE_CHECK,
    grade_id,
    images,
    is_answer,
    is_cover,
    is_test,
    is_written,
)

SOLUTION = ["### BEGIN SOLUTION", "### END SOLUTION"]
HIDDEN = ["### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS"]
SCHEME = ["=== BEGIN MARK SCHEME ===", "=== END MARK SCHEME ==="]
STUB = "raise NotImplementedError()"


def _letters(line: str) -> str:
    return re.sub("[^A-Z]", "", line.upper())


def _resembles_marker(line: str) -> bool:
    letters = _letters(line)
    return len(letters) < 30 and any(
        SequenceMatcher(None, letters, _letters(marker)).ratio() > 0.8
        for marker in SOLUTION + HIDDEN + SCHEME
    )


def between(cell: NotebookNode, markers: list[str]) -> str:
    return cell.source.partition(markers[0])[2].partition(markers[1])[0]


def solution_faults(notebook: NotebookNode) -> Iterator[str]:
    """Check the markers, and that each answer is followed by its test."""
    cells, ids = notebook.cells, list(map(grade_id, notebook.cells))
    if "setup" not in ids:
        yield "it needs a read-only cell with the nbgrader id setup, as `mdcourse new` makes"
    for number, cell in enumerate(cells, start=1):
        wanted = (
            SOLUTION if is_answer(cell) else HIDDEN if is_test(cell) else SCHEME if is_written(cell) else []
        )
        found = [line.strip() for line in cell.source.splitlines() if _resembles_marker(line)]
        if found == SOLUTION and not wanted:
            yield (
                f"cell {number}: a solution needs a statement above it, headed like `### Title (2 points)`, and below "
                f"it a test cell with the markers {HIDDEN}"
            )
        elif found != wanted:
            yield f"cell {number}: its nbgrader type calls for the markers {wanted}, but it has {found}"
        if grade_id(cell) and grade_id(cell) in ids[: number - 1]:
            yield f"cell {number}: {grade_id(cell)} is there twice. Give the copy a name of its own"
        if (is_answer(cell) or is_written(cell)) and not re.search(r"(?m)^### \S", cells[number - 2].source):
            yield f"cell {number}: the cell above it must state the task, under a heading that begins with ###"
        if is_test(cell) and f'check("{ids[number - 2]}")' not in cell.source:
            yield f'cell {number}: it must call check("{ids[number - 2]}"), outside the markers'
        if is_answer(cell) != (number < len(cells) and is_test(cells[number])):
            yield f"cell {number}: an autograded answer and its test cell must come as a pair"
        if is_cover(cell) and not (cell.source.startswith("#") and len(images(cell)) == 1):
            yield f"cell {number}: a cover needs a first-line comment describing it, and one stored figure"


def leaks(released: NotebookNode, solution: NotebookNode) -> Iterator[str]:
    """Check a student notebook for outputs, and for any solution, hidden test or mark scheme."""
    secrets = [
        (
            "a solution" if is_answer(cell) else "a hidden test",
            between(cell, SOLUTION if is_answer(cell) else HIDDEN),
        )
        for cell in solution.cells
        if is_answer(cell) or is_test(cell)
    ]
    secrets += [
        ("a model answer or mark scheme", paragraph)
        for cell in filter(is_written, solution.cells)
        for paragraph in cell.source.split("\n\n")
    ]
    if "widgets" in released.metadata:
        yield "saved widget state"
    for number, cell in enumerate(released.cells, start=1):
        if cell.get("outputs") or cell.get("execution_count"):
            yield f"cell {number}: an output"
        if is_answer(cell) and not _is_stub(cell.source):
            yield f"cell {number}: an answer cell may show only a signature, a docstring and the stub"
        if is_test(cell) and not VISIBLE_CHECK.fullmatch(cell.source.strip()):
            yield f'cell {number}: a test cell may show only check("name")'
        if is_written(cell) and cell.source != PLACEHOLDER:
            yield f"cell {number}: a model answer or mark scheme"
        text = "".join(cell.source.split())
        for kind, secret in secrets:
            if len(squeezed := "".join(secret.split())) >= 20 and squeezed in text:
                yield f"cell {number}: the text of {kind}"


def _is_stub(source: str) -> bool:
    try:
        (function,) = ast.parse(source).body
    except (SyntaxError, ValueError):
        return False
    if not isinstance(function, ast.FunctionDef):
        return False
    return [ast.unparse(line) for line in function.body[bool(ast.get_docstring(function)) :]] == [STUB]

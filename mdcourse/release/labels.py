"""nbgrader's settings for an exercise's two cells, read from their text, so that cells may be typed or copied."""

import re

from nbformat import NotebookNode

from mdcourse.cells import grade_id
from mdcourse.release.lint import HIDDEN, SOLUTION

FUNCTION = re.compile(r"^def (\w+)\(", re.MULTILINE)
POINTS = re.compile(r"^### .*\((\d+(?:\.\d+)?) points?\)", re.MULTILINE)


def label(notebook: NotebookNode) -> NotebookNode:
    """Cells that already have settings of their own are left alone. The rest take their points from the heading."""
    for statement, answer, test in zip(notebook.cells, notebook.cells[1:], notebook.cells[2:]):
        is_pair = answer.cell_type == test.cell_type == "code" and SOLUTION[0] in answer.source
        if not (is_pair and HIDDEN[0] in test.source and (function := FUNCTION.search(answer.source))):
            continue
        name, common = function[1], {"schema_version": 3, "task": False}
        is_own = grade_id(answer) == name and "points" in test.metadata.get("nbgrader", {})
        points = (
            [test.metadata.nbgrader.points] if is_own else list(map(float, POINTS.findall(statement.source)))
        )
        if points and not (is_own and grade_id(test) == f"{name}_test"):
            answer.metadata.nbgrader = NotebookNode(
                common, grade_id=name, solution=True, grade=False, locked=False
            )
            test.metadata.nbgrader = NotebookNode(
                common, grade_id=f"{name}_test", solution=False, grade=True, locked=True, points=points[-1]
            )
        if points:
            # Or Run All would stop at an exercise that is not yet done.
            test.metadata.tags = list(dict.fromkeys([*test.metadata.get("tags", []), "raises-exception"]))
    return notebook

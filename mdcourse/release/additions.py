"""What every student notebook gets, so that no solution need repeat it."""

import json

from nbformat import NotebookNode, from_dict

from mdcourse.cells import (
    HOW_TO_ANSWER,
    SUMMARY_HEADING,
    SUMMARY_ID,
    grade_id,
    is_answer,
    is_prediction,
    is_written,
    title_of,
)
from mdcourse.prediction import written_in

OPENING = r"""try:
    from mdcourse.student.kernel import begin
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "This Python lacks the course's package, mdcourse, or has an old one. No package index has it.\n"
        "Ask your instructor for its .whl file, or for the course's folder (in Colab, upload it).\n"
        "Run `%pip install PATH` with the path of either, and restart the kernel.\n"
        "If you have installed it already, choose that environment as the notebook's kernel."
    ) from None
begin()
"""
SUMMARY = f"""{SUMMARY_HEADING}
from mdcourse.student.summary import summarise

summarise([
{{}}])"""
LONGEST_LINE = 100


def add_for_students(notebook: NotebookNode) -> None:
    cells = notebook.cells
    for above, cell in zip(cells, cells[1:]):
        if is_written(cell):
            above.source += f"\n\n{HOW_TO_ANSWER}"
        elif is_prediction(cell):
            cell.source = _without_the_answer(cell.source)
    cells.append(summary_of(cells))
    for cell in cells:
        if grade_id(cell) == "setup":
            cell.source = f"{OPENING}\n{cell.source}"
        elif cell.cell_type == "code":
            # Run All goes on after an error in such a cell. Half an answer can cause one in any cell below it.
            cell.metadata.tags = list(dict.fromkeys([*cell.metadata.get("tags", []), "raises-exception"]))


def summary_of(cells: list[NotebookNode], ending: str = ")") -> NotebookNode:
    outline = [
        (
            grade_id(cell),
            title_of(above.source),
            (below if is_answer(cell) else cell).metadata.nbgrader.points,
            is_written(cell),
        )
        for above, cell, below in zip(cells, cells[1:], [*cells[2:], cells[-1]])
        if is_answer(cell) or is_written(cell)
    ]
    source = SUMMARY.format("".join(f"    {part!r},\n" for part in outline))
    locked = {"editable": False, "deletable": False, "jupyter": {"source_hidden": True}}
    # As `new_code_cell` would, less its validation, which a class's papers cannot wait for.
    cell = NotebookNode(
        cell_type="code", id=SUMMARY_ID, metadata=from_dict(locked), outputs=[], execution_count=None
    )
    return NotebookNode(cell, source=source[:-1] + ending)


def _without_the_answer(source: str) -> str:
    guess = written_in(source)
    if not (guess and guess.among):
        return '# Click between the quotes, type your guess, and press Shift+Enter.\nguess = predict("")'
    options = [json.dumps(option, ensure_ascii=False) for option in guess.among]
    call = f'guess = predict("", among=[{", ".join(options)}])'
    if len(call) > LONGEST_LINE:
        call = 'guess = predict("", among=[\n{}])'.format("".join(f"    {option},\n" for option in options))
    return f"# Click between the empty quotes, type one of the options, and press Shift+Enter.\n{call}"

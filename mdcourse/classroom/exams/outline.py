"""solutions/NAME/NAME.ipynb of an exam: what all its papers share, which is their parts, points and mark schemes."""

from nbformat import NotebookNode, v4

from mdcourse.cells import SCHEME, grade_id, is_answer, is_written
from mdcourse.release.lint import HIDDEN, SOLUTION

NOTE = """# The outline of {name}

**For the instructor.** Each student's paper has these parts, on problems of their own. To change what a part is \
worth, change the number in its heading here. To change a mark scheme, edit it here. Add, remove and rename nothing.

The problems are in `problems/`, each with its solutions and tests. Open `key.html` for the answer key."""


def outline_of(name: str, problems: list[list[NotebookNode]]) -> NotebookNode:
    """From the solution's cells, for one problem on each topic."""
    cells = [v4.new_markdown_cell(NOTE.format(name=name), id="cover"), problems[0][1]]
    for above, cell in (pair for problem in problems for pair in zip(problem, problem[1:])):
        part, heading = grade_id(cell), v4.new_markdown_cell(above.source.partition("\n")[0], id=above.id)
        if is_answer(cell):
            cells += [
                heading,
                v4.new_code_cell(f"def {part}():\n    {SOLUTION[0]}\n    ...\n    {SOLUTION[1]}", id=part),
                v4.new_code_cell(f'{HIDDEN[0]}\n{HIDDEN[1]}\ncheck("{part}")', id=f"{part}_test"),
            ]
        elif is_written(cell):
            scheme = SCHEME[0] + cell.source.partition(SCHEME[0])[2]
            cells += [
                heading,
                v4.new_markdown_cell(f"Each paper has a model answer of its own.\n\n{scheme}", id=part),
            ]
    return v4.new_notebook(cells=cells)

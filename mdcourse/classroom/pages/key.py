"""An exam's answer key."""

import re

from mdcourse.cells import is_answer, is_written, without_markers
from mdcourse.classroom.exams.problems import Problem
from mdcourse.classroom.exams.record import Exam
from mdcourse.classroom.pages.templating import TEMPLATES


def key_page(name: str, exam: Exam, problems: dict[str, Problem]) -> str:
    """It leaves out the points, which are the outline's."""
    passages = {
        stem: [
            (cell.cell_type, re.sub(r"(?m)^(### .*) \(\d+ points?\)$", r"\1", without_markers(cell.source)))
            for cell in problem.solution[2:]
            if is_answer(cell) or cell.cell_type == "markdown" and not is_written(cell)
        ]
        for stem, problem in problems.items()
    }
    titles = {stem: own[0][1].partition("\n")[0].lstrip("# ") for stem, own in passages.items()}
    papers = sorted(exam.papers.values(), key=lambda paper: paper.student.casefold())
    return TEMPLATES.get_template("key.html").render(
        name=name, papers=papers, passages=passages, titles=titles
    )

"""An exam's files: its record, its outline and key, and the notebook that each student is sent."""

from collections import defaultdict
from collections.abc import Collection

from nbformat import NotebookNode, v4

from mdcourse.cells import is_answer, is_written, read_notebook
from mdcourse.checking.values import listed
from mdcourse.classroom.exams.outline import outline_of
from mdcourse.classroom.exams.problems import Problem, as_handed_out, release_problem, stored
from mdcourse.classroom.exams.record import KEY, Exam
from mdcourse.classroom.folder import EXAMS, ClassFolder
from mdcourse.classroom.lessons import lesson_to_recognise
from mdcourse.classroom.pages.key import key_page
from mdcourse.lesson import Lesson, lines_of
from mdcourse.release.lint import HEADING
from mdcourse.storage import digest, write_whole

MOST_NAMED = 8
REWRITTEN = "Brought up to date, so send again if already sent: {}."
LEFT = "Out of date, but saved since, so left as it is: {}. Move each away, and run this again."


def write_out(folder: ClassFolder, name: str, exam: Exam, handed_in: Collection[str]) -> list[str]:
    """A paper is brought up to date unless it was sat, or its file was changed. Returns what to say of that."""
    home, outline = folder.root / "solutions" / name, folder.notebook("solutions", "", name)
    problems = {
        stem: release_problem(stored(folder, name, stem), forms_only=True) for stem in sorted(exam.problems)
    }
    exam.save(home)
    if not outline.exists():
        first = next(iter(exam.papers.values()))
        fresh = outline_of(name, [problems[own.problem].solution for own in first.parts])
        if exam.resit_of:
            earlier = {
                cell.id: cell for cell in read_notebook(folder.notebook("solutions", "", exam.resit_of)).cells
            }
            fresh.cells[2:] = [earlier.get(cell.id, cell) for cell in fresh.cells[2:]]
        write_whole(outline, v4.writes(fresh))
    shared = lesson_to_recognise(name, folder)
    for stem, problem in problems.items():
        _set_points(problem, shared)
        exam.lines[stem] = sorted({*exam.lines.get(stem, []), *lines_of(problem.released)})
    exam.save(home)  # before any paper holds those lines
    fates = defaultdict(list)
    for key, paper in exam.papers.items():
        path = folder.root / EXAMS / name / key / f"{name}.ipynb"
        own = [problems[part.problem] for part in paper.parts]
        content = v4.writes(as_handed_out(paper, own, with_checks=True)).encode()
        new = digest(content)
        old, found = exam.written.get(key, new), digest(path.read_bytes()) if path.exists() else ""
        if found and key in handed_in:
            continue
        if is_ours := found in ("", old, new):
            write_whole(path, content)
            exam.written[key] = new
        if old != new:
            fates[REWRITTEN if is_ours else LEFT].append(
                paper.student if is_ours else str(path.relative_to(folder.root))
            )
    exam.save(home)
    write_whole(home / KEY, key_page(name, exam, problems))
    return [
        fate.format(
            listed(names[:MOST_NAMED] + [f"{len(names) - MOST_NAMED} more"] * (len(names) > MOST_NAMED))
        )
        for fate, names in fates.items()
    ]


def _set_points(problem: Problem, outline: Lesson) -> None:
    """In the headings, and in the settings from which the summary cell is made."""
    for cells in (problem.solution, problem.released.cells):
        for above, cell, below in zip(cells, cells[1:], [*cells[2:], cells[-1]]):
            if is_answer(cell) or is_written(cell):
                _set_worth(above, (below if is_answer(cell) else cell).metadata.nbgrader, outline)


def _set_worth(statement: NotebookNode, settings: NotebookNode, outline: Lesson) -> None:
    settings.points = points = outline.points.get(settings.grade_id, settings.points)
    statement.source = HEADING.sub(rf"### \1({points:g} point{'s' * (points != 1)})", statement.source)

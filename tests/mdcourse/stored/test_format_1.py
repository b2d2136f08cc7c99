"""Notebooks and a class folder from commit 00728c8, which every later release must open whole."""

import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from mdcourse.cells import grade_id, is_answer, is_slider, is_test
from mdcourse.checking import NotAttempted
from mdcourse.cli import main
from tests.mdcourse.classroom.classes import grade, hand_in, needs_sandbox, rows_of
from tests.mdcourse.lessons import run_cell

STORED = Path(__file__).parent / "format_1"
with tarfile.open(STORED / "lessons.tar.xz") as archive:
    NOTEBOOKS = {entry.name: archive.extractfile(entry).read() for entry in archive if entry.isfile()}
LESSONS = sorted({name.split("/")[1] for name in NOTEBOOKS})


def stored(lesson, folder):
    return nbformat.reads(NOTEBOOKS[f"{folder}/{lesson}/{lesson}.ipynb"].decode(), as_version=4)


def worked(lesson):
    notebook = stored(lesson, "course")
    answers = {grade_id(cell): cell.source for cell in stored(lesson, "solutions").cells}
    for cell in filter(is_answer, notebook.cells):
        cell.source = answers[grade_id(cell)]
    return notebook


@pytest.mark.parametrize("lesson", LESSONS)
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive", "ignore:More than 20 figures")
def test_a_students_notebook_still_runs_and_checks(lesson, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__", "display": print}
    untouched = stored(lesson, "course").cells
    for blank, cell in zip(untouched, worked(lesson).cells):
        if is_answer(cell):
            run_cell(blank.source, namespace)
            with pytest.raises(NotAttempted):
                run_cell(f'check("{grade_id(cell)}")', namespace)
        if cell.cell_type == "code" and not is_slider(cell):
            run_cell(cell.source, namespace)
    assert capsys.readouterr().out.count("✓") == sum(map(is_test, untouched))


@needs_sandbox
@pytest.mark.parametrize("copy", ["today's", "stored"])
def test_a_students_notebook_still_grades_by_either_copy_of_its_lesson(copy, tmp_path):
    for lesson in LESSONS:
        shutil.rmtree(tmp_path / "in", ignore_errors=True)
        hand_in(tmp_path / "in", "worked", worked(lesson))
        hand_in(tmp_path / "in", "untouched", stored(lesson, "course"))
        if copy == "stored":
            hand_in(tmp_path / "class/solutions", lesson, stored(lesson, "solutions"), f"{lesson}.ipynb")
        status, rows = grade(tmp_path, lesson=lesson)
        total = sum(cell.metadata.nbgrader.points for cell in worked(lesson).cells if is_test(cell))
        assert (status, rows["worked"]["score"], rows["untouched"]["score"]) == (0, str(total), "0"), lesson


@pytest.fixture
def term(tmp_path, monkeypatch):
    with tarfile.open(STORED / "class.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "class"


def standing(term, lesson):
    rows = rows_of(term, lesson)
    return {name.split()[1]: (row["status"], row["score"], row["max_score"]) for name, row in rows.items()}


@needs_sandbox
def test_the_class_opens_with_its_marks_comments_and_private_test(term):
    before = {lesson: standing(term, lesson) for lesson in ("00_start", "05_em")}
    for lesson in before:
        assert main(["grade", lesson, "--class", "class"]) == 3
    assert {lesson: standing(term, lesson) for lesson in before} == before
    one = rows_of(term)["Sample One"]["id"]
    assert "Say why C has a bug." in (term / "feedback" / one / "05_em/05_em.html").read_text("utf-8")
    with Gradebook(f"sqlite:///{term}/gradebook.db", "missing-data") as gradebook:
        assert gradebook.find_submission("05_em", one).score == 17.5

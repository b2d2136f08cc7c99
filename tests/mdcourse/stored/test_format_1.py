"""Notebooks and a class folder from commit 00728c8, which every later release must open whole."""

import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest

from mdcourse.cells import grade_id, is_answer, is_slider, is_test
from mdcourse.checking import NotAttempted
from mdcourse.cli import main
from tests.mdcourse.classroom.classes import feedback_of, grade, gradebook_of, hand_in, killed_at, rows_of
from tests.mdcourse.commands import run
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


@pytest.mark.parametrize("copy", ["today's", "stored"])
def test_a_students_notebook_still_grades_by_either_copy_of_its_lesson(copy, tmp_path, warm):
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
    shutil.copytree(tmp_path / "class", tmp_path / "before")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "class"


def standing(term, lesson):
    rows = rows_of(term, lesson)
    return {name.split()[1]: (row["status"], row["score"], row["max_score"]) for name, row in rows.items()}


def assert_is_whole(term):
    """All is as the old grades.csv had it, but that Four's damaged file no longer displaces their work."""
    expected = {lesson: standing(term.with_name("before"), lesson) for lesson in ("00_start", "05_em")}
    expected["05_em"]["Four"] = ("needs review", "12", "18")
    assert {lesson: standing(term, lesson) for lesson in expected} == expected
    first, second = rows_of(term, "00_start"), rows_of(term)
    assert all(first[name]["id"] == row["id"] for name, row in second.items())
    assert second["Sample One"]["id"] == "Sample_One-11"
    assert "changed after it was marked" in second["Sample Three"]["note"]
    assert (
        "not valid JSON" in second["Sample Four"]["note"] and "not valid JSON" in first["Sample Five"]["note"]
    )
    for row, comment in [
        (second["Sample One"], "Say why C has a bug."),
        (second["Sample Two"], "Half: the total is right."),
        (first["Sample Two"], "It must work for any length."),
    ]:
        assert comment in feedback_of(term, row)
    with gradebook_of(term) as gradebook:
        assert gradebook.find_submission("05_em", "Sample_One-11").score == 17.5
        assert len(gradebook.students) == 4
    kept = {path.read_bytes() for path in term.glob("attempts/files/*")}
    assert {path.read_bytes() for path in term.parent.glob("before/submitted/*/*/*")} <= kept


def test_the_class_opens_with_its_marks_comments_and_private_test(term, warm):
    for lesson in ("00_start", "05_em"):
        assert main(["grade", lesson, "--class", "class"]) == 3
        assert_is_whole(term)


@pytest.mark.parametrize("command", ["autograde", "generate_feedback"])
def test_nbgrader_refuses_what_is_unsafe_even_before_the_class_is_opened(term, command):
    said = run("nbgrader", command, "05_em", "--force", cwd=term, check=False)
    assert "Run `mdcourse grade LESSON` instead" in said and "Traceback" not in said
    for old in term.with_name("before").glob("*/*/*/*"):
        assert old.read_bytes() == (term / old.relative_to(term.with_name("before"))).read_bytes()


def test_its_old_downloads_can_be_graded_again(term, warm):
    for lesson, download in [("05_em", "week2-again"), ("05_em", "week2"), ("00_start", "week1")]:
        main(
            [
                "grade",
                lesson,
                f"downloads/{download}.zip",
                "--roster",
                "downloads/roster.csv",
                "--class",
                "class",
            ]
        )
    assert_is_whole(term)


@pytest.mark.parametrize("step", [1, 3, 6, 9, 12, 18, 25, 31, 40])
@pytest.mark.thorough
def test_a_migration_that_is_killed_finishes_next_time(term, warm, step):
    assert killed_at(step, ["grade", "05_em", "--class", "class"])
    main(["grade", "05_em", "--class", "class"])
    assert_is_whole(term)

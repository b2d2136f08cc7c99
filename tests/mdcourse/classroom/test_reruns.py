"""Nothing is lost, and nothing is done twice."""

import subprocess
import sys
import time

import nbformat
import pytest
from nbgrader.api import Gradebook

from mdcourse.cells import is_test
from mdcourse.cli import main
from mdcourse.grading import batch
from mdcourse.grading.marking import Marking
from mdcourse.classroom.sample import PLUG_IN, answered, notebook_of
from tests.mdcourse.classroom.classes import FULL, LESSON, feedback_of, grade, hand_in, needs_sandbox, rows_of
from tests.mdcourse.lessons import LESSONS, graded_cell, read

pytestmark = needs_sandbox


def mark_by_hand(tmp, student, points):
    with Gradebook(f"sqlite:///{tmp}/class/gradebook.db", "missing-data") as gradebook:
        entry = gradebook.find_grade("filled_table", LESSON, LESSON, student)
        entry.manual_score, entry.needs_manual_grade = points, False
        gradebook.find_comment("filled_table", LESSON, LESSON, student).manual_comment = "Say why."
        gradebook.db.commit()


def test_reruns_grade_only_what_changed_and_keep_hand_marks(tmp_path, capsys):
    def rerun(n_run):
        status, rows = grade(tmp_path)
        assert f" {n_run} run this time" in capsys.readouterr().out
        return status, {
            name: (row["status"], row["score"], row["unmarked_answers"]) for name, row in rows.items()
        }

    hand_in(tmp_path / "in", "a", answered(LESSON, PLUG_IN))
    hand_in(tmp_path / "in", "b", answered(LESSON))
    original = (tmp_path / "in/a/05_em.ipynb").read_bytes()
    assert rerun(2) == (0, {"a": ("graded", "11", "2"), "b": ("graded", "12", "2")})
    assert (tmp_path / "in/a/05_em.ipynb").read_bytes() == original

    mark_by_hand(tmp_path, "a", 2.5)
    assert rerun(0)[1]["a"] == ("graded", "13.5", "1")
    hand_in(tmp_path / "in", "a", answered(LESSON))
    assert rerun(1)[1]["a"] == ("graded", "14.5", "1")

    hand_in(tmp_path / "in", "a", b"cut short")
    assert rerun(0)[1]["a"] == ("failed", "", "")
    hand_in(tmp_path / "in", "a", answered(LESSON, ("filled_table", "A sample", "Another")))
    assert rerun(1) == (3, {"a": ("needs review", "14.5", "1"), "b": ("graded", "12", "2")})
    row = rows_of(tmp_path / "class")["a"]
    assert "changed after it was marked" in row["note"] and "Say why." in feedback_of(tmp_path / "class", row)
    mark_by_hand(tmp_path, "a", 3)

    private = tmp_path / "class/solutions/05_em/05_em.ipynb"
    notebook = nbformat.read(private, as_version=4)
    test = graded_cell(notebook, "em_update_test")
    test.source = test.source.replace("### END", "assert em_update(np.array([1.0]), 1, 0.0) == 99\n### END")
    nbformat.write(notebook, private)
    assert rerun(2) == (0, {"a": ("graded", "14", "1"), "b": ("graded", "11", "2")})


def test_a_timeout_is_retried_alone(tmp_path, monkeypatch):
    real, attempts = batch.mark_work, []

    def busy_at_first(*arguments):
        attempts.append(arguments)
        return Marking(timed_out=True) if len(attempts) == 1 else real(*arguments)

    monkeypatch.setattr(batch, "mark_work", busy_at_first)
    hand_in(tmp_path / "in", "a", answered(LESSON))
    assert grade(tmp_path)[1]["a"]["score"] == str(FULL) and len(attempts) == 2


def test_a_run_that_is_killed_again_and_again_still_finishes(tmp_path):
    for student in "abcd":
        hand_in(tmp_path / "in", student, answered(LESSON, PLUG_IN))
    command = [sys.executable, "-m", "mdcourse", "grade", LESSON, "in", "--class", "class"]
    for sign in (".gradebook.partial", "course", "submitted/*", "results/05_em/c.json"):
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not any((tmp_path / "class").glob(sign)):
                time.sleep(0.002)
            process.kill()
    status, rows = grade(tmp_path)
    assert status == 0 and [row["score"] for row in rows.values()] == [str(FULL - 1)] * 4


@pytest.mark.parametrize("lesson", [name for name in LESSONS if name != LESSON])
def test_every_lesson_grades_through_the_sandbox(lesson, tmp_path):
    hand_in(tmp_path / "in", "solved", answered(lesson))
    hand_in(tmp_path / "in", "untouched", notebook_of(lesson))
    status, rows = grade(tmp_path, lesson=lesson)
    total = sum(cell.metadata.nbgrader.points for cell in read(lesson).cells if is_test(cell))
    assert (status, rows["solved"]["score"], rows["untouched"]["score"]) == (0, str(total), "0")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["99", "in"], "no lesson '99'"),
        ([LESSON, "nowhere"], "does not exist"),
        ([LESSON, "in/a/05_em.ipynb"], "neither a folder nor a whole zip"),
        ([LESSON, "in", "--class", "in/class"], "inside the submissions"),
        ([LESSON], "Nothing has been graded"),
    ],
)
def test_a_wrong_command_names_the_cause(tmp_path, monkeypatch, capsys, words, says):
    monkeypatch.chdir(tmp_path)
    hand_in(tmp_path / "in", "a", b"{}")
    assert main(["grade", *words]) == 1
    assert says in capsys.readouterr().err and not (tmp_path / "my-class").exists()

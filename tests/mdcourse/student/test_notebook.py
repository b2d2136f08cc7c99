"""What a student's notebook says as they work."""

import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell

from mdcourse.cells import HOW_TO_ANSWER, SUMMARY_ID
from mdcourse.student.progress import report

pytestmark = pytest.mark.xdist_group("student")


def add(student, source):
    student.notebook.cells.insert(2, new_code_cell(source, id="own"))


def test_run_all_reaches_the_end_whatever_is_half_written(student):
    student.answer_all()
    student.run()
    student["mean_lifetime"].source += " +"
    student["plot_survival"].source += "\nplot_survival()"
    student["prediction"].source = student["prediction"].source.replace('""', '"larger')
    add(student, "def helper(:")
    student.save()
    said = student.run()
    assert "3 of 4 points" in said and "✗ Exercise 2" in said
    assert "Its cell did not run" in student.run("mean_lifetime_test")


def test_an_experiment_is_folded_until_its_own_guess_is_made(student):
    given = student["prediction"].source
    student["experiment"].source += "\n    display(lamps)\n    plt.plot([1, 2])\n    n = len(lamps)"
    for typed, reply, is_folded in [
        ('""', "No guess yet", True),
        ('"Smaler"', "You guess “smaller”", False),
        ("smaller", "between two quotes", True),
        ('"42"', "larger | smaller | the same", True),
        ('"same"', "You guess “the same”", False),
    ]:
        student["prediction"].source = given.replace('""', typed)
        assert reply in student.run("setup", "prediction")
        for _ in range(2):
            assert ("539 hours" not in student.run("experiment")) == is_folded
        if is_folded:
            (output,) = student["experiment"].outputs
            page = output.data["text/html"]
            assert (
                page.index("<details>") < page.index("539 hours") < page.index("<table") < page.index("<img")
            )
    add(student, "with guess:\n    m = n + 1\nprint(m)")
    assert (
        student.run("own").startswith("Make your guess first") and student["own"].outputs[-1].text == "21\n"
    )


def test_the_summary_and_progress_are_true_of_the_saved_file(student):
    def progress():
        return report(student.path.parents[1])

    said = student.run()
    assert "0 of 4 points" in said and "Written answer 1 (2 points): blank" in said
    student.answer_all()
    said = student.run()
    assert "0 of 4 points" in said and said.count("not saved as you last ran it") == 3
    student.save()
    assert "Ready to hand in" in student.run(SUMMARY_ID) and "4 of 4    1 of 1  complete" in progress()

    student["mean_lifetime"].source = student["mean_lifetime"].source.replace("return", "return 2 *")
    student.save()
    changed = "changed since its check"
    assert changed in student.run(SUMMARY_ID) and changed in progress()
    assert "not checked" in student.run("mean_lifetime", SUMMARY_ID)
    assert "not right yet" in student.run("mean_lifetime_test", SUMMARY_ID)


def test_an_edit_to_a_helper_takes_back_its_answers_points(student):
    student.answer_all()
    student["mean_lifetime"].source = student["mean_lifetime"].source.replace("return", "return one() *")
    add(student, "def one():\n    return 1")
    student.save()
    assert "4 of 4 points" in student.run()
    student["own"].source = "def one():\n    return 2"
    student.save()
    assert "3 of 4 points" in student.run(SUMMARY_ID)
    assert "3 of 4 points" in student.run("own", SUMMARY_ID)


def test_the_summary_finds_a_renamed_file_and_does_without_one(student):
    student.answer_all()
    student.path = student.path.with_name("mine.ipynb")
    student.save()
    said = student.run()
    assert "Ready to hand in" in said and "mine.ipynb, one of 2 copies" in said
    for path in student.path.parent.glob("*.ipynb"):
        path.unlink()
    said = student.run(SUMMARY_ID)
    assert "4 of 4 points" in said and "cannot be seen" in said and "Ready" not in said


def test_the_summary_is_never_about_another_problem_with_the_same_parts(student):
    student.notebook.cells.insert(2, data := new_code_cell("em_data = 'of last week'", id="em-data"))
    student.answer_all()
    student.save()
    student.path.rename(student.path.with_name("earlier.ipynb"))
    data.source = "em_data = 'of today'"
    blank = student["mean_lifetime"].copy()
    student["mean_lifetime"].source = "def mean_lifetime(*_):\n    raise NotImplementedError"
    student.save()
    student["mean_lifetime"].source = blank["source"]
    said = student.run()
    assert "This is about lamps.ipynb, as saved" in said and "Ready" not in said


def test_a_name_from_a_skipped_cell_is_traced_to_it_and_a_misspelt_one_is_not(student):
    add(student, "skipped_value + 1")
    student.notebook.cells[2:2] = [
        new_code_cell("if True:\n    skipped_value = 1\ndef helper():\n    local_value = 2"),
        new_code_cell("local_value", id="local"),
    ]
    student.save()
    assert "Run All Above Selected Cell" in " ".join(student.run("setup", "own").split())
    assert student.run("local") == "name 'local_value' is not defined"


def test_a_written_answer_is_empty_and_says_how_to_give_it(student):
    question, answer = student.notebook.cells[-3:-1]
    assert question.source.endswith(HOW_TO_ANSWER) and answer.source == ""


def test_the_progress_line_is_not_pink(student):
    add(
        student,
        "import os, mdlib.progress as p\nfrom unittest.mock import patch\n"
        "with patch.dict(os.environ, MDLIB_PROGRESS='1'), patch.object(p, 'QUIET_SECONDS', 0):\n"
        "    list(p.progress('ab', 'Letter'))",
    )
    assert "Letter 2 of 2" in student.run("own")
    assert {output.name for output in student["own"].outputs} == {"stdout"}


def test_without_the_package_the_first_cell_says_how_to_get_it(student):
    bare_python = [sys.executable, "-I", "-S", "-c", student["setup"].source]
    said = subprocess.run(bare_python, capture_output=True, text=True).stderr
    assert (
        "ModuleNotFoundError: This Python lacks the course's package" in said
        and "No module named" not in said
    )

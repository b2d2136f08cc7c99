import shutil

import nbformat
import pytest

from mdcourse.cli import main
from tests.mdcourse.lessons import ROOT, graded_cell, path_of, read

NOTEBOOK = "05_em/05_em.ipynb"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in ("solutions", "course"):
        shutil.copytree(path_of("05_em", folder).parent, tmp_path / folder / "05_em")
    (tmp_path / "mdcourse/checks").mkdir(parents=True)
    shutil.copy(ROOT / "mdcourse/checks/em.json", tmp_path / "mdcourse/checks")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def edit(checkout, folder, change):
    notebook = read("05_em", folder)
    change(notebook)
    nbformat.write(notebook, checkout / folder / NOTEBOOK)


def replacing(grade_id, old, new):
    def change(notebook):
        cell = graded_cell(notebook, grade_id)
        assert old in cell.source
        cell.source = cell.source.replace(old, new)

    return change


def copying(grade_id, part):
    def change(notebook):
        notebook.cells[0].source += "\n\n" + part(graded_cell(notebook, grade_id).source)

    return change


def appending(code):
    return lambda notebook: notebook.cells.append(nbformat.v4.new_code_cell(code))


@pytest.mark.thorough
def test_the_committed_release_is_current(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert main(["build", "--check"]) == 0


def test_a_rerun_of_the_solution_leaves_the_release_byte_for_byte(checkout):
    def rerun(notebook):
        notebook.metadata.widgets = {"state": "an image"}
        notebook.metadata.language_info.version = "3.99"
        for cell in notebook.cells:
            cell.metadata.execution = {"iopub.status.idle": "2020-01-01T00:00:00Z"}

    edit(checkout, "solutions", rerun)
    shutil.rmtree(checkout / "course")
    assert main(["build"]) == 0
    assert (checkout / "course" / NOTEBOOK).read_bytes() == path_of("05_em", "course").read_bytes()


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (replacing("em_update_test", "HIDDEN", "HIDEN"), "markers"),
        (replacing("em_update_test", "### END HIDDEN TESTS", ""), "markers"),
        (replacing("em_update", "SOLUTION", "solution"), "markers"),
        (replacing("filled_table", "MARK SCHEME", "MARKSCHEME"), "markers"),
        (
            replacing("em_update", "return total / n", "return total / n + 1"),
            "does not give what the Case expects",
        ),
        (replacing("em_update", "### END SOLUTION", "### END SOLUTION\n    return mu"), "only a signature"),
        (replacing("em_update_test", "### BEGIN", "assert em_update\n### BEGIN"), "only check"),
        (appending("guess = predict('3', among=['1', '2'])"), "the right option"),
        (appending("with guess:\n    pass"), "a prediction of its own"),
        (copying("em_update", lambda text: "\n".join(text.splitlines()[-5:-1])), "text of a solution"),
        (copying("em_update_test", lambda text: "\n".join(text.splitlines()[1:-2])), "text of a hidden test"),
        (copying("filled_table", lambda text: text.split("\n\n")[2]), "mark scheme"),
    ],
)
def test_a_leak_fails_both_commands_and_writes_nothing(checkout, capsys, change, says):
    edit(checkout, "solutions", change)
    assert main(["build"]) == main(["build", "--check"]) == 1
    assert says in capsys.readouterr().err
    assert (checkout / "course" / NOTEBOOK).read_bytes() == path_of("05_em", "course").read_bytes()


@pytest.mark.parametrize(
    ("folder", "change"),
    [
        ("solutions", replacing("setup", "prepare()", "prepare()  # new")),
        ("solutions", replacing("em_update", "# the number of all", "# the count of all")),
        ("course", replacing("em_update", "raise NotImplementedError()", "return 2")),
        (
            "course",
            lambda nb: graded_cell(nb, "setup").outputs.append(nbformat.v4.new_output("stream", text="1")),
        ),
    ],
)
def test_drift_fails_the_check_until_the_next_build(checkout, capsys, folder, change):
    edit(checkout, folder, change)
    assert main(["build", "--check"]) == 1
    assert "differs" in capsys.readouterr().err
    assert main(["build"]) == main(["build", "--check"]) == 0


@pytest.mark.parametrize("stray", ["solutions/05_em/05_em.py", "course/05_em/answers.ipynb"])
def test_a_stray_file_is_named_and_kept(checkout, capsys, stray):
    (checkout / stray).write_text("answers")
    assert main(["build"]) == main(["build", "--check"]) == 1
    assert stray in capsys.readouterr().err and (checkout / stray).exists()


def test_a_damaged_notebook_and_a_wrong_folder_are_named(checkout, capsys, monkeypatch):
    (checkout / "solutions" / NOTEBOOK).write_text('{"cells": [')
    assert main(["build"]) == 1
    assert "05_em.ipynb is not a valid notebook" in capsys.readouterr().err
    monkeypatch.chdir(checkout / "course")
    assert main(["build"]) == 1
    assert "no solutions/" in capsys.readouterr().err

"""An exam and a practice problem from release 0.6.0, which every later release must open whole."""

import tarfile
from pathlib import Path

import nbformat
import pytest

from mdcourse.release.compiling import run_cell
from tests.mdcourse.classroom.classes import brief, feedback_of, grade


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).parent / "format_3/exam.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.mark.thorough
def test_the_exam_is_graded_as_it_was(stored, warm):
    rows = grade(stored, lesson="midterm", source=None)[1]
    assert brief(rows) == {"Sample One": ("graded", "26"), "Sample Two": ("graded", "23")}
    assert "Say how it could fail." in feedback_of(stored / "class", rows["Sample One"])


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg")
@pytest.mark.parametrize(
    "path, verdict, count",
    [
        ("practice.ipynb", ": correct.", 7),
        ("class/submitted/Sample_One/midterm/midterm.ipynb", "the form is right", 13),
    ],
)
def test_the_notebooks_checks_still_run(stored, capsys, path, verdict, count):
    namespace = {"__name__": "__main__"}
    for cell in (
        cell for cell in nbformat.read(stored / path, as_version=4).cells if cell.cell_type == "code"
    ):
        run_cell(cell.source, namespace)
    assert capsys.readouterr().out.count(verdict) == count

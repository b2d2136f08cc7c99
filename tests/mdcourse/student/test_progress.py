import re

import nbformat
import pytest

from mdcourse.cells import grade_id, is_test
from mdcourse.cli import main
from mdcourse.start import copy_lessons
from tests.mdcourse.stored.test_format_1 import worked


@pytest.fixture
def folder(tmp_path, monkeypatch):
    copy_lessons(tmp_path / "my-course")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "my-course"


@pytest.fixture
def progress(capsys):
    def said():
        assert main(["progress"]) == 0
        return capsys.readouterr().out

    return said


def test_an_unopened_course_begins_at_the_start_from_any_of_its_folders(folder, progress, monkeypatch):
    for place in (folder.parent, folder, folder / "05_em"):
        monkeypatch.chdir(place)
        assert re.search(r"(?s)00_start +0 of \d+ .*not started.*Next: begin .*00_start.ipynb", progress())


def test_a_renamed_notebook_of_an_earlier_release_counts(folder, progress):
    notebook = worked("05_em")
    test = next(filter(is_test, notebook.cells))
    assert grade_id(test) == "em_update_test"
    test.outputs = [nbformat.v4.new_output("stream", text="✓ em_update: correct.\n")]
    nbformat.write(notebook, folder / "05_em/old.ipynb")
    assert re.search(r"(?s)05_em +1 of .*\(in old.ipynb\).*Next: open .*old.ipynb.*not checked", progress())


@pytest.mark.parametrize(
    "content", [b"", b'{"cells": [', b'{"cells": [7]}', b'{"cells": []}', b"\xff\xfe\x00"]
)
def test_a_damaged_notebook_and_a_missing_one_are_named(folder, progress, content):
    (folder / "01_data/01_data.ipynb").write_bytes(content)
    (folder / "05_em/05_em.ipynb").unlink()
    assert re.search(
        r"(?s)01_data [^\n]*damaged.*05_em [^\n]*missing.*01_data.ipynb cannot be read", progress()
    )


def test_a_folder_with_no_lessons_is_refused(tmp_path, capsys):
    assert main(["progress", str(tmp_path / "nowhere")]) == 1
    assert "no lessons" in capsys.readouterr().err

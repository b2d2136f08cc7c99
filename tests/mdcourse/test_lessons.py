"""The standard that every lesson is held to."""

import ast
import json
import re
from pathlib import Path

import pytest

from mdcourse.authoring import Algorithm, Draws, Formula, Plot
from mdcourse.cells import grade_id, images, is_answer, is_cover, is_test, is_written
from tests.mdcourse.lessons import LESSONS, exercise_names, namespace_of, path_of, read

PRACTICALS = [name for name in LESSONS if name.endswith("_practical")]
each_lesson = pytest.mark.parametrize("lesson", LESSONS)
each_full_lesson = pytest.mark.parametrize(
    "lesson", [name for name in LESSONS if name[:2] not in ("00", "13") and name not in PRACTICALS]
)


def points(cells):
    return sum(cell.metadata.nbgrader.points for cell in cells)


@each_full_lesson
def test_a_lesson_has_all_its_parts(lesson):
    cells = read(lesson).cells
    text = "\n".join(cell.source for cell in cells)
    tests, written = list(filter(is_test, cells)), list(filter(is_written, cells))
    assert 5 <= len(tests) <= 8 and 1 <= len(written) <= 2
    assert f"{len(tests)} exercises ({points(tests)} points) and {len(written)} written" in text
    assert re.search(rf"written answers? \({points(written)} points\)", text)
    for part in (
        "**Predict.**",
        "interact(",
        "## What to remember",
        "misconception",
        "Further reading",
        "no marks",
    ):
        assert part in text


@pytest.mark.parametrize("lesson", PRACTICALS)
def test_a_practical_has_the_student_derive_build_and_draw(lesson):
    cells = read(lesson).cells
    tests, written = list(filter(is_test, cells)), list(filter(is_written, cells))
    assert f"{len(tests)} exercises ({points(tests)} points)" in cells[2].source
    assert f"{len(written)} written answer ({points(written)} points)" in cells[2].source
    exercises = namespace_of(lesson)["check"].exercises
    kinds = {type(own.kind) for own in exercises.values()}
    assert kinds >= {Formula, Plot} and kinds & {Algorithm, Draws}
    for test, following in zip(cells, cells[1:]):
        if is_test(test) and not isinstance(exercises[grade_id(test).removesuffix("_test")].kind, Plot):
            assert following.source.startswith("<details>\n<summary>Worked solution")


@each_lesson
def test_at_most_one_exercise_in_five_is_told_to_use_a_numbered_formula(lesson):
    cells = read(lesson).cells
    tasks = [
        above.source.rpartition("### Exercise")[2] for above, cell in zip(cells, cells[1:]) if is_answer(cell)
    ]
    copying = [task for task in tasks if re.search(r"(Compute|Estimate|of|by|with) equation \(", task)]
    assert len(copying) <= len(tasks) / 5


@each_lesson
def test_every_numbered_formula_that_is_named_exists(lesson):
    text = "\n".join(cell.source for cell in read(lesson).cells)
    assert set(re.findall(r"(?i)equation \((\d+)\)", text)) <= set(re.findall(r"\\tag\{(\d+)\}", text))


@each_lesson
def test_each_prediction_has_an_experiment_that_waits_for_it(lesson):
    text = "\n".join(cell.source for cell in read(lesson, "course").cells)
    _, *predictions = text.split("> **Predict.**")
    assert predictions and all(re.search(r"(?s)guess = predict\(.*with guess\b", own) for own in predictions)


@each_lesson
def test_a_lesson_opens_with_a_picture(lesson):
    assert is_cover(read(lesson).cells[1])
    assert "cover.png" in read(lesson, "course").cells[1].attachments


@each_lesson
def test_each_exercise_has_an_example_hints_and_its_points(lesson):
    cells = read(lesson).cells
    for statement, answer, test in zip(cells, cells[1:], cells[2:]):
        if is_answer(answer):
            task = statement.source.rpartition("### Exercise")[2]
            assert f"({test.metadata.nbgrader.points} point" in task.splitlines()[0]
            assert "*Example.*" in task and task.count("<details>") in (2, 3)


@each_lesson
def test_nothing_else_uses_an_answer_unless_it_waits_for_it(lesson):
    names = set(exercise_names(lesson))
    for cell in read(lesson).cells:
        is_part = lesson in [*PRACTICALS, "13_capstone"] and is_answer(cell)
        if cell.cell_type == "code" and not (
            is_test(cell) or is_part or cell.source.startswith("if check.passed(")
        ):
            nodes = list(ast.walk(ast.parse(cell.source)))
            used = {getattr(node, "id", None) or getattr(node, "name", None) for node in nodes}
            assert used & names == ({cell.metadata.nbgrader.grade_id} if is_answer(cell) else set())


@each_lesson
def test_the_stored_run_is_clean_and_each_figure_is_discussed(lesson):
    cells = read(lesson).cells
    for cell, following in zip(cells, cells[1:]):
        for output in cell.get("outputs", []):
            assert output.output_type != "error" and output.get("name") != "stderr"
        assert not images(cell) or following.cell_type == "markdown"


@each_lesson
def test_links_to_other_lessons_lead_somewhere(lesson):
    for cell in read(lesson, "course").cells:
        for link in re.findall(r"\]\((\.\./[^)#]+)", cell.source):
            assert (path_of(lesson, "course").parent / link).exists()


def test_grade_ids_are_forever():
    """Notebooks already handed out are graded by these ids. Add to the list; never rename or remove."""
    released = json.loads(Path(__file__).with_name("grade_ids.json").read_text())
    current = {
        lesson: [
            cell.metadata.nbgrader.grade_id for cell in read(lesson).cells if "nbgrader" in cell.metadata
        ]
        for lesson in LESSONS
    }
    assert {name: sorted(ids) for name, ids in current.items()} == {
        name: sorted(ids) for name, ids in released.items()
    }


@each_lesson
def test_a_lesson_says_how_to_keep_work_and_nbgrader_skips_its_sliders(lesson):
    cells = read(lesson, "course").cells
    assert any("On Binder" in cell.source and "Download" in cell.source for cell in cells)
    assert all("skip-execution" in cell.metadata.tags for cell in cells if "interact(" in cell.source)

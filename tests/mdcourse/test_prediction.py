import pytest

from mdcourse.classroom.lessons import bundled_lesson
from mdcourse.classroom.sample import answered
from mdcourse.prediction import predict, written_in
from tests.mdcourse.classroom.classes import LESSON, grade, hand_in
from tests.mdcourse.lessons import LESSONS

SHARES, SIZES = ["96%", "20%", "2%"], ["too wide", "too narrow", "just right"]


@pytest.mark.parametrize(
    ("typed", "among", "choice"),
    [
        (" About 2 %.", SHARES, "2%"),
        (2, SHARES, "2%"),
        ("9", SHARES, ""),
        ("2% or 20%", SHARES, ""),
        ("1000", ["10", "1,000"], "1,000"),
        ("-0,5", ["−0.5", "0", "+0.5"], "−0.5"),
        (".50", ["−0.5", "0", "+0.5"], "+0.5"),
        ("NARROW", SIZES, "too narrow"),
        ("too narow", SIZES, "too narrow"),
        ("too", SIZES, ""),
        ("not too wide", SIZES, ""),
        ("biased", ["unbiased", "biased upwards"], "biased upwards"),
        ("", SIZES, ""),
        ("a slope near 2", [], "a slope near 2"),
    ],
)
def test_what_a_guess_is_taken_to_mean(typed, among, choice):
    assert predict(typed, among).choice == choice


@pytest.mark.parametrize("name", LESSONS)
def test_students_get_each_predictions_options_but_not_its_answer(name):
    lesson = bundled_lesson(name)
    given = {key: written_in(source) for key, source in lesson.prediction_cells.items()}
    assert {key: (guess.text, guess.among) for key, guess in given.items()} == {
        key: ("", prediction.right.among) for key, prediction in lesson.predictions.items()
    }


def test_the_report_shows_how_the_class_guessed(tmp_path, warm):
    key, (_, right) = next(iter(bundled_lesson(LESSON).predictions.items()))
    for student, typed in {"ann": right.text, "bo": right.text.upper(), "cy": "<b>no idea", "di": ""}.items():
        notebook = answered(LESSON)
        cell = next(cell for cell in notebook.cells if cell.id == key)
        cell.source = cell.source.replace('""', f'"{typed}"', 1)
        hand_in(tmp_path / "in", student, notebook)
    assert grade(tmp_path)[0] == 0
    report = (tmp_path / "class/reports" / f"{LESSON}.html").read_text("utf-8")
    assert "3 of 4 guessed" in report and "✓ right</strong></td><td>2</td>" in report
    assert "“&lt;b&gt;no idea”</td><td>1</td>" in report

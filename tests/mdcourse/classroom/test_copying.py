"""Work that is alike, in the class report."""

import pytest

from benchmarks.copying import is_caught, measure, works_of
from mdcourse.cells import grade_id, is_solution
from mdcourse.classroom.copying.likeness import Handed, matches
from mdcourse.classroom.lessons import bundled_lesson
from mdcourse.classroom.sample import notebook_of
from tests.mdcourse.classroom.classes import LESSON, brief, grade, hand_in, set_rules
from tests.mdcourse.lessons import other_answer

WORKS = works_of(bundled_lesson(LESSON))
HONEST = [WORKS[f"writer_0{i}"] for i in range(1, 7)]


def notebook_with(answers):
    notebook = notebook_of(LESSON)
    for cell in filter(is_solution, notebook.cells):
        cell.source = answers[grade_id(cell)]
    return notebook


def test_the_report_shows_copies_side_by_side_and_no_mark_changes(ready, tmp_path):
    published = {grade_id(cell): cell.source for cell in notebook_of(LESSON, "solutions").cells}
    disguised = WORKS["copy_hasty_of_writer_03"].answers
    work = {
        "Ann": published,
        "Bo": HONEST[2].answers,
        "Cy": disguised | {"false_summit": disguised["false_summit"] + "<script>alert(1)</script>"},
        "Di": HONEST[0].answers,
        "Ed": HONEST[1].answers,
        "Flo": HONEST[1].answers,
    }
    for name, answers in work.items():
        hand_in(tmp_path / "in", name, notebook_with(answers))

    def section():
        assert brief(grade(tmp_path)[1]) == dict.fromkeys(work, ("graded", "12"))
        page = (ready / "reports" / f"{LESSON}.html").read_text("utf-8")
        return page.partition('id="alike"')[2].partition("<h2>")[0]

    alike = section()
    for one, other in [("Ann", "the solution"), ("Bo", "Cy"), ("Ed", "Flo")]:
        assert f"<strong>{one}</strong> and <strong>{other}</strong>" in alike
    assert (
        alike.count("<summary>") == 3
        and "own markers" in alike
        and "&lt;script" in alike
        and "<script" not in alike
    )
    assert not any(
        "alike" in page.read_text("utf-8").partition("</style>")[2]
        for page in ready.glob("feedback/*/*/*.html")
    )
    set_rules(tmp_path, "groups:\n  - students: [Ed, Flo]\n")
    assert section().count("<summary>") == 2


def test_blanks_short_answers_and_the_lessons_own_words_are_no_evidence():
    lesson = HONEST[0].lesson
    blank = {grade_id(cell): cell.source for cell in lesson.released.cells if is_solution(cell)}
    quoted = max((cell.source for cell in lesson.released.cells if cell.cell_type == "markdown"), key=len)
    alike = blank | {"em_update": HONEST[1].answers["em_update"], "false_summit": quoted}
    assert not matches([Handed(lesson, answers) for answers in (blank, blank, alike, alike)])
    assert not matches([]) and not matches(HONEST)


def test_a_copy_of_the_test_cells_own_solutions_is_shown_beside_those():
    others = {name: other_answer(LESSON, name) for name in HONEST[0].lesson.tests}
    (match,) = matches([*HONEST, HONEST[0]._replace(answers=dict.fromkeys(HONEST[0].answers, "") | others)])
    assert (match.who, match.other) == (len(HONEST), None) and "for _ in range(150)" in match.source[
        "ml_correlation"
    ]


def test_shared_oddities_are_evidence():
    def with_remarks(work):
        remarks = [
            "i do not get why this works",
            "thanks to my flatmate for this one",
            "TODO ask about this on friday",
        ]
        return work._replace(
            answers=work.answers | {"em_update": "\n# ".join([work.answers["em_update"], *remarks])}
        )

    assert is_caught(with_remarks(HONEST[-1]), 0, [with_remarks(HONEST[0]), *HONEST[1:-1]])


def test_many_copies_do_not_hide_each_other():
    found = matches([*HONEST, *[WORKS["copy_hasty_of_published"]] * 20, *[HONEST[3]] * 20])
    assert {match.who for match in found if match.other is None} == set(range(6, 26))
    assert {own for match in found if match.other is not None for own in match[:2]} == {3, *range(26, 46)}


@pytest.mark.thorough
@pytest.mark.parametrize("lesson", ["07_gibbs_practical", "08_bic"])
def test_the_held_out_lessons_fare_as_the_manual_says(lesson):
    rows = measure(lesson)
    assert not any(any(verdicts) for row, verdicts in rows.items() if row.startswith("honest"))
    assert all(rows["copied as it stands"] + rows["a hasty disguise"] + rows["one written answer alone"])

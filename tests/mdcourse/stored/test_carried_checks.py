"""Checks of every kind, as a class's own lesson carries them in its students' notebooks. Never regenerate the file."""

from pathlib import Path

import pytest

from mdcourse.checking import CheckFailed, Checks, NotAttempted
from tests.mdcourse.lessons import LESSON_OF, exercise_names, namespace_of, run_cell, source

CARRIED = Checks.loaded(Path(__file__).with_name("carried_checks.txt").read_text())
WRONG = {
    "count_patterns": "lambda table: 0",
    "mean_q": "lambda mu, *others: -(mu**2)",
    "mean_em": "lambda *arguments: ([0.0, 1.0], [0.0, 1.0])",
    "plot_estimates": "lambda ax, *others: ax.plot([0, 1])",
    "accept_or_stay": "lambda current, *others: current",
}


@pytest.mark.parametrize("name", CARRIED.exercises)
def test_a_carried_check_still_tells_right_from_wrong(name, capsys):
    lesson = LESSON_OF[name]
    namespace = namespace_of(lesson) | {"check": CARRIED}
    for other in exercise_names(lesson):
        run_cell(source(lesson, other), namespace)
    run_cell(f"check({name!r})", namespace)
    assert f"✓ {name}: correct." in capsys.readouterr().out
    if name in WRONG:
        with pytest.raises(CheckFailed) as failure:
            run_cell(f"{name} = {WRONG[name]}\ncheck({name!r})", namespace)
        assert not isinstance(failure.value, NotAttempted) and "TypeError" not in str(failure.value)


def test_carried_toys_still_stand_in(capsys):
    carried = Checks.loaded(Path(__file__).with_name("carried_toys.txt").read_text())
    namespace = namespace_of("13_capstone") | {"check": carried}
    run_cell("def robust_slope(x, y): return 1, 1", namespace)
    run_cell(source("13_capstone", "pooled_effect") + "\ncheck('pooled_effect')", namespace)
    assert "rests on robust_slope" in capsys.readouterr().out

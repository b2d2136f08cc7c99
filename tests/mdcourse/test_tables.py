"""The shipped tables are what their code gives, and say what the lessons claim."""

import pytest

from mdcourse.tables import load, prostate, scoreboard
from mdcourse.tables.methods import METHODS


@pytest.mark.parametrize("lesson", METHODS)
def test_the_first_runs_of_the_scoreboard_repeat(lesson):
    for mechanism in scoreboard.MECHANISMS:
        stored = load("scoreboard").query("lesson == @lesson and mechanism == @mechanism").set_index("method")
        fresh = scoreboard.contest(lesson, mechanism, scoreboard.SPOT_RUNS)
        assert stored["spot_bias"].to_dict() == pytest.approx(fresh["bias"].to_dict(), abs=1e-5)


def test_under_mar_only_the_honest_methods_cover():
    table = load("scoreboard").query("mechanism == 'MAR'").set_index("method")
    honest = table.index[(table["coverage"] - 0.95).abs() < 2.5 * (0.95 * 0.05 / scoreboard.N_RUNS) ** 0.5]
    assert set(honest) == {
        "maximum likelihood",
        "EM",
        "SEM, observed information",
        "Gibbs",
        "multiple, proper",
        "multiple, moved donors",
    }


def test_a_prostate_trial_repeats():
    stored = load("prostate").query("rate == 0.2 and run == 1")
    fresh = prostate.trial(0.2, 1)
    assert fresh["error"].tolist() == pytest.approx(stored["error"].tolist(), abs=1e-5)
    assert fresh["icl_choice"].tolist() == stored["icl_choice"].tolist()

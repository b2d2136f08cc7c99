"""A mistake costs once, even where an earlier part is random, or is called by an optimiser."""

import pytest

from mdcourse.errors import CourseError
from mdcourse.release.compiling import compiled
from tests.mdcourse.lessons import (
    LESSON_OF,
    definition,
    graded_cell,
    namespace_of,
    path_of,
    read,
    source,
    verdict,
)

EXERCISES = {
    name: own
    for lesson in set(LESSON_OF.values())
    for name, own in namespace_of(lesson)["check"].exercises.items()
}
PAIRS = [
    pytest.param(name, part, marks=pytest.mark.xdist_group(f"exercises {LESSON_OF[name]}"))
    for name in sorted(EXERCISES)
    if (twin := EXERCISES[name].cases[0].with_toys)
    for part in twin.toys
]


@pytest.mark.parametrize(("name", "part"), PAIRS)
def test_a_right_whole_earns_its_points_without_a_part_and_a_wrong_one_does_not(name, part, capsys):
    lesson = LESSON_OF[name]
    unwritten, own = {part: source(lesson, part, "course")}, definition(lesson, name)
    assert verdict(lesson, name, source(lesson, name), hidden=True, **unwritten) is None
    assert f"rests on {part}" in capsys.readouterr().out
    for mistake in own.mistakes:
        failure = verdict(lesson, name, own.solution.edited(*mistake.edits[0]), **unwritten)
        assert failure and "toys took the place of" in failure.details, mistake.message


def test_a_whole_that_does_without_its_parts_passes():
    lesson, name = "07_gibbs_practical", "gibbs_chain"
    alone = source(lesson, name).replace(
        "mean_posterior(n, total + drawn.sum())", "(total + sum(drawn)) / (n + 1), 1 / (n + 1)"
    )
    assert (
        verdict(lesson, name, alone, hidden=True, mean_posterior=source(lesson, "mean_posterior", "course"))
        is None
    )


def test_a_toy_for_a_part_that_is_not_called_is_refused():
    notebook = read("13_capstone")
    cell = graded_cell(notebook, "pooled_effect_test")
    cell.source = cell.source.replace('"robust_slope"', '"audit"')
    with pytest.raises(CourseError, match="toy for audit"):
        compiled(notebook, path_of("13_capstone").parent)

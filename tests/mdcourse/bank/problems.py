"""The bank's problems, for the tests."""

from functools import cache
from pathlib import Path

import pytest

from mdcourse.bank.problems import bundled_families, notebook_of, problems_on
from mdcourse.bank.samples import stream
from mdcourse.bank.topics import TOPICS
from mdcourse.release.compiling import compiled

FAMILIES = bundled_families()
PROBLEMS = {problem.key: problem for topic in TOPICS for problem in problems_on(topic, FAMILIES)}


def on(*topics, quick=()):
    """As parameters. All but the `quick` ones are thorough."""
    return [
        pytest.param(problem, id=key, marks=[] if key in quick else pytest.mark.thorough)
        for key, problem in PROBLEMS.items()
        if problem.name in topics
    ]


def data_of(problem, seed):
    """What a student's data cell holds."""
    exec(problem.sitting(stream(seed)).data, namespace := dict(problem.solved))
    return namespace[f"{problem.name}_data"]


@cache
def checks_of(problem):
    return compiled(
        notebook_of("# A problem", problem.cells(problem.sitting(stream(0)), with_help=True)), Path()
    )

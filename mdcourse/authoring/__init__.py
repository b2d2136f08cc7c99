"""Writing an exercise, in its test cell. See docs/authoring.md. Nothing here reaches a student's notebook."""

from mdcourse.authoring.definition import Mistake, exercise
from mdcourse.checking import Case, Law, Random, entry, result_is
from mdcourse.checking.kinds.algorithm import Algorithm
from mdcourse.checking.kinds.draws import Draws
from mdcourse.checking.kinds.formula import Formula
from mdcourse.checking.kinds.plot import Plot
from mdcourse.checking.kinds.value import Value

__all__ = [
    "Algorithm",
    "Case",
    "Draws",
    "Formula",
    "Law",
    "Mistake",
    "Plot",
    "Random",
    "Value",
    "entry",
    "exercise",
    "result_is",
]

"""How an answer is checked. `docs/authoring.md` shows how to write an exercise with these."""

from mdcourse.checking.check import Checks
from mdcourse.checking.exercise import Case, Exercise, Mistake
from mdcourse.checking.random_answers import Law, Random, entry, near, result_is
from mdcourse.checking.values import close
from mdcourse.checking.verdicts import CheckFailed, NotAttempted

__all__ = [
    "Case",
    "CheckFailed",
    "Checks",
    "Exercise",
    "Law",
    "Mistake",
    "NotAttempted",
    "Random",
    "close",
    "entry",
    "near",
    "result_is",
]

"""How an answer is judged, in the notebook and in the grader alike. Exercises are written with `mdcourse.authoring`."""

from mdcourse.checking.check import Checks
from mdcourse.checking.exercise import Case
from mdcourse.checking.kinds.draws import Law, Random, entry, result_is
from mdcourse.checking.values import close
from mdcourse.checking.verdicts import CheckFailed, NotAttempted

__all__ = ["Case", "CheckFailed", "Checks", "Law", "NotAttempted", "Random", "close", "entry", "result_is"]

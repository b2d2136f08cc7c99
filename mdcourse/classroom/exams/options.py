"""From the options of `mdcourse exam` to a new exam, or to the one that an earlier run made."""

from typing import NamedTuple

from mdcourse.classroom.exams.record import Exam, exams_in, is_exam
from mdcourse.classroom.folder import EXAMS, ClassFolder
from mdcourse.errors import CourseError

USUAL = Exam(["em", "gibbs"], [], 2)


class Asked(NamedTuple):
    topics: list[str]
    families: list[str]
    level: int
    only: list[str]
    resit_of: str | None  # None leaves it as it is


def _first_sitting(wanted: str, name: str, exams: dict[str, Exam]) -> str:
    """The exam that `name` is to be a resit of. A second resit stands in for the same one as the first."""
    if not (other := next((own for own in exams if own.casefold() == wanted.casefold()), "")):
        raise CourseError(f"There is no exam called {wanted!r}. This class has {', '.join(exams) or 'none'}.")
    if name == other or any(own.resit_of == name for own in exams.values()):
        raise CourseError(f"{name} cannot be a resit of itself, nor be one while it has a resit of its own.")
    return exams[other].resit_of or other


def settled(asked: Asked, name: str, folder: ClassFolder) -> Exam:
    exams = exams_in(folder.root)
    first = _first_sitting(asked.resit_of, name, exams) if asked.resit_of else ""
    if not is_exam(folder.root, name):
        like = exams.get(first, USUAL)
        return Exam(
            asked.topics or like.topics,
            asked.families or like.families,
            asked.level or like.level,
            resit_of=first,
        )
    made = Exam.load(folder.root / "solutions" / name)
    made.resit_of = made.resit_of if asked.resit_of is None else first
    differs = any(
        getattr(asked, key) not in (getattr(made, key), [], 0) for key in ("topics", "families", "level")
    )
    if differs or asked.only and not made.only:
        raise CourseError(
            f"{name} was made with other options, and students may have its papers. Choose another name. Or, "
            f"if nobody has seen it, delete solutions/{name}/ and {EXAMS}/{name}/ in the class folder."
        )
    return made

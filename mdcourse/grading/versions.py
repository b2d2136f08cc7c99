"""Choosing which of a student's files to grade."""

from typing import NamedTuple

from mdcourse.grading.lesson import Lesson
from mdcourse.grading.submissions import File, Submission, Unusable
from mdcourse.grading.work import OtherLesson, Work, read_work


class Choice(NamedTuple):
    file: File
    work: Work
    note: str
    is_doubtful: bool


def choose(submission: Submission, lesson: Lesson) -> Choice:
    """The latest notebook of this lesson that has any work in it. Raises Unusable if there is none."""
    notebooks = [file for file in submission.files if file.path.suffix.lower() == ".ipynb"]
    if not notebooks:
        others = ", ".join(file.path.name for file in submission.files[:5])
        raise Unusable(f"no notebook was handed in, only {others}")
    usable, faults, damaged = [], [], False
    for file in notebooks:
        try:
            usable.append((file, read_work(file.read(), lesson)))
        except Unusable as cause:
            faults.append(f"{file.path.name} {cause}")
            damaged |= not isinstance(cause, OtherLesson)
    if not usable:
        raise Unusable("; ".join(faults))
    worked = [pair for pair in usable if not pair[1].is_blank] or usable
    file, work = max(worked, key=lambda pair: (pair[0].saved, pair[0].number, pair[0].path))
    # Copying and downloading reset dates, so a choice is safe only if no rival has any claim to be later.
    contested = any(
        rival.answers != work.answers
        and (other.number > file.number or (other.saved, other.number) == (file.saved, file.number))
        for other, rival in worked
    )
    used = f"used {file.path.name}, the latest usable one of {len(notebooks)} notebooks"
    if damaged:
        return Choice(file, work, "; ".join([used, *faults]), is_doubtful=True)
    return Choice(file, work, used if len(usable) > 1 else "", contested)

"""Refusing a download that is another lesson's, before it flags a whole class."""

from collections import Counter, defaultdict
from pathlib import Path

from mdcourse.errors import CourseError
from mdcourse.intake.download import Download
from mdcourse.intake.files import File, Unusable
from mdcourse.intake.sender import Sender
from mdcourse.intake.work import OtherLesson, read_work
from mdcourse.lesson import Lesson

# Of a download's senders: if more than this share sent another lesson, it is the download that is wrong.
MOST_MISTAKEN = 3 / 4


def refuse_wrong_week(download: Download, source: Path, lesson: Lesson) -> None:
    """Stops reading as soon as enough senders have sent this lesson."""
    files = defaultdict[Sender, list[File]](list)
    for claim in download.claims:
        files[claim.sender] += [file for file in claim.files if file.is_notebook]
    mistaken: Counter[str] = Counter()
    for seen, own in enumerate(files.values()):
        if len(files) < 2 or seen - mistaken.total() >= (1 - MOST_MISTAKEN) * len(files):
            return
        causes = []
        for file in own:
            try:
                read_work(file.read(), lesson)
                break
            except Unusable as cause:
                causes += [str(cause)] * isinstance(cause, OtherLesson)
        else:
            mistaken.update(causes[:1])
    if mistaken.total() > MOST_MISTAKEN * len(files):
        raise CourseError(
            f"{source} looks like another lesson's download: what {mistaken.total()} of its {len(files)} students "
            f"sent {mistaken.most_common(1)[0][0]}. Nothing was changed."
        )

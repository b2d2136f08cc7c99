"""Which lessons there are."""

import re
from functools import cache

from mdcourse.errors import CourseError
from mdcourse.paths import bundled


@cache
def lesson_names() -> list[str]:
    return sorted(path.stem for path in bundled("course").glob("*/*.ipynb"))


def lesson_called(text: str) -> str:
    """The lesson's full name, from that or from its number."""
    wanted = re.sub(r"\.ipynb$", "", text.strip("/").lower())
    for name in lesson_names():
        if wanted in (name, name[:2], str(int(name[:2]))):
            return name
    raise CourseError(f"There is no lesson {text!r}. The lessons are {', '.join(lesson_names())}.")

"""Which lessons there are: the class folder's, then the bundled ones."""

import contextlib
import re
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from mdcourse.errors import CourseError
from mdcourse.paths import bundled

# Safe as a file's name, and in nbgrader's patterns.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{2,59}")
_of_the_class: ContextVar[tuple[str, ...]] = ContextVar("lessons", default=())


def lessons_in(root: Path) -> list[str]:
    """Each is solutions/NAME/NAME.ipynb."""
    found = (path.stem for path in root.glob("solutions/*/*.ipynb") if path.stem == path.parent.name)
    return sorted(found)


@cache
def bundled_names() -> list[str]:
    return lessons_in(bundled("solutions").parent)


@contextlib.contextmanager
def with_class(root: Path, *coming: str) -> Iterator[None]:
    token = _of_the_class.set((*lessons_in(root), *coming))
    try:
        yield
    finally:
        _of_the_class.reset(token)


def lesson_names() -> tuple[str, ...]:
    return tuple(dict.fromkeys([*bundled_names(), *_of_the_class.get()]))


def find_lesson(text: str) -> str | None:
    """The lesson's full name, from that or from its number. A number means the lesson, and not its practical."""
    wanted = re.sub(r"\.ipynb$", "", text.strip("/").lower())
    # A class's own 14_lamps must not be displaced when a release adds a lesson 14.
    names = [*(name for name in _of_the_class.get() if not name.endswith("_practical")), *lesson_names()]
    numbered = (name for name in names if wanted.isdecimal() and name.startswith(f"{wanted:0>2}_"))
    return next((name for name in lesson_names() if name.lower() == wanted), None) or next(numbered, None)


def lesson_called(text: str) -> str:
    if name := find_lesson(text):
        return name
    raise CourseError(f"There is no lesson {text!r}. The lessons are {', '.join(lesson_names())}.")

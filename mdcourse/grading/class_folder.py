"""The class folder: an ordinary nbgrader course, made on first use."""

import contextlib
import fcntl
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook

from mdcourse.cells import read_notebook
from mdcourse.errors import CourseError
from mdcourse.grading.lesson import Lesson
from mdcourse.grading.records import write_whole
from mdcourse.paths import bundled
from mdcourse.release.build import generate_with_nbgrader
from mdcourse.release.config import COURSE_ID
from mdcourse.release.lint import solution_faults

CONFIG = '''"""nbgrader's settings for this class."""

from mdcourse.release.config import configure

configure(get_config())  # noqa: F821
'''


def lesson_called(text: str) -> str:
    """The lesson's full name, from that or from its number."""
    names = sorted(path.stem for path in bundled("solutions").glob("*/*.ipynb"))
    wanted = re.sub(r"\.ipynb$", "", text.strip("/").lower())
    for name in names:
        if wanted in (name, name[:2], str(int(name[:2]))):
            return name
    raise CourseError(f"There is no lesson {text!r}. The lessons are {', '.join(names)}.")


class ClassFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        if self.root == bundled("solutions").parent:
            raise CourseError(f"{root} holds the course's own files. Name another folder with --class.")

    def notebook(self, stage: str, student: str, lesson: str) -> Path:
        return self.root / stage / student / lesson / f"{lesson}.ipynb"

    def results(self, lesson: str) -> Path:
        return self.root / "results" / lesson

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Create what is lacking, and keep a second run out."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self.root / ".lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise CourseError(f"Another mdcourse grade is working in {self.root}.") from None
            config = self.root / "nbgrader_config.py"
            if not config.exists():
                write_whole(config, CONFIG)
            elif "mdcourse" not in config.read_text("utf-8"):
                raise CourseError(f"{self.root} is another nbgrader course. Name a new folder with --class.")
            if not (self.root / "gradebook.db").exists():
                self._create_gradebook()
            yield

    def _create_gradebook(self) -> None:
        # nbgrader runs the program alembic, which is beside this Python even if that is not on the PATH.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
        partial = self.root / ".gradebook.partial"
        for leftover in self.root.glob(f"{partial.name}*"):
            leftover.unlink()
        Gradebook(f"sqlite:///{partial}", COURSE_ID).close()
        partial.rename(self.root / "gradebook.db")

    def gradebook(self) -> Gradebook:
        return Gradebook(f"sqlite:///{self.root}/gradebook.db", COURSE_ID)

    def lesson(self, name: str) -> Lesson:
        """The class's own copy of the lesson, recorded in the gradebook afresh whenever it has changed."""
        source, released = (self.notebook(stage, "", name) for stage in ("solutions", "course"))
        if not source.exists():
            write_whole(source, (bundled("solutions") / name / source.name).read_bytes())
        solution = read_notebook(source)
        if faults := list(solution_faults(solution)):
            raise CourseError(f"{source} is not sound: {'; '.join(faults)}")
        stamp, digest = self.results(name) / "lesson.sha256", hashlib.sha256(source.read_bytes()).digest()
        if not (released.exists() and stamp.exists() and stamp.read_bytes() == digest):
            stamp.unlink(missing_ok=True)
            generate_with_nbgrader(self.root, name, record=True)
            write_whole(stamp, digest)
        return Lesson(name, solution, read_notebook(released))

"""What the tests make of each notebook. A result is kept until anything changes that could change it."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from mdcourse.classroom.attempts import content_of
from mdcourse.classroom.folder import ClassFolder
from mdcourse.errors import CourseError
from mdcourse.intake.files import Unusable
from mdcourse.intake.work import NoLesson, OtherLesson, as_text, read_work
from mdcourse.lesson import Lesson
from mdcourse.marking.replay import mark_work
from mdcourse.marking.verdict import Mark
from mdcourse.paths import PACKAGE
from mdcourse.sandbox.client import Sandbox
from mdcourse.storage import digest, read_record, write_record

MOST_WORKERS = 8


class Result(NamedTuple):
    fingerprint: str
    answers: dict[str, str]
    marks: dict[str, Mark]
    doubts: dict[str, str]  # from reading the notebook; those from running it are in its marks
    elsewhere: str = ""  # a digest of the student's words that stand under no question
    is_blank: bool = False
    failure: str = ""  # why it could not be graded
    is_other_lesson: bool = False
    is_no_lesson: bool = False
    timed_out_at: float = 0
    guesses: dict[str, str] = {}

    @property
    def digest(self) -> str:
        """Of what the notebook's own content does not settle."""
        return digest([self.fingerprint, self.marks])

    def points(self, lesson: Lesson) -> float:
        return sum(lesson.points[lesson.cell_ids[name]] for name, mark in self.marks.items() if not mark.kind)


@cache
def code_digest() -> str:
    """Of all that marks, or that an answer may call: our code and data, Python, and the libraries."""
    packages = (PACKAGE, PACKAGE.with_name("mdlib"))
    paths = sorted(
        path for top in packages for kind in ("py", "csv", "html", "json") for path in top.rglob(f"*.{kind}")
    )
    versions = [sys.version_info[:2], *map(version, ("numpy", "scipy", "pandas"))]
    return digest([versions, [digest(path.read_bytes()) for path in paths]])


def fingerprint(lesson: Lesson) -> str:
    """Points are left out: they are applied afterwards."""
    tests = [lesson.graded[lesson.cell_ids[name]] for name in lesson.tests]
    files = {name: digest(content) for name, content in lesson.files.items()}
    return digest(
        [
            code_digest(),
            tests,
            files,
            sorted(lesson.given_text | lesson.given_lines),
            sorted(lesson.given_ids),
        ]
    )


def results_for(
    wanted: dict[Lesson, set[str]], folder: ClassFolder, sandbox: Sandbox, seconds: float
) -> tuple[dict[Lesson, dict[str, Result]], int]:
    """A current result for each notebook, by the name that it is stored as; and how many had to be run.

    It is one lesson, or the papers of one exam.
    """
    current = {lesson: fingerprint(lesson) for lesson, notebooks in wanted.items() if notebooks}

    def path(lesson: Lesson, notebook: str) -> Path:
        return folder.root / "results" / lesson.name / f"{Path(notebook).stem}{lesson.serial}.json"

    def run(job: tuple[Lesson, str], is_alone: bool = False) -> Result:
        lesson, notebook = job
        result = _mark(content_of(folder, notebook), current[lesson], lesson, sandbox, seconds)
        # A first timeout is not kept, in case the machine was just busy.
        if is_alone or not result.timed_out_at:
            marks = {name: mark._asdict() for name, mark in result.marks.items()}
            write_record(path(*job), result._asdict() | {"marks": marks})
        return result

    jobs = [(lesson, notebook) for lesson, notebooks in wanted.items() for notebook in sorted(notebooks)]
    stored = {job: _load(path(*job), current[job[0]]) for job in jobs}
    results = {job: found for job, found in stored.items() if found and found.timed_out_at in (0, seconds)}
    stale = [job for job in jobs if job not in results]
    for lesson in dict.fromkeys(lesson for lesson, _ in stale):
        lesson.load_checks(folder.root / "solutions" / lesson.name)
    pool = ThreadPoolExecutor(n_workers())
    try:
        for done, (job, result) in enumerate(zip(stale, pool.map(run, stale)), start=1):
            results[job] = result
            show_progress(job[0].name, done, len(stale))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    results |= {job: run(job, is_alone=True) for job in stale if results[job].timed_out_at}
    by_lesson = {
        lesson: {own: results[lesson, own] for own in notebooks} for lesson, notebooks in wanted.items()
    }
    return by_lesson, sum(not results[job].failure for job in stale)


def n_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)


def _load(path: Path, current: str) -> Result | None:
    try:
        record = read_record(path)
    except (FileNotFoundError, CourseError):
        return None
    if record.get("fingerprint") != current:
        return None
    return Result(**record)._replace(marks={name: Mark(**mark) for name, mark in record["marks"].items()})


def _mark(content: bytes, current: str, lesson: Lesson, sandbox: Sandbox, seconds: float) -> Result:
    try:
        work = read_work(content, lesson)
    except Unusable as cause:
        is_other, is_none = isinstance(cause, OtherLesson), isinstance(cause, NoLesson)
        return Result(current, {}, {}, {}, failure=str(cause), is_other_lesson=is_other, is_no_lesson=is_none)
    marks, timed_out = mark_work(work, lesson, sandbox, seconds)
    elsewhere = digest(as_text(work.prose.elsewhere)) if work.prose.elsewhere else ""
    return Result(
        current,
        work.answers,
        marks,
        work.doubts,
        elsewhere,
        work.is_blank,
        timed_out_at=seconds * timed_out,
        guesses=work.guesses,
    )


def show_progress(lesson: str, done: int, total: int) -> None:
    on_screen = sys.stderr.isatty()
    if on_screen or total >= 20 and done * 10 // total > (done - 1) * 10 // total:
        bar = ("#" * (30 * done // total)).ljust(30, ".")
        end = "\r" if on_screen and done < total else "\n"
        print(f"{lesson} [{bar}] {done} of {total}", end=end, file=sys.stderr)

"""Grading a whole class, so that a rerun does only what is left."""

import hashlib
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbgrader.api import Gradebook

from mdcourse.errors import CourseError
from mdcourse.grading.class_folder import ClassFolder, lesson_called
from mdcourse.grading.gradebook import enter, formgrader_notebook
from mdcourse.grading.lesson import Lesson
from mdcourse.grading.marking import Marking, mark_work
from mdcourse.grading.records import Record, load_all, save, write_whole
from mdcourse.grading.results import summary, write_results
from mdcourse.grading.roster import read_roster
from mdcourse.grading.sandbox import Limits
from mdcourse.grading.standing import GRADED
from mdcourse.grading.submissions import Submission, Unusable, find_submissions
from mdcourse.grading.versions import Choice, choose

NEEDS_A_LOOK = 3
MOST_WORKERS = 8


class Job(NamedTuple):
    record: Record
    choice: Choice


def grade(name: str, source: Path | None, root: Path, roster: Path | None, limits: Limits) -> int:
    """Grade what is new or changed in `source`, write every result afresh, and return the exit status."""
    name, folder = lesson_called(name), ClassFolder(root)
    if source and folder.root.is_relative_to(source.resolve()):
        raise CourseError(f"The class folder {root} is inside the submissions. Name another with --class.")
    if source and source.resolve().is_relative_to(folder.root / "submitted"):
        raise CourseError(
            f"{source} is where the grader keeps its own copies. Put the submissions elsewhere."
        )
    if not source and not folder.results(name).exists():
        raise CourseError(
            f"Nothing has been graded for {name} in {root}. Name a folder or zip of submissions."
        )
    submissions, remarks = find_submissions(source, name) if source else ([], [])
    if roster:
        read_roster(roster)
    with folder.opened():
        if roster:
            write_whole(folder.root / "roster.csv", roster.read_bytes())
        lesson = folder.lesson(name)
        limits = limits._replace(private=(folder.root, *filter(None, [source])))
        with folder.gradebook() as gradebook:
            n_run = _grade_all(submissions, lesson, folder, gradebook, limits)
            rows = write_results(lesson, folder, gradebook)
    print(summary(rows, remarks, n_run, root, name))
    is_clean = all(row.status == GRADED for row in rows) and not any(": refused" in line for line in remarks)
    return 0 if is_clean else NEEDS_A_LOOK


def _grade_all(
    submissions: list[Submission], lesson: Lesson, folder: ClassFolder, gradebook: Gradebook, limits: Limits
) -> int:
    earlier, tests = load_all(folder.results(lesson.name)), lesson.fingerprint
    entered = {submission.student.id for submission in gradebook.assignment_submissions(lesson.name)}
    jobs = []
    for submission in submissions:
        record = Record(submission.id, submission.name, submission.number)
        old = earlier.get(record.id)
        try:
            choice = choose(submission, lesson)
        except Unusable as cause:
            # The old answers stay, so that a later upload can still be compared with what was marked.
            save(replace(old or record, failure=str(cause), fingerprint=""), folder.results(lesson.name))
            continue
        own_steps = [step for step in choice.work.steps if not step.is_demo]
        content = repr(
            [tests, limits.seconds, own_steps, choice.work.answers, choice.work.doubts, choice[2:]]
        )
        record.fingerprint = hashlib.sha256(content.encode()).hexdigest()
        if not old or old.fingerprint != record.fingerprint or record.id not in entered:
            jobs.append(Job(record, choice))
    for done, (job, marking) in enumerate(_mark_all(jobs, lesson, limits), start=1):
        _store(job, marking, earlier.get(job.record.id), lesson, folder, gradebook)
        _show_progress(done, len(jobs))
    return len(jobs)


def _mark_all(jobs: list[Job], lesson: Lesson, limits: Limits) -> Iterator[tuple[Job, Marking]]:
    """Several at a time; then, alone, those that ran out of time, in case the machine was just busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool, slow = ThreadPoolExecutor(min(cores, MOST_WORKERS)), []
    try:
        futures = {pool.submit(mark_work, job.choice.work, lesson, limits): job for job in jobs}
        for future in as_completed(futures):
            if future.result().timed_out:
                slow.append(futures[future])
            else:
                yield futures[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)
    for job in slow:
        yield job, mark_work(job.choice.work, lesson, limits)


def _store(
    job: Job,
    marking: Marking,
    earlier: Record | None,
    lesson: Lesson,
    folder: ClassFolder,
    gradebook: Gradebook,
) -> None:
    record, (file, work, note, _) = job
    record.note, record.answers = note, work.answers
    record.marks = {
        name: {"kind": m.kind, "diagnosis": m.diagnosis, "details": m.details}
        for name, m in marking.marks.items()
    }
    for name, doubt in _doubts(job.choice, marking, lesson):
        key = lesson.cell_ids[name]
        record.doubts[key] = "; ".join(filter(None, [record.doubts.get(key), doubt]))
    enter(gradebook, lesson, record, earlier)
    write_whole(folder.notebook("submitted", record.id, lesson.name), file.read())
    write_whole(
        folder.notebook("autograded", record.id, lesson.name),
        nbformat.writes(formgrader_notebook(lesson, record, work)),
    )
    save(record, folder.results(lesson.name))


def _doubts(choice: Choice, marking: Marking, lesson: Lesson) -> Iterator[tuple[str, str]]:
    """What a person should look at, each under the exercise or written answer that it concerns."""
    yield from choice.work.doubts.items()
    yield from ((name, mark.doubt) for name, mark in marking.marks.items() if mark.doubt)
    failed = [name for name, mark in marking.marks.items() if mark.kind not in ("", "not attempted")]
    if failed and any(not choice.work.steps[index].name for index in marking.fatal):
        yield failed[0], "a cell of the student's own hung or crashed, and was left out"
    if choice.is_doubtful:
        yield next(iter(lesson.tests)), "check that the right version was graded"


def _show_progress(done: int, total: int) -> None:
    on_screen = sys.stderr.isatty()
    if on_screen or done * 10 // total > (done - 1) * 10 // total:
        bar = ("#" * (30 * done // total)).ljust(30, ".")
        print(f"[{bar}] {done} of {total}", end="\r" if on_screen and done < total else "\n", file=sys.stderr)

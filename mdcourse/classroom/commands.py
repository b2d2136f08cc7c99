"""`mdcourse grade`, `identify` and `pick`. Each adds to what is kept, and then derives all else."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from mdcourse.classroom.attempts import keep_claims
from mdcourse.classroom.decisions import Decisions
from mdcourse.classroom.folder import ClassFolder
from mdcourse.classroom.lessons import lesson_to_recognise, require_graded_lessons
from mdcourse.classroom.lms.moodle import other_assignment
from mdcourse.classroom.lms.worksheets import lines_in
from mdcourse.classroom.migration import migrate
from mdcourse.classroom.people.enrolment import Roster, keep_roster, load_rosters
from mdcourse.classroom.rules.reading import read_rules
from mdcourse.classroom.settling import identify_sender, pick_attempt
from mdcourse.classroom.standing import EXCUSED, GRADED
from mdcourse.classroom.summary import attempt_lines, change_lines, lesson_lines, question_lines, say
from mdcourse.classroom.update import Term
from mdcourse.errors import CourseError
from mdcourse.intake.download import Download, read_download
from mdcourse.intake.roster import is_worksheet, read_sheet
from mdcourse.intake.wrong_week import refuse_wrong_week
from mdcourse.sandbox.client import Sandbox

NEEDS_A_LOOK = 3


@contextlib.contextmanager
def opened(folder: ClassFolder, sandbox: Sandbox) -> Iterator[tuple[Decisions, Callable[[], Term]]]:
    with folder.opened():
        require_graded_lessons(folder)
        read_rules(folder)
        migrate(folder)
        decisions = Decisions.load(folder)
        decisions.save(folder)
        yield decisions, partial(Term, folder, decisions, sandbox)


def grade(
    folder: ClassFolder,
    sandbox: Sandbox,
    lesson: str,
    source: Path | None,
    sheet: Path | None,
    timeout: float | None,
) -> int:
    """Returns the exit status."""
    if source:
        folder.check_source(source)
        known = lesson_to_recognise(lesson, folder)
        refuse_wrong_week(download := read_download(source), source, known)
    else:
        download = Download()
        require_graded(folder, lesson)
    roster = Roster(sheet.stat().st_mtime, lesson, read_sheet(sheet)) if sheet else None
    remarks = download.refused + download.ignored
    with opened(folder, sandbox) as (decisions, read_term):
        decisions.timeout = timeout or decisions.timeout
        if sheet and roster:
            keep_roster(folder, roster, sheet.stem)
            if max(load_rosters(folder)).table != roster.table:
                remarks.append(f"{sheet} is older than a roster given before, so it drops nobody.")
        if source:
            keep_claims(folder, lesson, download.claims, source.resolve().name)
        term = read_term()
        lines = lines_in(roster.table, roster.table) if roster and is_worksheet(roster.table) else []
        if lines and (whose := other_assignment(lines, term, lesson)):
            remarks.append(
                f"{sheet} is not the worksheet of {lesson}: {whose}. Give the right one, for times and groups."
            )
        term.update()
    rows = term.listed(lesson) if lesson in term.rows else []
    say(lesson_lines(term, lesson, rows, remarks))
    return NEEDS_A_LOOK if download.refused or any(row.status not in (GRADED, EXCUSED) for row in rows) else 0


def require_graded(folder: ClassFolder, lesson: str = "*") -> None:
    if not any(
        any(folder.root.glob(f"{place}/{lesson}/*.json"))
        for place in ("attempts", "results", "format-1/results")
    ):
        what = "" if lesson == "*" else f" for {lesson}"
        raise CourseError(
            f"Nothing has been graded{what} in {folder.given}. "
            "Name a folder or zip of submissions, or the class with --class."
        )


def identify(folder: ClassFolder, sandbox: Sandbox, label: str | None, answers: list[str]) -> int:
    require_graded(folder)
    with opened(folder, sandbox) as (_, read_term):
        term = read_term()
        if label is not None:
            identify_sender(term, label, answers)
            term = read_term()
        term.update()
    questions = question_lines(term)
    say(
        [
            *change_lines(term),
            *(questions or ["No question is open."]),
            f"Grades are up to date in {folder.given / 'grades.csv'}.",
        ]
    )
    return NEEDS_A_LOOK if questions else 0


def pick(folder: ClassFolder, sandbox: Sandbox, lesson: str, who: str, wanted: str | None) -> int:
    require_graded(folder, lesson)
    with opened(folder, sandbox) as (_, read_term):
        student = (term := read_term()).directory.find(who)
        term.update()
        row = term.row_of(student.id, lesson)
        if not (row and row.choice and row.choice.attempts):
            raise CourseError(f"{student.name} has handed in no notebook of {lesson} that can be read.")
        if wanted:
            pick_attempt(term, row, wanted)
            term.derive(lesson)
            term.publish([lesson], term.students)
    say(attempt_lines(term.row_of(student.id, lesson) or row))
    return 0

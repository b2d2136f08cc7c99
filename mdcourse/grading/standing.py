"""Where each student stands now: the records, with whatever has since been marked by hand."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from nbgrader.api import Gradebook, MissingEntry

from mdcourse.grading.records import Record
from mdcourse.grading.roster import Enrolled, compare_with

GRADED, REVIEW, FAILED, MISSING = "graded", "needs review", "failed", "missing"
# What a spreadsheet would run as a formula, or turn into a date or another number.
NOT_SAFE_AS_TYPED = re.compile(
    r"\s*[=+\-@]|0\d+$|\d{16,}$|\d+([./:eE-]\d+)+$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]?\d+$",
    re.IGNORECASE,
)


class Score(NamedTuple):
    points: float | None  # None while it awaits a mark
    out_of: float
    by_hand: bool


@dataclass
class Standing:
    student: str
    lesson: str
    status: str
    max_score: float
    notes: list[str] = field(default_factory=list)
    record: Record | None = None
    scores: dict[str, Score] = field(default_factory=dict)  # by the graded cell's id
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def score(self) -> float | None:
        return sum(score.points or 0 for score in self.scores.values()) if self.scores else None

    @property
    def unmarked(self) -> list[Score]:
        return [score for score in self.scores.values() if score.points is None]


def standings(
    gradebook: Gradebook, lesson: str, records: list[Record], roster: list[Enrolled]
) -> list[Standing]:
    total = gradebook.find_assignment(lesson).max_score
    absent, strangers = compare_with(roster, records) if roster else ([], set())
    namesakes = Counter(record.name for record in records)
    rows = [
        Standing(name, lesson, MISSING, total, ["on the roster, but handed in nothing"]) for name in absent
    ]
    for record in records:
        name = (
            f"{record.name} ({record.number})"
            if namesakes[record.name] > 1 and record.number
            else record.name
        )
        row = Standing(name, lesson, FAILED if record.failure else GRADED, total, record=record)
        if note := record.failure or record.note:
            row.notes.append(note)
        if record.id in strangers:
            row.notes.append("not on the roster")
        if not record.failure:
            _add_scores(row, record, gradebook)
        rows.append(row)
    return sorted(rows, key=lambda row: row.student.casefold())


def _add_scores(row: Standing, record: Record, gradebook: Gradebook) -> None:
    try:
        notebook = gradebook.find_submission_notebook(row.lesson, row.lesson, record.id)
    except MissingEntry:
        row.status, row.notes = FAILED, ["not in the gradebook; grade the submissions again"]
        return
    row.comments = {
        comment.name: comment.manual_comment for comment in notebook.comments if comment.manual_comment
    }
    for grade in sorted(notebook.grades, key=lambda grade: grade.name):
        by_hand = grade.manual_score is not None
        row.scores[grade.name] = Score(
            grade.score if by_hand or grade.auto_score is not None else None, grade.max_score, by_hand
        )
        if grade.needs_manual_grade and grade.name in record.doubts:
            row.status = REVIEW
            row.notes.append(record.doubts[grade.name])


def grades_csv(rows: list[Standing]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            "student",
            "lesson",
            "status",
            "score",
            "max_score",
            "unmarked_answers",
            "unmarked_points",
            "note",
            "id",
        ]
    )
    for row in rows:
        pending = (
            [len(row.unmarked), sum(score.out_of for score in row.unmarked)] if row.scores else [None, None]
        )
        numbers = ["" if value is None else f"{value:g}" for value in (row.score, row.max_score, *pending)]
        words = [row.student, "; ".join(dict.fromkeys(row.notes)), row.record.id if row.record else ""]
        student, note, own_id = ("'" * bool(NOT_SAFE_AS_TYPED.match(word)) + word for word in words)
        writer.writerow([student, row.lesson, row.status, *numbers, note, own_id])
    # The byte-order mark tells Excel that the accents are UTF-8.
    return "\ufeff" + text.getvalue()

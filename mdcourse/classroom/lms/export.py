"""`mdcourse export`: the LMS's own sheet, filled in, and a zip of feedback for its bulk upload."""

from pathlib import Path

from mdcourse.classroom.commands import NEEDS_A_LOOK, opened, require_graded
from mdcourse.classroom.folder import ClassFolder
from mdcourse.classroom.lms import canvas, moodle
from mdcourse.classroom.lms.archive import feedback_files, zipped
from mdcourse.classroom.lms.filling import cells_for, fill
from mdcourse.classroom.lms.matching import students_in
from mdcourse.classroom.lms.sent import note_export
from mdcourse.classroom.lms.sheet import GradeColumn, SheetFile, number_in
from mdcourse.classroom.lms.worksheets import EXPORTED
from mdcourse.classroom.people.enrolment import Roster, keep_roster
from mdcourse.classroom.summary import change_lines, say
from mdcourse.classroom.update import Term
from mdcourse.errors import CourseError
from mdcourse.intake.roster import is_worksheet
from mdcourse.sandbox.client import Sandbox
from mdcourse.storage import write_whole


def export(
    folder: ClassFolder, sandbox: Sandbox, lesson: str, path: Path, out: Path | None, title: str | None
) -> int:
    require_graded(folder, lesson)
    sheet, out = SheetFile(path), out or folder.given / "upload" / lesson
    target, archive = out / path.name, out / f"{lesson}-feedback.zip"
    if target.exists() and target.samefile(path):
        raise CourseError(f"The filled sheet would replace {path}. Name another folder with --out.")
    with opened(folder, sandbox) as (_, read_term):
        column = _column(sheet, term := read_term(), lesson, title)
        lms = moodle if column.lms == "moodle" else canvas
        students = students_in(column, term, lesson, lms.is_line_of)
        if not any(students):
            raise CourseError(f"Nobody in {path} is in this class. Nothing was changed.")
        if lms is moodle:
            keep_roster(folder, worksheet := Roster(0, lesson, sheet.tidy), path.stem, EXPORTED)
            term.moodle.add(worksheet)
        term.update()
        by_student = {row.student: row for row in term.rows[lesson]}
        rows = [by_student.get(student) if student else None for student in students]
        if not (maximum := term.rows[lesson][0].max_score):
            raise CourseError(f"{lesson} carries no points.")
        names = lms.feedback_names(
            column, rows, {u.sender for u in term.uploads if u.lesson == lesson}, lesson
        )
        sent, held = cells_for(column, rows, names, term.moodle, sheet.is_old)
        held += [
            f"{row.student.name}: unmatched: handed in work, but has no line"
            for row in term.rows[lesson]
            if row.choice and row.student not in students
        ]
        notes = fill(column, rows, sent)
        files, unreached = feedback_files(names, rows, sent, term.rules)
        if lms is canvas and note_export(sheet, column, sent, term, lesson) or sheet.is_old:
            sheet.trim(column, sent)
            notes.append(
                "The LMS may have changed since this sheet was made, so all but these grades is left out of it."
            )
        write_whole(target, sheet.content())
        write_whole(archive, zipped(files))
    n_filled = sum(map(bool, sent.values()))
    scaled = f", scaled from {maximum:g} points to {column.maximum}" * (maximum != number_in(column.maximum))
    say(
        [
            *change_lines(term),
            f"{target}: {n_filled} of {len(rows)} students filled in under “{sheet.tidy[0][column.place]}”{scaled}.",
            f"{archive}: {len(files)} feedback files.",
            *notes,
            *_listed("Held back", held),
            *_listed(f"Send these their own page from {folder.given / 'feedback'}", unreached),
            *column.advice,
        ]
    )
    return NEEDS_A_LOOK if held else 0


def _column(sheet: SheetFile, term: Term, lesson: str, title: str | None) -> GradeColumn:
    if canvas.id_column(sheet.tidy):
        return canvas.grade_column(sheet, term, lesson, title)
    if not is_worksheet(sheet.tidy):
        raise CourseError(
            f"{sheet.path} is neither Moodle's grading worksheet, which is downloaded from the assignment, nor "
            f"Canvas's gradebook. It begins with {sheet.tidy[0][:5]}."
        )
    if title:
        raise CourseError("--column is for Canvas. A Moodle worksheet has one column of grades.")
    return moodle.grade_column(sheet, term, lesson)


def _listed(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading} ({len(lines)}):", *(f"  {line}" for line in lines)] if lines else []

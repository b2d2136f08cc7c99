"""What goes into each student's cell, or why nothing does."""

from collections import defaultdict

from mdcourse.classroom.lms.sheet import GradeColumn, Line, number_in
from mdcourse.classroom.lms.worksheets import Submissions
from mdcourse.classroom.standing import FAILED, MISSING, Standing

NO_GRADE = "N/A"  # Canvas's, where it would take none


class HeldBack(Exception):
    """The message says why."""


def _cell_for(
    line: Line, row: Standing | None, column: GradeColumn, has_submitted: bool, is_old: bool
) -> str:
    """`has_submitted` is by the sheet's own record, and `is_old` is the sheet's age."""
    old = line.cells[column.place].strip()
    if row is None:
        raise HeldBack(
            "unmatched: has no work here, or has it under another name. Give grade this sheet as --roster"
        )
    if old == NO_GRADE:
        raise HeldBack("the LMS takes no grade for them: it is not assigned, or still anonymous")
    if has_submitted and (row.status == MISSING or not row.is_set):
        raise HeldBack("the LMS has work from them that was in no download")
    if row.ruling.is_excused:
        if old and not column.excused:
            raise HeldBack(f"excused, but has the grade {old} in the LMS: remove it there")
        return column.excused
    if old and old.upper() == column.excused:
        raise HeldBack("excused in the LMS, but not in the rules")
    if row.is_pending:
        n = len(row.unmarked)
        reasons = [f"unmarked: {n} written answer{'s' * (n > 1)}"] * bool(n)
        reasons += [f"under review: {row.doubts[0]}"] if row.doubts else []
        raise HeldBack(
            "; ".join(reasons) or f"{FAILED}: {row.note}. To give a score, use `scores` in the rules"
        )
    if row.score is None:
        raise HeldBack(
            "nothing was handed in" + (", and there is still time" if row.ruling.is_awaited else "")
        )
    if row.ruling.is_overdue and old and number_in(old) != 0:
        raise HeldBack(f"nothing was handed in, but has the grade {old} in the LMS")
    if row.ruling.is_overdue and column.spreads and column.is_by_groups:
        raise HeldBack(
            "nothing was handed in, unless they are in a group, to all of which the LMS would give a 0"
        )
    if row.ruling.is_overdue and is_old and not old:
        raise HeldBack("nothing was handed in, but a 0 needs a new sheet, to show that the LMS has no grade")
    return column.written(row.score / row.max_score)


def cells_for(
    column: GradeColumn, rows: list[Standing | None], names: list[str], moodle: Submissions, is_old: bool
) -> tuple[dict[int, str], list[str]]:
    """The new cells, by line; and who is held back. A group's lines have one of the `names` of feedback files."""
    cells, reasons, groups = {}, {}, defaultdict(list)
    for i, (line, row, name) in enumerate(zip(column.lines, rows, names)):
        entries = moodle.entries.get(line.number, []) if column.lms == "moodle" else []
        try:
            cells[i] = _cell_for(line, row, column, any(entry.time for entry in entries), is_old)
        except HeldBack as reason:
            reasons[i] = str(reason)
        if column.spreads and name and cells.get(i, line.cells[column.place]) != column.excused:
            groups[name].append(i)
    for members in (own for own in groups.values() if len({cells.get(i) for i in own}) > 1):
        for i in cells.keys() & members:
            reasons[i] = f"has {cells.pop(i)}, but the LMS would give that to all their group: enter it there"
    called = [row.student.name if row else line.name for line, row in zip(column.lines, rows)]
    return cells, [f"{called[i]}: {reason}" for i, reason in sorted(reasons.items())]


def fill(column: GradeColumn, rows: list[Standing | None], cells: dict[int, str]) -> list[str]:
    """Returns what the instructor should know of it."""
    notes = []
    for i, new in cells.items():
        line, row = column.lines[i], rows[i]
        if (old := line.cells[column.place].strip()) and number_in(old) != number_in(new):
            notes.append(f"{line.name} has {old} in the LMS, and will have {new}.")
        if column.has_ceiling and row and row.percent > 100:
            notes.append(
                f"{line.name}'s extra credit is cut off, since the LMS takes nothing above {column.maximum}."
            )
        line.cells[column.place] = new
    return notes

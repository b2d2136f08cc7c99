"""What a run leaves for the instructor: grades, feedback, the report and a summary."""

from collections import Counter
from pathlib import Path

from nbgrader.api import Gradebook

from mdcourse.grading.class_folder import ClassFolder
from mdcourse.grading.lesson import Lesson
from mdcourse.grading.pages import feedback_page, report_page
from mdcourse.grading.records import load_all, write_whole
from mdcourse.grading.roster import read_roster
from mdcourse.grading.standing import GRADED, Standing, grades_csv, standings


def write_results(lesson: Lesson, folder: ClassFolder, gradebook: Gradebook) -> list[Standing]:
    """grades.csv for every lesson so far; feedback and the report for this one, whose rows are returned."""
    roster = read_roster(path) if (path := folder.root / "roster.csv").exists() else []
    by_lesson = {
        name: standings(gradebook, name, list(load_all(folder.results(name)).values()), roster)
        for name in sorted(assignment.name for assignment in gradebook.assignments)
        if folder.results(name).exists()
    }
    write_whole(folder.root / "grades.csv", grades_csv([row for rows in by_lesson.values() for row in rows]))
    for row in by_lesson[lesson.name]:
        if row.record:
            page = folder.notebook("feedback", row.record.id, lesson.name).with_suffix(".html")
            write_whole(page, feedback_page(row, lesson))
    write_whole(folder.root / "reports" / f"{lesson.name}.html", report_page(by_lesson[lesson.name], lesson))
    return by_lesson[lesson.name]


def summary(rows: list[Standing], remarks: list[str], n_run: int, root: Path, lesson: str) -> str:
    counts = ", ".join(
        f"{count} {status}" for status, count in Counter(row.status for row in rows).most_common()
    )
    lines = [f"{lesson}: {counts}. {n_run} run this time."]
    lines += [
        f"  {row.student}: {row.status}: {'; '.join(dict.fromkeys(row.notes))}"
        for row in rows
        if row.status != GRADED
    ]
    lines += [f"  {remark}" for remark in remarks]
    if unmarked := sum(len(row.unmarked) for row in rows):
        lines.append(
            f"{unmarked} written answers await marks. Run `jupyter lab` in {root}, open Nbgrader ▸ Formgrader,"
        )
        lines.append("mark them, and then run this command again.")
    lines.append(
        f"Grades: {root}/grades.csv    Report: {root}/reports/{lesson}.html    Feedback: {root}/feedback/"
    )
    # File names and headings are students' text, and must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)

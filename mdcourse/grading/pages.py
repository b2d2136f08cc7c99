"""Each student's feedback, and the class report, as self-contained HTML."""

from collections import Counter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mdcourse.grading.lesson import Lesson
from mdcourse.grading.standing import GRADED, Standing

MOST_MISTAKES = 12
TEMPLATES = Environment(loader=PackageLoader("mdcourse.grading"), autoescape=True, undefined=StrictUndefined)
TEMPLATES.filters["number"] = "{:g}".format


def _items(lesson: Lesson) -> list[dict[str, Any]]:
    """The graded parts, in the lesson's order."""
    return [
        {"id": key, "name": lesson.names[key], "title": lesson.title(lesson.names[key])}
        for key in lesson.points
    ]


def feedback_page(row: Standing, lesson: Lesson) -> str:
    return TEMPLATES.get_template("feedback.html").render(row=row, items=_items(lesson))


def report_page(rows: list[Standing], lesson: Lesson) -> str:
    scored = [row for row in rows if row.scores]
    items = _items(lesson)
    for item in items:
        points = [score for row in scored if (score := row.scores[item["id"]].points) is not None]
        out_of = lesson.points[item["id"]]
        # Until all are marked, the only scores are the zeros of those who left it blank.
        is_marked = out_of and 0 < len(points) == len(scored)
        item |= {
            "count": len(points),
            "share": sum(points) / len(points) / out_of if is_marked else None,
        }
    mistakes = Counter(
        (lesson.title(name), mark["kind"])
        for row in scored
        if row.record
        for name, mark in row.record.marks.items()
        if mark["kind"]
    )
    return TEMPLATES.get_template("report.html").render(
        lesson=lesson,
        statuses=Counter(row.status for row in rows),
        items=items,
        mistakes=mistakes.most_common(MOST_MISTAKES),
        attention=[row for row in rows if row.status != GRADED],
    )

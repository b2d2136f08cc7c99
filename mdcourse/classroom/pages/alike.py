"""The class report's section on work that is alike. It is slow to work out, so it is kept until the work changes."""

import re

from markupsafe import Markup

from mdcourse.classroom.folder import ClassFolder
from mdcourse.classroom.pages.templating import TEMPLATES, is_stamped, sources_of
from mdcourse.classroom.standing import Standing
from mdcourse.lesson import Lesson
from mdcourse.marking.verdict import HIDDEN_ONLY, UNFORESEEN
from mdcourse.storage import digest, write_whole

MOST_SHOWN, MOST_PARTS, LONGEST = 100, 4, 4000


def alike_section(lesson: Lesson, rows: list[Standing], folder: ClassFolder) -> Markup:
    groups: dict[object, list[Standing]] = {}
    for row in (row for row in rows if row.scores):
        members = frozenset([row.student, *row.partners])
        groups.setdefault((members, row.counted.file.digest), []).append(row)
    names, firsts = (
        [" and ".join(row.student.name for row in own) for own in groups.values()],
        [own[0] for own in groups.values()],
    )
    path = folder.root / "results" / lesson.name / "alike.html"
    stamp = digest(
        [
            names,
            list(map(sources_of, firsts)),
            lesson.solutions,
            [cell.source for cell in (lesson.written | lesson.tests).values()],
        ]
    )
    if not is_stamped(path, stamp):
        from mdcourse.classroom.copying.likeness import Handed, matches

        works = [Handed(row.lesson, row.counted.result.answers, _wrong(row)) for row in firsts]
        findings = [
            {
                "who": names[match.who],
                "other": "the solution" if match.other is None else names[match.other],
                "reasons": match.reasons,
                "parts": [
                    (work.lesson.title(name), _shown(work.answers[name]), _shown(match.source[name]))
                    for name in match.parts[: MOST_PARTS * (place < MOST_SHOWN)]
                ],
            }
            for place, match in enumerate(matches(works))
            for work in [works[match.who]]
        ]
        write_whole(path, TEMPLATES.get_template("alike.html").render(stamp=stamp, findings=findings))
    return Markup(path.read_text("utf-8"))


def _shown(answer: str) -> str:
    """Without the task's docstring, so that the two sides line up."""
    return re.sub(r'(?s)(?<=:)\n +""".*?"""', "", answer[:LONGEST], count=1)


def _wrong(row: Standing) -> frozenset[str]:
    return frozenset(
        name for name, mark in row.counted.result.marks.items() if mark.kind in (UNFORESEEN, HIDDEN_ONLY)
    )

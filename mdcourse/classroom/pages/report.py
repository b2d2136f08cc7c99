"""The class report on one lesson."""

from collections import Counter, defaultdict
from typing import Any

from mdcourse.classroom.exams.papers import NOT_THEIRS
from mdcourse.classroom.folder import ClassFolder
from mdcourse.classroom.marks.scheme import parse
from mdcourse.classroom.pages.alike import alike_section
from mdcourse.classroom.pages.tally import Tally
from mdcourse.classroom.pages.templating import TEMPLATES
from mdcourse.classroom.standing import EXCUSED, GRADED, Standing
from mdcourse.lesson import Lesson, Prediction
from mdcourse.prediction import Guess
from mdcourse.storage import write_whole

MOST_MISTAKES, MOST_OTHER_GUESSES = 12, 200


def _guesses(prediction: Prediction, typed: list[str]) -> dict[str, Any]:
    """`typed` has what each student guessed, if anything."""
    guesses = [Guess(text, prediction.right.among) for text in typed if text]
    chosen = Counter(guess.choice for guess in guesses)
    others = Counter(guess.text for guess in guesses if guess.choice not in prediction.right.among)
    return {
        "question": prediction.question,
        "right": prediction.right.choice,
        "options": [(option, chosen[option]) for option in prediction.right.among],
        "others": others.most_common(MOST_OTHER_GUESSES),
        "n_guessed": len(guesses),
        "n_students": len(typed),
    }


def _problems(rows: list[Standing]) -> list[tuple[str, int, float]]:
    """Of an exam: each one, how many had it, and their share of its automatic points. The lowest is first."""
    scores, students = defaultdict(list), defaultdict(set)
    for row in (row for row in rows if row.scores and NOT_THEIRS not in row.own_notes):
        for name in row.lesson.tests.keys() & row.lesson.problems.keys():
            problem = row.lesson.problems[name][0]
            scores[problem].append(row.scores[row.lesson.cell_ids[name]])
            students[problem].add(row.student)
    shares = {
        problem: sum(score.points or 0 for score in own) / (sum(score.out_of for score in own) or 1)
        for problem, own in scores.items()
    }
    return sorted(
        ((key, len(students[key]), share) for key, share in shares.items()), key=lambda own: own[::-1]
    )


def write_report(lesson: Lesson, rows: list[Standing], tallies: list[Tally], folder: ClassFolder) -> None:
    mistakes = Counter({(own.title, kind): n for own in tallies for kind, n in own.mistakes.items()})
    guesses = [row.counted.result.guesses for row in rows if row.scores]
    name, predictions, written = lesson.name, lesson.predictions, lesson.written
    page = TEMPLATES.get_template("report.html").render(
        name=name,
        statuses=Counter(row.status for row in rows),
        tallies=tallies,
        mistakes=mistakes.most_common(MOST_MISTAKES),
        predictions=[
            _guesses(prediction, [own.get(key, "") for own in guesses])
            for key, prediction in predictions.items()
            if any(key in own for own in guesses)
        ],
        alike=alike_section(lesson, rows, folder),
        problems=_problems(rows),
        attention=[row for row in rows if row.status not in (GRADED, EXCUSED)],
        schemes=[(own, parse(written[own.name].source)) for own in tallies if own.name in written],
    )
    write_whole(folder.root / "reports" / f"{name}.html", page)

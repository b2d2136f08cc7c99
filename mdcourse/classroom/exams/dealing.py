"""Which problems each student gets, and with which data."""

import re
from collections import Counter
from collections.abc import Collection

import nbformat

from mdcourse.bank.problems import RULES, Families, notebook_of, problems_on
from mdcourse.bank.samples import stream
from mdcourse.bank.topics import Topic
from mdcourse.classroom.exams.record import Exam, Paper, Part
from mdcourse.classroom.people.student import Student
from mdcourse.errors import CourseError
from mdcourse.storage import digest

COVER = """# {name}

**For {student}.** Paper {serial}. It is yours alone: it will be graded as an answer to these problems, and no others.

{rules}

**The checks here look only at the form of an answer**: whether it runs, and returns the right number of things. \
A ✓ does not say that it is right, so test your work yourself. Each exercise earns all its points or none. \
A check also runs the earlier functions that you call, so it can fail through their fault. \
In the grading, it does not. \
Save the notebook, and hand it in with your data as they are.

Run this cell first, with Shift+Enter."""


class Dealer:
    """Gives out the problems of one level as evenly as it can, and no family twice in a paper if it can help it."""

    def __init__(self, exam: Exam, bank: Families, secret: str) -> None:
        self.secret, self.used = secret, dict[str, tuple[Topic, str]]()
        self._pools = {
            topic: [own for own in problems_on(topic, bank, secret) if own.model.level == exam.level]
            for topic in exam.topics
        }
        if empty := [topic for topic, pool in self._pools.items() if not pool]:
            raise CourseError(
                f"Those families have no problem of level {exam.level} on {empty[0]}. Choose another --level, "
                "or other topics or families."
                + " A problem on bic needs a model with a rival."
                * (empty[0] == "bic")
            )
        self._uses = Counter(
            part.problem.rpartition("-")[0] for paper in exam.papers.values() for part in paper.parts
        )
        self._stems: dict[str, str] = {}

    def deal(self, student: Student, exam: str, had: Collection[str]) -> Paper:
        """They `had` these problems in other exams. Each is named topic-family-model-digest."""
        models = {stem.partition("-")[2].rpartition("-")[0] for stem in had}
        serial, chosen, parts = digest([self.secret, student.id, "serial"])[:10], list[Topic](), []
        for topic, pool in self._pools.items():
            problem = min(
                pool,
                key=lambda own: (
                    own.key.partition("-")[2] in models,
                    sum((own.family == other.family) + (own.story == other.story) for other in chosen),
                    self._uses[own.key],
                    digest([self.secret, student.id, own.key]),
                ),
            )
            chosen.append(problem)
            self._uses[problem.key] += 1
            data, answer = problem.sitting(stream(self.secret, student.id, topic))
            parts.append(Part(self._use(problem), data.replace("\n", f" Paper {serial}.\n", 1), answer))
        # A name is text, whatever signs it holds.
        plain = re.sub(r"[^\w .,'’-]|_", lambda sign: f"&#{ord(sign[0])};", student.name.replace("$", "＄"))
        return Paper(
            student.name, serial, COVER.format(name=exam, student=plain, serial=serial, rules=RULES), parts
        )

    def _use(self, problem: Topic) -> str:
        if problem.key not in self._stems:
            self._stems[problem.key], text = as_a_file(problem)
            self.used[self._stems[problem.key]] = problem, text
        return self._stems[problem.key]

    def outdated(self, stems: set[str], families: Collection[str]) -> list[str]:
        """Those problems of these families that would not be set in the same words today."""
        keys = {stem.rpartition("-")[0]: stem for stem in stems}
        problems = (
            own for pool in self._pools.values() for own in pool if own.family in families and own.key in keys
        )
        return [keys[own.key] for own in problems if as_a_file(own)[0] not in stems]


def as_a_file(problem: Topic) -> tuple[str, str]:
    """Its name and its text. The name is by content too, so a family that is edited later makes another problem."""
    cover = (
        f"# {problem.key}\n\n**For the instructor.** The data and the model answer here are a sample's. Points "
        "and mark schemes are the outline's."
    )
    text = nbformat.v4.writes(
        notebook_of(cover, problem.cells(problem.sitting(stream(problem.key)), with_help=False))
    )
    return f"{problem.key}-{digest(text)[:6]}", text

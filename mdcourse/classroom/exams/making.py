"""`mdcourse exam`: a paper for each student on the roster, and the answer key."""

import re
from collections import Counter
from pathlib import Path

import nbformat

from mdcourse.bank.problems import RULES, Families, bundled_families, notebook_of, problems_on
from mdcourse.bank.samples import stream
from mdcourse.bank.topics import Topic
from mdcourse.catalogue import NAME, lesson_names, with_class
from mdcourse.classroom.commands import opened
from mdcourse.classroom.exams.families import own_families
from mdcourse.classroom.exams.outline import outline_of
from mdcourse.classroom.exams.problems import (
    Problem,
    as_handed_out,
    graded_problems,
    path_of,
    release_problem,
)
from mdcourse.classroom.exams.record import KEY, Exam, Paper, Part, is_exam
from mdcourse.classroom.folder import EXAMS, ClassFolder
from mdcourse.classroom.pages.key import key_page
from mdcourse.classroom.people.enrolment import Roster, keep_roster
from mdcourse.classroom.people.student import Student
from mdcourse.classroom.summary import change_lines, command, say
from mdcourse.errors import CourseError
from mdcourse.intake.roster import read_sheet
from mdcourse.sandbox.client import Sandbox
from mdcourse.storage import digest, write_whole

USUAL_TOPICS, USUAL_LEVEL = ["em", "gibbs"], 2
COVER = """# {name}

**For {student}.** Paper {serial}. It is yours alone: it will be graded as an answer to these problems, and no others.

{rules}

**The checks here look only at the form of an answer**: whether it runs, and returns the right number of things. \
A ✓ does not say that it is right, so test your work yourself. Each exercise earns all its points or none. \
A check also runs the earlier functions that you call, so it can fail through their fault. The grading cannot. \
Save the notebook, and hand it in with your data as they are.

Run this cell first, with Shift+Enter."""


def make_exam(folder: ClassFolder, sandbox: Sandbox, name: str, asked: Exam, sheet: Path | None) -> int:
    """A second run sets papers for newcomers, and changes none."""
    name = next((own for own in lesson_names() if own.casefold() == name.casefold()), name)
    home, roster = (
        folder.root / "solutions" / name,
        sheet and Roster(sheet.stat().st_mtime, name, read_sheet(sheet)),
    )
    _refuse_name(folder, name)
    with with_class(folder.root, name), opened(folder, sandbox) as (decisions, read_term):
        exam = _settled(asked, Exam.load(home) if is_exam(folder.root, name) else None, name)
        own = own_families(folder, exam.families)
        dealer = Dealer(exam, bundled_families() | own, f"{decisions.seed} {name}")
        if sheet and roster:
            keep_roster(folder, roster, sheet.stem)
        term = read_term()
        if not (enrolled := [student for student in term.students if student.is_enrolled]):
            raise CourseError(f"{folder.given} has no roster. Give the class list with --roster FILE.")
        newcomers = [student for student in enrolled if student.id not in exam.papers]
        for student in sorted(newcomers, key=lambda student: digest([dealer.secret, student.id])):
            exam.papers[student.id] = dealer.deal(student, name)
        for stem, (problem, text) in dealer.used.items():
            if not (path := path_of(folder, name, stem)).exists():
                write_whole(path, text)
                if problem.family in own:
                    _require_sound(folder, name, stem)
        _write_out(folder, name, exam)
        if term.lessons:
            term.update()
    say([*change_lines(term), *_lines(folder, name, exam, len(newcomers), set(own))])
    return 0


def _refuse_name(folder: ClassFolder, name: str) -> None:
    if not NAME.fullmatch(name) or name == "files":
        raise CourseError(
            f"{name!r} cannot name an exam. Use 3 to 60 letters, digits, _ or -, as in midterm."
        )
    if is_exam(folder.root, name):
        return
    if name in lesson_names():
        raise CourseError(f"{name} is a lesson. Give the exam another name.")
    if any(folder.root.glob(f"{EXAMS}/{name}/*/*.ipynb")):
        raise CourseError(
            f"{folder.given / EXAMS / name} holds the papers of an earlier exam. Move it away, or choose another name."
        )


def _settled(asked: Exam, made: Exam | None, name: str) -> Exam:
    if not made:
        return Exam(asked.topics or USUAL_TOPICS, asked.families, asked.level or USUAL_LEVEL)
    if any(getattr(asked, key) not in (getattr(made, key), [], 0) for key in ("topics", "families", "level")):
        raise CourseError(
            f"{name} was made with other options, and students may have its papers. Choose another name. Or, "
            f"if nobody has seen it, delete solutions/{name}/ and {EXAMS}/{name}/ in the class folder."
        )
    return made


class Dealer:
    """Gives out the problems of one level as evenly as it can, and no family twice in a paper if it can help it."""

    def __init__(self, exam: Exam, bank: Families, secret: str) -> None:
        if strangers := sorted(set(exam.families) - bank.keys()):
            raise CourseError(f"There is no family {strangers[0]!r}. The families are {', '.join(bank)}.")
        bank = {name: models for name, models in bank.items() if name in (exam.families or bank)}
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

    def deal(self, student: Student, exam: str) -> Paper:
        serial, chosen, parts = digest([self.secret, student.id, "serial"])[:10], list[Topic](), []
        for topic, pool in self._pools.items():
            problem = min(
                pool,
                key=lambda own: (
                    sum((own.family == other.family) + (own.story == other.story) for other in chosen),
                    self._uses[own.key],
                    digest([self.secret, student.id, own.key]),
                ),
            )
            chosen.append(problem)
            self._uses[problem.key] += 1
            data, answer = problem.sitting(stream(self.secret, student.id, topic))
            parts.append(Part(self._stem(problem), data.replace("\n", f" Paper {serial}.\n", 1), answer))
        # A name is text, whatever signs it holds.
        plain = re.sub(r"[^\w .,'’-]|_", lambda sign: f"&#{ord(sign[0])};", student.name.replace("$", "＄"))
        return Paper(
            student.name, serial, COVER.format(name=exam, student=plain, serial=serial, rules=RULES), parts
        )

    def _stem(self, problem: Topic) -> str:
        """By its content too, so that a family that is edited later makes a problem of its own."""
        if problem.key not in self._stems:
            cover = f"# {problem.key}\n\n**For the instructor.** The data and the model answer here are a sample's."
            cells = problem.cells(problem.sitting(stream(problem.key)), with_help=False)
            text = nbformat.v4.writes(notebook_of(cover, cells))
            self._stems[problem.key] = stem = f"{problem.key}-{digest(text)[:6]}"
            self.used[stem] = problem, text
        return self._stems[problem.key]


def _require_sound(folder: ClassFolder, name: str, stem: str) -> None:
    """The bank's own problems are known to be."""
    try:
        graded_problems(folder, name, [stem])
    except BaseException:
        path_of(folder, name, stem).unlink()
        raise


def _write_out(folder: ClassFolder, name: str, exam: Exam) -> None:
    home, outline = folder.root / "solutions" / name, folder.notebook("solutions", "", name)
    stems = sorted({part.problem for paper in exam.papers.values() for part in paper.parts})
    problems: dict[str, Problem] = {
        stem: release_problem(path_of(folder, name, stem), forms_only=True) for stem in stems
    }
    exam.save(home)
    if not outline.exists():
        first = next(iter(exam.papers.values()))
        write_whole(
            outline,
            nbformat.v4.writes(outline_of(name, [problems[own.problem].solution for own in first.parts])),
        )
    for key, paper in exam.papers.items():
        if not (path := folder.root / EXAMS / name / key / f"{name}.ipynb").exists():
            own = [problems[part.problem] for part in paper.parts]
            write_whole(path, nbformat.v4.writes(as_handed_out(paper, own, with_checks=True)))
    write_whole(home / KEY, key_page(name, exam, problems))


def _lines(folder: ClassFolder, name: str, exam: Exam, n_new: int, private: set[str]) -> list[str]:
    stems = {part.problem for paper in exam.papers.values() for part in paper.parts}
    n_public = sum(not any(stem.partition("-")[2].startswith(f"{own}-") for own in private) for stem in stems)
    return [
        f"{name}: {len(exam.papers)} papers on {', '.join(exam.topics)}, of which {n_new} "
        f"{'is' if n_new == 1 else 'are'} new. They draw on {len(stems)} problems of level {exam.level}.",
        *[
            f"{n_public} of those are from the public bank, where a student with no supervision could look them up."
        ]
        * bool(n_public),
        f"Give each student their own notebook, from {folder.given / EXAMS / name}/.",
        f"The answer key, for you alone: {folder.given / 'solutions' / name / KEY}",
        f"Afterwards: {command(folder, 'grade', name, 'DOWNLOAD')}",
    ]

"""`mdcourse exam`: a paper for each student on the roster, and the answer key."""

from pathlib import Path

import nbformat

from mdcourse.catalogue import NAME, lesson_names, with_class
from mdcourse.classroom.commands import opened
from mdcourse.classroom.exams.dealing import Dealer
from mdcourse.classroom.exams.families import families_for, own_names, secret_among
from mdcourse.classroom.exams.outline import outline_of
from mdcourse.classroom.exams.problems import (
    Problem,
    as_handed_out,
    graded_problems,
    path_of,
    release_problem,
    stored,
)
from mdcourse.classroom.exams.record import KEY, Exam, is_exam
from mdcourse.classroom.folder import EXAMS, ClassFolder
from mdcourse.classroom.pages.key import key_page
from mdcourse.classroom.people.enrolment import Roster, keep_roster
from mdcourse.classroom.people.student import Student
from mdcourse.classroom.summary import change_lines, command, say
from mdcourse.classroom.tables import as_csv, as_text
from mdcourse.classroom.update import Term
from mdcourse.errors import CourseError
from mdcourse.intake.roster import read_sheet
from mdcourse.sandbox.client import Sandbox
from mdcourse.storage import digest, write_whole

USUAL_TOPICS, USUAL_LEVEL = ["em", "gibbs"], 2


def make_exam(
    folder: ClassFolder, sandbox: Sandbox, name: str, asked: Exam, sheet: Path | None, swaps: list[list[str]]
) -> int:
    """A second run sets papers for newcomers, and changes none. Each of `swaps` is a student and a serial number."""
    name = next((own for own in lesson_names() if own.casefold() == name.casefold()), name)
    roster = sheet and Roster(sheet.stat().st_mtime, name, read_sheet(sheet))
    _refuse_name(folder, name)
    with with_class(folder.root, name), opened(folder, sandbox) as (decisions, read_term):
        exam = _settled(
            asked, Exam.load(folder.root / "solutions" / name) if is_exam(folder.root, name) else None, name
        )
        if sheet and roster:
            keep_roster(folder, roster, sheet.stem)
        term = read_term()
        exam.swaps |= dict(_swap(exam, term, *words) for words in swaps)
        newcomers, remarks = _newcomers(exam, name, term), []
        if newcomers or {*exam.families} & {*own_names(folder)}:
            remarks = _deal(exam, name, folder, newcomers, f"{decisions.seed} {name}")
        _write_out(folder, name, exam)
        write_whole(folder.root / EXAMS / f"{name}.csv", _index(name, exam, term))
        if term.lessons:
            term.update()
    counts = (
        f"{len(exam.papers)} papers on {', '.join(exam.topics)}, of which {len(newcomers)} "
        f"{'is' if len(newcomers) == 1 else 'are'} new"
    )
    say(
        [
            *change_lines(term),
            f"{name}: {counts}. They draw on {len(exam.problems)} problems of level {exam.level}.",
            *remarks,
            f"Give each student their own notebook. {folder.given / EXAMS / name}.csv says which is whose.",
            f"The answer key, for you alone: {folder.given / 'solutions' / name / KEY}",
            f"Afterwards: {command(folder, 'grade', name, 'DOWNLOAD')}",
        ]
    )
    return 0


def _swap(exam: Exam, term: Term, student: str, serial: str) -> tuple[str, str]:
    if serial not in (paper.serial for paper in exam.papers.values()):
        raise CourseError(
            f"No paper has the number {serial!r}. It is on the paper's first lines, and in the key."
        )
    return term.directory.find(student).id, serial


def _newcomers(exam: Exam, name: str, term: Term) -> list[Student]:
    """One who has handed it in has had a paper, if under another name."""
    if not (enrolled := [student for student in term.students if student.is_enrolled]):
        raise CourseError(f"{term.folder.given} has no roster. Give the class list with --roster FILE.")
    served = {*exam.papers, *exam.swaps}
    return [
        own for own in enrolled if own.id not in served and not any(up.lesson == name for up in own.uploads)
    ]


def _deal(exam: Exam, name: str, folder: ClassFolder, newcomers: list[Student], secret: str) -> list[str]:
    """Returns what the instructor should know."""
    bank, own = families_for(folder, exam.families), set(own_names(folder))
    dealer = Dealer(exam, bank, secret)
    outdated = dealer.outdated(exam.problems, own)
    for student in sorted(newcomers, key=lambda student: digest([secret, student.id])):
        exam.papers[student.id] = dealer.deal(student, name)
    for stem, (problem, text) in dealer.used.items():
        if not (path := path_of(folder, name, stem)).exists():
            write_whole(path, text)
            if problem.family in own:
                _require_sound(folder, name, stem)
    public = {problem.family for problem, _ in dealer.used.values()} - secret_among(bank, own)
    unused = sorted(own - {*exam.families})
    remarks = {
        "These families are public, so a student with no supervision could look them up: "
        f"{', '.join(sorted(public))}.": public,
        f"Your own families are set only if you name them with --families: {', '.join(unused)}.": unused
        and not exam.families,
        f"A family has changed, but the papers that were set keep {', '.join(outdated[:4])} as they were. Mend "
        f"those in solutions/{name}/problems/. Or, if nobody has seen the exam, delete solutions/{name}/ and "
        f"{EXAMS}/{name}/, and make it again.": outdated,
    }
    return [remark for remark, applies in remarks.items() if applies]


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


def _require_sound(folder: ClassFolder, name: str, stem: str) -> None:
    """The bank's own problems are known to be."""
    try:
        graded_problems(folder, name, [stem])
    except BaseException:
        path_of(folder, name, stem).unlink()
        raise


def _index(name: str, exam: Exam, term: Term) -> str:
    """A name in another script makes an id that says nothing."""
    emails = {own.id: min(own.person.rows[0].emails, default="") for own in term.students if own.person}
    rows = [
        [own.student, emails.get(key, ""), f"{name}/{key}/{name}.ipynb"] for key, own in exam.papers.items()
    ]
    return as_csv([["student", "email", "notebook"], *(list(map(as_text, row)) for row in sorted(rows))])


def _write_out(folder: ClassFolder, name: str, exam: Exam) -> None:
    home, outline = folder.root / "solutions" / name, folder.notebook("solutions", "", name)
    problems: dict[str, Problem] = {
        stem: release_problem(stored(folder, name, stem), forms_only=True) for stem in sorted(exam.problems)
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

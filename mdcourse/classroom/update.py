"""Deriving every grade of the class from what is kept. Each command ends with this, so none leaves a stale grade."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from mdcourse.classroom.attempts import Upload, load_uploads
from mdcourse.classroom.choice import choose
from mdcourse.classroom.decisions import Decisions
from mdcourse.classroom.exams.papers import Papers
from mdcourse.classroom.exams.record import is_exam
from mdcourse.classroom.folder import ClassFolder
from mdcourse.classroom.lessons import class_lesson, is_at_hand
from mdcourse.classroom.lms.worksheets import EXPORTED, Submissions
from mdcourse.classroom.marks.gradebook import connected
from mdcourse.classroom.marks.scoring import score
from mdcourse.classroom.marks.sheet import Sheet
from mdcourse.classroom.pages.copies import marking_pages_renewed, remove_pages
from mdcourse.classroom.pages.feedback import write_feedback
from mdcourse.classroom.pages.overview import write_overview
from mdcourse.classroom.pages.report import write_report
from mdcourse.classroom.pages.tally import Tally, tallies
from mdcourse.classroom.people.enrolment import Enrolment, load_rosters
from mdcourse.classroom.people.identity import Identities
from mdcourse.classroom.people.remarks import say_who_is_who
from mdcourse.classroom.people.student import Student
from mdcourse.classroom.people.students import Directory, add_candidates, give_ids
from mdcourse.classroom.results import results_for
from mdcourse.classroom.rules.adjusting import Adjuster
from mdcourse.classroom.rules.naming import Named
from mdcourse.classroom.rules.reading import read_rules
from mdcourse.classroom.rules.totals import Total, total_of
from mdcourse.classroom.standing import Standing
from mdcourse.classroom.tables import Lines, as_csv, grades_table, lines_of, scores_in, totals_table
from mdcourse.lesson import Lesson
from mdcourse.sandbox.client import Sandbox
from mdcourse.storage import write_whole

GRADES = "grades.csv"


class Term:
    """The class as it now stands."""

    def __init__(self, folder: ClassFolder, decisions: Decisions, sandbox: Sandbox) -> None:
        self.folder, self.decisions, self._sandbox, self.rules = (
            folder,
            decisions,
            sandbox,
            read_rules(folder),
        )
        self.uploads, rosters = load_uploads(folder), load_rosters(folder)
        self.enrolment, self.moodle = (
            Enrolment(rosters),
            Submissions(rosters + load_rosters(folder, EXPORTED)),
        )
        self.identities = Identities(self.uploads, self.enrolment, decisions.identities)
        self.students = self.identities.students
        add_candidates(self.students)
        give_ids(self.students, decisions.ids)
        decisions.save(folder)
        self.directory = Directory(self.students)
        with connected(folder) as database:
            entered = [lesson for (lesson,) in database.execute("SELECT DISTINCT lesson FROM mdcourse_shown")]
        entered = [lesson for lesson in entered if is_at_hand(lesson, folder)]
        self.lessons = sorted({*entered, *(upload.lesson for upload in self.uploads)})
        self.rows: dict[
            str, list[Standing]
        ] = {}  # by lesson, once it is derived; every student has one in each
        self._derived: dict[str, Lesson] = {}
        # As last published, so that one mark costs little.
        self._totals: dict[Student, Total] = {}
        self._lines: dict[Student, Lines] = {}
        self._tallies: dict[str, list[Tally]] = {}
        self.n_run: dict[str, int] = defaultdict(int)
        self.changes: list[tuple[str, str, str, str]] = []

    @cached_property
    def _named(self) -> Named:
        return Named(self.rules, self.directory, self.lessons)

    def update(self) -> None:
        for name in self.lessons:
            self.derive(name)
        before = scores_in(self.folder.root / GRADES)
        self.publish(self.lessons, self.students)
        after = scores_in(self.folder.root / GRADES)
        self.changes += [
            (key[0], name, was, after[key][1])
            for key, (name, was) in before.items()
            if was and key in after and after[key][1] != was
        ]

    def lesson(self, name: str) -> Lesson:
        with connected(self.folder) as database:
            return class_lesson(name, self.folder, database, self.decisions.seed)

    def listed(self, name: str) -> list[Standing]:
        """The rows of those who handed that lesson in, or are expected to, or have a score by the rules."""
        return [row for row in self.rows[name] if row.is_listed]

    def row_of(self, student: str, lesson: str) -> Standing | None:
        return next((row for row in self.rows[lesson] if row.student.id == student), None)

    def derive(self, name: str) -> None:
        """One lesson's rows, and its part of the gradebook."""
        named, lesson = self._named, self.lesson(name)
        rows = self._with_work(lesson)
        say_who_is_who([row for row in rows if row.is_listed], bool(self.enrolment.people))
        Adjuster(self.rules, named, self.moodle, self.decisions.received).adjust(rows)
        scored = [row for row in rows if row.choice and row.choice.counted]
        stale = self.moodle.not_downloaded(scored)
        for row in scored:
            assert row.choice
            accepted = self.decisions.accepted.get(row.counted.key(name), [])
            doubts = row.choice.doubts + stale.get(row, [])
            row.choice.doubts = [doubt for doubt in doubts if doubt not in accepted]
        with (
            marking_pages_renewed(scored, self.folder),
            connected(self.folder) as database,
            Sheet(database, name, lesson.names) as sheet,
        ):
            score(scored, lesson, sheet)
            for student in sheet.shown.keys() - {row.student.id for row in scored}:
                remove_pages(student, name, self.folder)
                sheet.remove(student)
        self.rows[name], self._derived[name] = rows, lesson
        with_feedback = {row.student.id for row in rows if row.has_feedback}
        for page in self.folder.root.glob(f"feedback/*/{name}/{name}.html"):
            if (student := page.parents[1].name) not in with_feedback:
                remove_pages(student, name, self.folder)

    def _with_work(self, lesson: Lesson) -> list[Standing]:
        sent = {student: [u for u in student.uploads if u.lesson == lesson.name] for student in self.students}
        exam = Papers(lesson, self.folder) if is_exam(self.folder.root, lesson.name) else None
        own_lessons = exam.lessons({student: own for student, own in sent.items() if own}) if exam else {}
        wanted: dict[Lesson, set[str]] = defaultdict(set)
        for student, own in sent.items():
            files = (file for upload in own for file in upload.files if file.is_notebook and file.stored_as)
            wanted[own_lessons.get(student, lesson)].update(file.stored_as for file in files)
        results, n_run = results_for(wanted, self.folder, self._sandbox, self.decisions.timeout)
        self.n_run[lesson.name] += n_run
        sharing: dict[Upload, list[Student]] = defaultdict(list)
        for student, own in sent.items():
            for upload in (upload for upload in own if upload.is_shared):
                sharing[upload].append(student)
        rows = []
        for student in sorted(self.students, key=lambda student: (student.name.casefold(), student.id)):
            if not (student.uploads or student.is_enrolled):
                continue
            group = [student] if exam else self._named.groups.get((student, lesson.name), [student])
            pooled = (
                u._replace(is_shared=True) if len(group) > 1 else u for each in group for u in sent[each]
            )
            row = Standing(student, own_lessons.get(student, lesson), list(dict.fromkeys(pooled)))
            if row.uploads:
                row.choice = choose(row.uploads, results[row.lesson], row.lesson, self.decisions.picks)
            if exam:
                exam.review(row)
            if row.choice and row.choice.counted and (upload := row.counted.sightings[0].upload).is_shared:
                group = group + sharing[upload]
            row.partners = [other for other in dict.fromkeys(group) if other is not student]
            rows.append(row)
        return rows

    def publish(self, lessons: Collection[str], students: Collection[Student]) -> None:
        """The tables and the view of the term; and the reports of these `lessons`, and feedback of these `students`."""
        wanted = set(students)
        for rows in zip(*(self.rows[name] for name in self.lessons)):
            if (student := rows[0].student) in wanted:
                self._totals[student] = total = total_of(student, list(rows), self.rules)
                self._lines[student] = lines_of(total)
                for row in (row for row in rows if row.has_feedback):
                    write_feedback(row, self.rules, self.folder)
        lines = list(self._lines.values())
        write_whole(self.folder.root / GRADES, as_csv(grades_table(lines)))
        write_whole(self.folder.root / "totals.csv", as_csv(totals_table(lines, self.lessons)))
        for name in lessons:
            self._tallies[name] = tallies(self.rows[name])
            write_report(self._derived[name], self.listed(name), self._tallies[name], self.folder)
        write_overview(list(self._totals.values()), self._tallies, self.rules, self.folder)

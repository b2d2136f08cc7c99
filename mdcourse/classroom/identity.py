"""Which student each sender is. It depends on all the downloads, rosters and decisions, and not on their order.

A sender is first looked for on the roster. Failing that, one name is one student, unless the LMS's numbers say
otherwise. Where that would be a guess, the sender stands as a student of their own, with a question.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from mdcourse.classroom.attempts import Upload
from mdcourse.classroom.decisions import NOBODY, SEPARATE
from mdcourse.classroom.enrolment import Enrolment, Person
from mdcourse.intake.names import run_together, spellings
from mdcourse.intake.sender import Sender


@dataclass(eq=False)
class Student:
    name: str
    person: Person | None = None
    sender: Sender | None = None  # who stands for a student who is not on the roster
    label: str = ""  # what `mdcourse identify` knows that sender by
    uploads: list[Upload] = field(default_factory=list)
    id: str = ""
    is_settled: bool = False
    candidates: list["Student"] = field(default_factory=list)  # who else they may be

    @property
    def reference(self) -> Any:
        """How a decision names this student."""
        return self.person.anchors[0] if self.person else list(self.sender or ())

    @property
    def anchors(self) -> list[str]:
        """What their id is remembered by."""
        labels = sorted({(upload.lesson, upload.sender.label) for upload in self.uploads})
        return [*(self.person.anchors if self.person else []), *(label for _, label in labels)]


def _plain(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


class Identities:
    def __init__(self, uploads: list[Upload], enrolment: Enrolment, decided: dict[str, Any]) -> None:
        self._enrolment, self._decided = enrolment, decided
        self._enrolled = {person: Student(person.name, person) for person in enrolment.people}
        self._by_anchor = {anchor: self._enrolled[p] for p in enrolment.people for anchor in p.anchors}
        self._others: dict[str, Student] = {}
        # By name: the numbers that it has come with. An LMS's lasting ones are also listed by themselves.
        self._lasting: dict[str, set[Sender]] = defaultdict(set)
        numbers = defaultdict(set)
        for upload in uploads:
            if (sender := upload.sender).has_lasting_number:
                self._lasting[_plain(sender.name)].add(sender)
                self._lasting[_plain(sender.number)].add(sender)
            if sender.number and not sender.is_anonymous:
                # A roster can vouch that one name under two assignments' numbers is one person.
                place = upload.download if len(enrolment.called(sender.name)) == 1 else upload.lesson
                numbers[_plain(sender.name), sender.lms, "" if sender.has_lasting_number else place].add(
                    sender.number
                )
        self._shared = {name for (name, *_), found in numbers.items() if len(found) > 1}
        named = {mark: u.sender for u in uploads if not u.sender.is_anonymous for mark in _marks(u)}
        self.left_out: list[Upload] = []
        for upload in sorted(
            uploads, key=lambda upload: (upload.lesson, not upload.sender.lms, upload.sender)
        ):
            revealed = [
                named[mark] for mark in _marks(upload) if upload.sender.is_anonymous and mark in named
            ]
            owners = self._owners([*revealed, upload.sender][0], upload.lesson)
            for student in owners:
                student.uploads.append(upload)
            if not owners:
                self.left_out.append(upload)
        for student in list(self._others.values()):
            if student.sender and student.sender.is_guess and not student.is_settled:
                student.candidates += self._owners(Sender(student.sender.other_name), "")
        enrolled = [s for p, s in self._enrolled.items() if not any(row.is_test_student for row in p.rows)]
        self.students = [*enrolled, *self._others.values()]

    def labels(self, sender: Sender) -> list[str]:
        """What a decision about `sender` may be filed under, the narrowest first."""
        is_known_by_name = not (
            sender.has_lasting_number or sender.is_anonymous or _plain(sender.name) in self._shared
        )
        return [sender.label, *[sender.name] * is_known_by_name]

    def _owners(self, sender: Sender, lesson: str, followed: frozenset[str] = frozenset()) -> list[Student]:
        # Groups can change from week to week, so a worksheet outranks what was once decided.
        members = self._enrolment.group(sender.name, lesson)
        if members and lesson and not self._enrolment.called(sender.name):
            return [self._enrolled[person] for person in members]
        label = next((label for label in self.labels(sender) if label in self._decided), "")
        decision: Any = self._decided[label] if label and label not in followed else []
        if decision == NOBODY:
            return []
        if decision == SEPARATE:
            (student := self._own(sender)).is_settled = True
            return [student]
        meant = [s for reference in decision for s in self._referred(reference, lesson, followed | {label})]
        if meant:
            return list(dict.fromkeys(meant))
        people, candidates = self._on_roster(sender)
        is_test = sender.lms == "canvas" and sender.name == "studenttest"
        if is_test or any(row.is_test_student for person in people for row in person.rows):
            return []
        if people:
            return [self._enrolled[person] for person in people]
        lasting = self._lasting.get(_plain(sender.name), set())
        if not sender.has_lasting_number and len(lasting) == 1 and _plain(sender.name) not in self._shared:
            return self._owners(min(lasting), lesson, followed | {label})
        student = self._own(sender)
        student.candidates += [
            self._enrolled[p] for p in candidates if self._enrolled[p] not in student.candidates
        ]
        return [student]

    def _referred(self, reference: Any, lesson: str, followed: frozenset[str]) -> list[Student]:
        if isinstance(reference, str):
            return [self._by_anchor[reference]] if reference in self._by_anchor else []
        return self._owners(Sender(*reference), lesson, followed)

    def _own(self, sender: Sender) -> Student:
        label = self.labels(sender)[-1]
        name = sender.label if sender.is_anonymous or _plain(sender.name) in self._shared else sender.name
        return self._others.setdefault(_plain(label), Student(name, sender=sender, label=label))

    def _on_roster(self, sender: Sender) -> tuple[list[Person], list[Person]]:
        """Who it surely is; or else who it may be."""
        roster = self._enrolment
        by_number = roster.participant(sender.number) if sender.lms == "moodle" else []
        if sender.is_anonymous:
            return (by_number, []) if len(by_number) == 1 else ([], [])
        by_name = roster.called(sender.name) if sender.lms else _either(roster, sender.name)
        by_key = roster.with_key(sender.number) if sender.lms not in ("", "moodle") else []
        if len(both := [person for person in by_name if person in by_number + by_key]) == 1:
            return both, []
        if not by_name and (members := roster.group(sender.name, "")):
            return members, []
        # Canvas gives a group's work the number of one member, so its number does not outrank an unknown name.
        is_nameless = len(by_key) == 1 and run_together(by_key[0].name) in by_key[0].rows[0].keys
        if len(by_key) == 1 and not by_name and (sender.lms == "blackboard" or is_nameless):
            return by_key, []
        by_key = by_key if sender.has_lasting_number else []
        if len(by_name) == 1 and not by_key and _plain(sender.name) not in self._shared:
            return by_name, []
        if not by_name and len(by_other := _either(roster, sender.other_name)) == 1:
            return by_other, []
        return [], by_name + by_key


def _either(roster: Enrolment, text: str) -> list[Person]:
    """A folder may be named after a person, or after their username or number."""
    return list(dict.fromkeys(roster.called(text) + roster.with_key(text))) if spellings(text) else []


def _marks(upload: Upload) -> list[tuple[str, ...]]:
    """What an anonymous download has in common with the same one, made after the names are revealed."""
    sender = upload.sender
    if sender.lms == "moodle":
        return [(upload.lesson, "participant", sender.number)]
    return [(upload.lesson, "attachment", file.attachment) for file in upload.files if file.attachment]

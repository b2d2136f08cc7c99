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
from mdcourse.intake.names import run_together, share_a_word, spellings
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
    is_in_question: bool = False
    candidates: list["Student"] = field(default_factory=list)  # who else they may be

    @property
    def reference(self) -> Any:
        """How a decision names this student."""
        return self.person.anchors[0] if self.person else list(self.sender or ())

    @property
    def anchors(self) -> list[str]:
        """What their id is remembered by."""
        keys = {key for row in (self.person.rows if self.person else []) for key in row.keys}
        # A group's name, or an anonymous one, must not become a person's id.
        labels = sorted(
            (lesson, sender.label)
            for lesson, sender in {(upload.lesson, upload.sender) for upload in self.uploads}
            if sender == self.sender
            or share_a_word(sender.name, self.name)
            or run_together(sender.name) in keys
        )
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
        self._shared |= {_plain(u.sender.name) for u in uploads if len(enrolment.called(u.sender.name)) > 1}
        named = {mark: u.sender for u in uploads if not u.sender.is_anonymous for mark in _marks(u)}
        self.left_out: list[Upload] = []
        for whole in sorted(
            uploads, key=lambda upload: (upload.lesson, not upload.sender.lms, upload.sender)
        ):
            revealed = [named[mark] for mark in _marks(whole) if whole.sender.is_anonymous and mark in named]
            for sender, upload in [(revealed[0], whole)] if revealed else self._by_signature(whole):
                owners = self._owners(sender, upload.lesson)
                for student in owners:
                    student.uploads.append(upload._replace(is_shared=len(owners) > 1))
                if not owners:
                    self.left_out.append(upload)
        for student in list(self._others.values()):
            if student.sender and student.sender.is_guess and not student.is_settled:
                student.candidates += self._owners(Sender(student.sender.other_name), "")
        enrolled = [s for p, s in self._enrolled.items() if not any(row.is_test_student for row in p.rows)]
        self.students = [*enrolled, *self._others.values()]

    def labels(self, sender: Sender, lesson: str) -> list[str]:
        """What a decision about `sender` may be filed under, the narrowest first."""
        is_shared = _plain(sender.name) in self._shared
        names = [
            sender.label,
            *[sender.name] * (not (sender.has_lasting_number or sender.is_anonymous or is_shared)),
        ]
        # With no number, a name that two students bear may be the other's next week.
        is_for_the_term = sender.number or not (is_shared or sender.is_guess)
        return [*(f"{lesson}/{name}" for name in names), *(names if is_for_the_term else [])]

    def _by_signature(self, upload: Upload) -> list[tuple[Sender, Upload]]:
        """A folder that is nobody's on the roster may hold files that are."""
        sender, roster = upload.sender, self._enrolment
        known = {
            file.signed
            for file in upload.files
            if file.is_notebook and len(_either(roster, file.signed)) == 1
        }
        is_decided = any(label in self._decided for label in self.labels(sender, upload.lesson))
        is_group = roster.group(sender.name, upload.lesson) or roster.standing_group(
            sender.name, upload.lesson
        )
        if sender.lms or not known or is_decided or is_group or _either(roster, sender.name):
            return [(sender, upload)]
        files = defaultdict(list)
        for file in upload.files:
            files[file.signed or (min(known) if len(known) == 1 else sender.name)].append(file)
        doubt = f"credited by its own name, though it came in the folder {sender.name}" * (len(known) == 1)
        return [(Sender(name), upload._replace(files=tuple(own), doubt=doubt)) for name, own in files.items()]

    def _owners(self, sender: Sender, lesson: str, followed: frozenset[str] = frozenset()) -> list[Student]:
        label = next((label for label in self.labels(sender, lesson) if label in self._decided), "")
        # Groups change from week to week, so a lesson's own roster outranks what was decided for the term.
        members = (
            self._enrolment.group(sender.name, lesson) if _may_be_a_group(sender, self._enrolment) else []
        )
        if members and not label.startswith(f"{lesson}/"):
            return [self._enrolled[person] for person in members]
        decision: Any = self._decided[label] if label and label not in followed else []
        if decision == NOBODY:
            return []
        if decision == SEPARATE:
            (student := self._own(sender, lesson)).is_settled = True
            return [student]
        meant = [s for reference in decision for s in self._referred(reference, lesson, followed | {label})]
        if meant:
            return list(dict.fromkeys(meant))
        people, candidates = self._on_roster(sender, lesson)
        is_test = sender.lms == "canvas" and sender.name == "studenttest"
        if is_test or any(row.is_test_student for person in people for row in person.rows):
            return []
        if people:
            return [self._enrolled[person] for person in people]
        lasting = self._lasting.get(_plain(sender.name), set())
        if not sender.has_lasting_number and len(lasting) == 1 and _plain(sender.name) not in self._shared:
            return self._owners(min(lasting), lesson, followed | {label})
        student = self._own(sender, lesson)
        student.candidates += [
            self._enrolled[p] for p in candidates if self._enrolled[p] not in student.candidates
        ]
        return [student]

    def _referred(self, reference: Any, lesson: str, followed: frozenset[str]) -> list[Student]:
        if isinstance(reference, str):
            return [self._by_anchor[reference]] if reference in self._by_anchor else []
        return self._owners(Sender(*reference), lesson, followed)

    def _own(self, sender: Sender, lesson: str) -> Student:
        label = self.labels(sender, lesson)[-1]
        name = sender.label if sender.is_anonymous or _plain(sender.name) in self._shared else sender.name
        return self._others.setdefault(_plain(label), Student(name, sender=sender, label=label))

    def _on_roster(self, sender: Sender, lesson: str) -> tuple[list[Person], list[Person]]:
        """Who it surely is; or else who it may be."""
        roster = self._enrolment
        by_number = roster.participant(sender.number) if sender.lms == "moodle" else []
        if sender.is_anonymous:
            return (by_number, []) if len(by_number) == 1 else ([], [])
        by_name = roster.called(sender.name) if sender.lms else _either(roster, sender.name)
        by_key = roster.with_key(sender.number) if sender.lms not in ("", "moodle") else []
        if len(both := [person for person in by_name if person in by_number + by_key]) == 1:
            return both, []
        if _may_be_a_group(sender, roster) and (members := roster.standing_group(sender.name, lesson)):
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


def _may_be_a_group(sender: Sender, roster: Enrolment) -> bool:
    """Moodle's default group has no number. It holds those who are in no group, and did not work together."""
    is_default = sender.lms == "moodle" and not sender.number
    return not is_default and not (roster.called(sender.name) if sender.lms else _either(roster, sender.name))


def _marks(upload: Upload) -> list[tuple[str, ...]]:
    """What an anonymous download has in common with the same one, made after the names are revealed."""
    sender = upload.sender
    if sender.lms == "moodle":
        return [(upload.lesson, "participant", sender.number)]
    return [(upload.lesson, "attachment", file.attachment) for file in upload.files if file.attachment]

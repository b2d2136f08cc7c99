"""What an exam keeps in solutions/NAME/, beside its outline: who has which problems, with which data."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from mdcourse.errors import CourseError
from mdcourse.storage import read_record, write_record

RECORD, PROBLEMS, KEY = "papers.json", "problems", "key.html"


class Part(NamedTuple):
    problem: str  # its solution notebook, in problems/
    data: str
    answer: str


class Paper(NamedTuple):
    student: str  # their name
    serial: str
    cover: str
    parts: list[Part]


@dataclass
class Exam:
    topics: list[str]
    families: list[str]  # none, for all the public ones
    level: int
    only: list[str] = field(default_factory=list)  # the ids of those who sit it; none, for the whole class
    resit_of: str = ""  # another exam, which is no resit itself
    # Each by a student's id: their paper; a digest of its notebook; and the serial of one that they sat instead.
    papers: dict[str, Paper] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    swaps: dict[str, str] = field(default_factory=dict)
    # By problem, each line that was ever handed out. If it is reworded, those are still not a student's own words.
    lines: dict[str, list[str]] = field(default_factory=dict)

    def is_for(self, student: str) -> bool:
        return not self.only or student in self.only or student in self.swaps

    @property
    def problems(self) -> set[str]:
        return {part.problem for paper in self.papers.values() for part in paper.parts}

    @classmethod
    def load(cls, home: Path) -> "Exam":
        if not (home / RECORD).exists():
            raise CourseError(
                f"{home / RECORD} is missing, which says who had which paper. Restore it from a backup."
            )
        exam = cls(**read_record(home / RECORD))
        exam.papers = {
            key: Paper(student, serial, cover, [Part(*part) for part in parts])
            for key, (student, serial, cover, parts) in exam.papers.items()
        }
        return exam

    def save(self, home: Path) -> None:
        write_record(home / RECORD, asdict(self))


def exams_in(root: Path) -> dict[str, Exam]:
    return {path.parent.name: Exam.load(path.parent) for path in sorted(root.glob(f"solutions/*/{RECORD}"))}


def is_exam(root: Path, name: str) -> bool:
    home = root / "solutions" / name
    return (home / RECORD).exists() or (home / KEY).exists() and (home / PROBLEMS).is_dir()

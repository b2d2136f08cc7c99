"""Random terms, played command by command, against grades worked out afresh from the story of each."""

import itertools
import os
import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from mdcourse.cells import grade_id
from mdcourse.classroom.sample import answered, notebook_of
from tests.mdcourse.classroom.classes import (
    LESSON,
    editing,
    grade,
    gradebook_of,
    killed_at,
    mark_by_hand,
    marking_page,
    mdcourse,
    rows_of,
    zipped,
)

STUDENTS = ["Sample Ash", "Sample Birch", "Sample Cedar"]
START = "00_start"
# Edits to the solution. The last fails only once a private test is added.
FAULTS = {
    "expected_sums": (" + variance", ""),
    "normal_m_step": (" + uncertainty", ""),
    "em_update": ("    return", "    if n_missing == 77:\n        return 0\n    return"),
}
PRIVATE = "assert em_update(np.ones(2), 77, 1.0) == 1\n### END"
POINTS = {"em_update_test": 1, "expected_sums_test": 1, "normal_m_step_test": 2, "filled_table": 3}
OTHER_POINTS, WORDINGS = 8, ["First words.", "Second thoughts."]


@dataclass(frozen=True)
class Work:
    day: int
    faults: tuple[str, ...]
    words: str

    def notebook(self):
        edits = [(name, *FAULTS[name]) for name in self.faults]
        notebook = answered(
            LESSON, *edits, ("filled_table", "A sample answer, for you to try marking.", self.words)
        )
        notebook.metadata.day = self.day
        return notebook


@dataclass
class Story:
    """All that has happened, with no word of the order in which the commands ran."""

    works: dict[str, set[Work]] = field(default_factory=lambda: {student: set() for student in STUDENTS})
    duds: dict[str, set[int]] = field(default_factory=lambda: {student: set() for student in STUDENTS})
    marks: dict[str, list[tuple[str, float]]] = field(
        default_factory=lambda: {student: [] for student in STUDENTS}
    )
    points: dict[str, int] = field(default_factory=POINTS.copy)
    has_private_test: bool = False

    def automatic(self, work):
        failed = [name for name in work.faults if name != "em_update" or self.has_private_test]
        return OTHER_POINTS + sum(self.points[f"{name}_test"] for name in FAULTS if name not in failed)

    def standing(self, student):
        """The score, and whether it must be flagged."""
        latest = max(self.works[student], key=lambda work: work.day)
        shares = [share for words, share in self.marks[student] if words == latest.words]
        is_stale = bool(self.marks[student]) and not shares
        share = (shares or [share for _, share in self.marks[student]] or [0])[-1]
        is_flagged = (
            is_stale
            or any(day > latest.day for day in self.duds[student])
            or any(self.automatic(work) > self.automatic(latest) for work in self.works[student])
        )
        return pytest.approx(
            self.automatic(latest) + share * self.points["filled_table"], abs=1e-4
        ), is_flagged


class Term:
    def __init__(self, tmp: Path, seed: int):
        self.tmp, self.folder, self.rng, self.story = tmp, tmp / "class", random.Random(seed), Story()
        self.downloads, self.numbers = [], itertools.count(1)
        self.days = self.rng.sample(range(1, 32), 31)

    def download(self, files, day):
        """By Moodle, whose number for a student is that lesson's own, or by hand."""
        is_moodle = self.rng.random() < 0.6
        folders = {
            name: f"{name}_{STUDENTS.index(name) + 11}_assignsubmission_file" * is_moodle or name
            for name in files
        }
        entries = {f"{folders[name]}/{LESSON}.ipynb": content for name, content in files.items()}
        return zipped(self.tmp / f"download-{next(self.numbers)}.zip", entries, day)

    def upload(self):
        day, files = self.days.pop(), {}
        for i, student in enumerate(self.rng.sample(STUDENTS, self.rng.randint(1, 3))):
            if i and self.story.works[student] and self.rng.random() < 0.4:
                files[student] = self.rng.choice(
                    [notebook_of(LESSON) | {"metadata": {"day": day}}, b"{", answered(START)]
                )
                self.story.duds[student].add(day)
            else:
                work = Work(
                    day, tuple(name for name in FAULTS if self.rng.random() < 0.4), self.rng.choice(WORDINGS)
                )
                files[student] = work.notebook()
                self.story.works[student].add(work)
        self.downloads.append(path := self.download(files, day))
        self.run(path)

    def repeat(self):
        self.run(self.rng.choice(self.downloads))

    def wrong_week(self):
        path = self.download(dict.fromkeys(STUDENTS, answered(START)), 31)
        assert mdcourse(self.tmp, "grade", LESSON, path) == 1

    def next_week(self):
        entries = {
            f"{name}_{50 + i}_assignsubmission_file/x.ipynb": answered(START)
            for i, name in enumerate(STUDENTS)
        }
        assert mdcourse(self.tmp, "grade", START, zipped(self.tmp / "next.zip", entries)) == 0
        self.check()

    def change_test(self):
        self.story.has_private_test ^= True
        with editing(self.folder, "em_update_test") as test:
            change = ("### END", PRIVATE) if self.story.has_private_test else (PRIVATE, "### END")
            test.source = test.source.replace(*change)

    def change_points(self):
        name = self.rng.choice(list(POINTS))
        with editing(self.folder, name) as cell:
            cell.metadata.nbgrader.points = self.story.points[name] = self.rng.randint(1, 5)

    def mark(self):
        """Whatever Formgrader shows at this moment, which may be out of date."""
        student = self.rng.choice(STUDENTS)
        own_id = student.replace(" ", "_")
        if not (self.folder / "autograded" / own_id / LESSON / f"{LESSON}.ipynb").exists():
            return
        (cell,) = (
            cell for cell in marking_page(self.folder, own_id).cells if grade_id(cell) == "filled_table"
        )
        (words,) = (words for words in WORDINGS if words in cell.source)
        share = self.rng.choice([0, 0.25, 0.5, 1])
        mark_by_hand(self.folder, own_id, "filled_table", share * cell.metadata.nbgrader.points)
        self.story.marks[student].append((words, share))

    def rerun(self):
        self.run()

    def run(self, *source):
        words = ["grade", LESSON, *source]
        if self.rng.random() < 0.35 and killed_at(self.rng.randint(1, 16), [*words, "--class", self.folder]):
            self.mark()
        assert mdcourse(self.tmp, *words) in (0, 3)
        self.check()

    def check(self):
        rows = rows_of(self.folder)
        found = {name: (float(row["score"]), row["status"] == "needs review") for name, row in rows.items()}
        assert found == {name: self.story.standing(name) for name in STUDENTS if self.story.works[name]}
        with gradebook_of(self.folder) as gradebook:
            for row in rows.values():
                entry = gradebook.find_submission(LESSON, row["id"])
                assert (entry.score, entry.max_score) == pytest.approx(
                    (float(row["score"]), float(row["max_score"])), abs=1e-4
                )


@pytest.mark.parametrize("seed", range(int(os.environ.get("MDCOURSE_TERMS", 4))))
@pytest.mark.thorough
def test_grades_are_always_those_of_the_story(seed, tmp_path, warm):
    term = Term(tmp_path, seed)
    term.upload()
    events = [term.upload, term.mark] * 3 + [term.repeat, term.change_test, term.change_points]
    for event in term.rng.choices([*events, term.wrong_week, term.next_week, term.rerun], k=20):
        event()
    term.rerun()

    # A new class, given the same downloads in another order, has the same grades but for the hand marks.
    afresh = tmp_path / "afresh"
    shutil.copytree(term.folder / "solutions", afresh / "class/solutions")
    for path in term.rng.sample(term.downloads, len(term.downloads)):
        rows = grade(afresh, source=path)[1]
    for name, row in rows_of(term.folder).items():
        latest = max(term.story.works[name], key=lambda work: work.day)
        assert (rows[name]["attempt"], float(rows[name]["score"])) == (
            row["attempt"],
            term.story.automatic(latest),
        )

"""The people on the class's rosters. All are kept, and the one that was saved last says who is enrolled."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from mdcourse.classroom.folder import ClassFolder
from mdcourse.intake.names import run_together, share_a_word, spellings
from mdcourse.intake.roster import Row, Table, rows_of
from mdcourse.storage import digest, read_record, write_record


class Roster(NamedTuple):
    saved: float
    lesson: str  # that it was given with: a worksheet's groups are that assignment's
    table: Table


@dataclass(eq=False)
class Person:
    name: str
    is_enrolled: bool
    rows: list[Row] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)  # one for each way in which a roster lists them


def keep_roster(folder: ClassFolder, roster: Roster) -> None:
    write_record(folder.root / "rosters" / f"{digest(roster)}.json", roster._asdict())


def load_rosters(folder: ClassFolder) -> list[Roster]:
    return [Roster(**read_record(path)) for path in folder.root.glob("rosters/[!.]*.json")]


class Enrolment:
    def __init__(self, rosters: list[Roster]) -> None:
        self.people: list[Person] = []
        self._index: dict[tuple[str, ...], list[Person]] = defaultdict(list)
        self._groups: dict[tuple[str, str], list[Person]] = {}
        for roster in sorted(rosters, reverse=True):
            self._add(rows_of(roster.table), roster.lesson)

    def called(self, name: str) -> list[Person]:
        return self._index.get(("name", run_together(name)), [])

    def with_key(self, key: str) -> list[Person]:
        return self._index.get(("key", run_together(key)), [])

    def participant(self, number: str) -> list[Person]:
        return self._index.get(("participant", number), [])

    def group(self, name: str, lesson: str) -> list[Person]:
        """Its members in that lesson's worksheet; with no lesson, in a roster that holds for the term."""
        return self._groups.get((lesson, run_together(name)), [])

    def _add(self, rows: list[Row], lesson: str) -> None:
        """Rosters come newest first."""
        is_newest, groups = not self.people, defaultdict(list)
        namesakes: dict[str, int] = defaultdict(int)
        matches = [self._already_listed(row) for row in rows]
        claimed = Counter(person for found in matches for person in found)
        for row, found in zip(rows, matches):
            signature = f"{row.name}|{' '.join(sorted(row.keys))}"
            namesakes[signature] += 1
            if len(found) > 1 or found and claimed[found[0]] > 1:
                continue  # Namesakes with nothing to tell them apart: their work will be asked about.
            person = found[0] if found else Person(row.name, is_newest)
            if not found:
                self.people.append(person)
            person.rows.append(row)
            person.anchors.append(f"{signature}|{namesakes[signature]}")
            names = [("name", spelling) for spelling in spellings(row.name)]
            for entry in [*names, *(("key", key) for key in row.keys), ("participant", row.participant)]:
                if entry[1] and person not in self._index[entry]:
                    self._index[entry].append(person)
            for group in row.groups:
                groups[lesson if row.participant else "", group].append(person)
        self._groups = groups | self._groups

    def _already_listed(self, row: Row) -> list[Person]:
        """One roster's ID may be another's Canvas number, so a key alone is not enough."""
        by_key = {
            person
            for key in row.keys
            for person in self.with_key(key)
            if share_a_word(person.name, row.name) or any(row.emails & other.emails for other in person.rows)
        }
        by_name = set(self.called(row.name))
        return sorted(by_key & by_name or by_key or by_name, key=lambda person: person.anchors)

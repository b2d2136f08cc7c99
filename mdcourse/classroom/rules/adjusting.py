"""What the rules do to each student's grade in one lesson, with the reason for each change."""

from datetime import datetime

from mdcourse.classroom.lms.worksheets import Submissions
from mdcourse.classroom.rules.arrival import Arrival, arrival_of
from mdcourse.classroom.rules.naming import Named
from mdcourse.classroom.rules.reading import Personal, Rules
from mdcourse.classroom.sightings import Attempt
from mdcourse.classroom.standing import Ruling, Standing
from mdcourse.intake.dates import in_words, read_time


def _because(rule: Personal) -> str:
    return f" ({rule.reason})" if rule.reason else ""


class Adjuster:
    def __init__(self, rules: Rules, named: Named, moodle: Submissions, received: dict[str, str]) -> None:
        """`received` has the times that markers entered, by attempt."""
        self._rules, self._named, self._moodle, self._received = rules, named, moodle, received

    def adjust(self, rows: list[Standing]) -> None:
        """It may add to the doubts about the attempt that counts."""
        # Until every sender is known, whoever seems to have handed in nothing may be one of them.
        is_all_known = not any(
            row.student.is_in_question or row.student.is_anonymous for row in rows if row.choice
        )
        for row in rows:
            row.ruling = ruling = Ruling()
            if row.partners:
                names = sorted(student.name for student in [row.student, *row.partners])
                ruling.reasons.append(f"The work of a group: {', '.join(names)}")
            own = self._named.personal.get((row.student, row.lesson.name), {})
            if rule := own.get("excused"):
                ruling.is_excused = True
                ruling.reasons.append(f"Excused{_because(rule)}")
            elif rule := own.get("scores"):
                if rule.value > row.max_score:
                    rule.student.refuse(f"{rule.lesson} carries only {row.max_score:g} points.")
                ruling.given = rule.value
                ruling.reasons.append(f"Your instructor set the score to {rule.value:g}{_because(rule)}")
            elif not row.is_set:
                ruling.is_excused = True
                ruling.reasons.append("This exam was optional, or set for other students")
            elif due := self._deadline(row):
                if row.choice and row.choice.counted:
                    self._charge(row, due)
                elif not row.choice and not self._rules.late.days(due, self._rules.now()):
                    ruling.is_awaited = True
                elif not row.choice and is_all_known and not row.questions:
                    ruling.given, ruling.is_overdue = 0, True
                    ruling.reasons.append(f"Nothing was handed in by {in_words(due)}, so the score is 0")

    def _shared(self, row: Standing, kind: str) -> list[Personal]:
        """The student's own rule of that kind, if any, and then their partners'."""
        theirs = (
            self._named.personal.get((each, row.lesson.name), {}) for each in [row.student, *row.partners]
        )
        return [own[kind] for own in theirs if kind in own]

    def _reason(self, row: Standing, rule: Personal) -> str:
        """A partner's reason is their own affair."""
        is_own = rule in self._named.personal.get((row.student, row.lesson.name), {}).values()
        return _because(rule) if is_own else " (for your group)"

    def _deadline(self, row: Standing) -> datetime | None:
        if not (extension := max(self._shared(row, "extensions"), key=lambda rule: rule.value, default=None)):
            return self._rules.setting(row.lesson.name).due
        row.ruling.reasons.append(
            f"The deadline was extended to {in_words(extension.value)}{self._reason(row, extension)}"
        )
        return extension.value

    def _arrival(self, row: Standing, attempt: Attempt) -> Arrival | None:
        if rules := self._shared(row, "handed_in"):
            return Arrival(
                rules[0].value, rules[0].value, f"your instructor's record{self._reason(row, rules[0])}"
            )
        if entered := self._received.get(attempt.key(row.lesson.name)):
            time = datetime.fromisoformat(entered)
            return Arrival(time, time, "your instructor's record")
        due = self._rules.setting(row.lesson.name).due
        return arrival_of(attempt, row, due, self._moodle) if due else None

    def _unrecorded(self, row: Standing) -> Arrival | None:
        """For an attempt that did not come through the LMS, from a student who also used it."""
        assert row.choice
        before = row.choice.attempts[: row.choice.attempts.index(row.counted)]
        if known := [arrival for other in before if (arrival := self._arrival(row, other))]:
            return max(known)._replace(
                latest=datetime.max, gap="it has no record, but followed an attempt that has"
            )
        said = [] if row.counted.sightings[0].upload.sender.lms else self._moodle.of_person(row)
        times = [time for text in said if (time := read_time(text))]
        gap = "it is in none of Moodle's downloads, but Moodle has a late upload"
        return Arrival(datetime.min, max(times), "Moodle's record", gap) if times else None

    def _charge(self, row: Standing, due: datetime) -> None:
        assert row.choice
        late, ruling, attempt = self._rules.late, row.ruling, row.counted
        if not (arrival := self._arrival(row, attempt) or self._unrecorded(row)):
            ruling.is_untimed = True
            return
        days = late.days(due, arrival.earliest)
        ruling.is_late, loss = days > 0, late.loss(days)
        ruling.penalty = round(row.max_score * loss / 100, 6)
        if loss != late.loss(late.days(due, arrival.latest)):
            row.choice.doubts.append(
                f"{attempt} loses {loss:g}% for lateness, or perhaps more: {arrival.gap}"
            )
        if days:
            when = f"on {in_words(arrival.earliest)}, " * (arrival.earliest == arrival.latest)
            delay = f"{days} day{'s' * (days > 1)} late" if when else "late"
            cost = f"{loss:g}% of {row.max_score:g} points is taken off, which is {ruling.penalty:g}"
            ruling.reasons.append(
                f"Handed in {when}{delay}, by {arrival.source}: {cost if loss else 'there is no penalty'}"
            )
        elif "instructor" in arrival.source and not arrival.gap:
            ruling.reasons.append(f"Handed in on {in_words(arrival.earliest)}, in time, by {arrival.source}")
        if loss and not row.choice.is_picked:
            self._weigh_earlier(row, due)

    def _weigh_earlier(self, row: Standing, due: datetime) -> None:
        """Nobody should lose by having tried again, unless a person decides so."""
        assert row.choice
        lesson, late = row.lesson, self._rules.late
        written = sum(lesson.points[cell] for cell in lesson.written)
        best = max(row.counted.result.points(lesson) + written - row.ruling.penalty, 0)
        for other in row.choice.attempts:
            if other is not row.counted and not other.result.is_blank:
                arrival = self._arrival(row, other)
                loss = late.loss(late.days(due, arrival.earliest)) if arrival else 0
                if other.result.points(lesson) + written - row.max_score * loss / 100 > best + 1e-6:
                    row.choice.doubts.append(f"{row.counted} is late, and {other} may score more")

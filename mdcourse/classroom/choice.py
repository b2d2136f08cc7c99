"""Which of a student's attempts counts: the one that the instructor picked, or else the latest with work in it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mdcourse.classroom.attempts import Kept, Upload
from mdcourse.classroom.results import Result
from mdcourse.intake.code import is_untouched
from mdcourse.intake.names import copy_number
from mdcourse.lesson import Lesson


class Sighting(NamedTuple):
    upload: Upload
    file: Kept

    @property
    def date(self) -> str:
        return self.upload.stamp or self.file.saved

    @property
    def author(self) -> str:
        return self.upload.author(self.file)

    @property
    def order(self) -> str:
        """Its place by the LMS's own record, if there is one."""
        return self.upload.stamp or self.file.attachment and self.file.attachment.zfill(20)


@dataclass
class Attempt:
    """One notebook, however many downloads it came in."""

    sightings: list[Sighting]  # earliest first
    result: Result

    @property
    def file(self) -> Kept:
        return self.sightings[0].file

    @property
    def id(self) -> str:
        return self.file.digest[:8]

    @property
    def is_late(self) -> bool:
        return {seen.upload.is_late for seen in self.sightings if seen.upload.sender.lms} == {True}

    def __str__(self) -> str:
        return f"{self.file.name} ({self.id})"


@dataclass
class Choice:
    attempts: list[Attempt]  # earliest first
    counted: Attempt | None = None
    notes: list[str] = field(default_factory=list)  # the student sees these too
    doubts: list[str] = field(default_factory=list)
    beside: list[Kept] = field(default_factory=list)  # the files that are no lesson's notebook


def choose(
    uploads: list[Upload], results: dict[str, Result], lesson: Lesson, picks: list[dict[str, Any]]
) -> Choice:
    sightings = sorted(
        (Sighting(u, file) for u in uploads for file in u.files), key=lambda seen: (seen.date, seen)
    )
    by_content = defaultdict(list)
    for seen in sightings:
        if seen.file.is_notebook and seen.file.stored_as and not results[seen.file.stored_as].failure:
            by_content[seen.file.stored_as].append(seen)
    attempts = [Attempt(own, results[stored_as]) for stored_as, own in by_content.items()]
    keepers = {seen.order and seen.upload.sender.lms for attempt in attempts for seen in attempt.sightings}
    by_lms = len(keepers) == 1 and all(keepers)

    def when(attempt: Attempt) -> tuple[Any, ...]:
        # Copying and downloading make a file's date later, never earlier, so its first date is the best.
        time = max(seen.order for seen in attempt.sightings) if by_lms else attempt.sightings[0].date
        return time, attempt.sightings[0].order, copy_number(attempt.file.name)

    attempts.sort(key=lambda attempt: (when(attempt), attempt.result.points(lesson), attempt.id))
    beside = {
        file_key(file): file
        for _, file in sightings
        if not file.is_notebook or file.stored_as and results[file.stored_as].is_no_lesson
    }
    choice = Choice(attempts, beside=list(beside.values()))
    faults = _faults(uploads, results)
    if not attempts:
        choice.notes = list(dict.fromkeys(fault for _, fault in faults))
        return choice
    worked = [attempt for attempt in attempts if not attempt.result.is_blank] or attempts
    pick = next((each for each in reversed(picks) if applies(each, attempts, lesson.name)), None)
    choice.counted = counted = (
        next(a for a in attempts if a.file.digest == pick["digest"]) if pick else worked[-1]
    )
    if counted.result.is_blank:
        choice.notes.append(f"{counted} has no answers in it")
    if len(attempts) > 1:
        why = "which the instructor picked" if pick else "the latest with work in it"
        choice.notes.append(f"used {counted}, {why}, of {len(attempts)} attempts")
    if pick:
        fresh = [seen.file.name for seen in sightings if file_key(seen.file) not in pick["known"]]
        choice.doubts += [
            f"{name} came after {counted} was picked, and was not used" for name in dict.fromkeys(fresh)
        ]
        return choice
    since = counted.sightings[0]
    for seen, fault in faults + _blanks(attempts, worked):
        is_earlier = seen.order < since.order if seen.order and by_lms else "" < seen.date < since.date
        is_earlier = is_earlier and not since.upload.is_dated_by_copy and seen.upload != since.upload
        if fault not in choice.notes:
            choice.notes.append(fault)
        if not is_earlier:
            choice.doubts.append(f"{fault}, so {counted} counts, and not {seen.file.digest[:8] or 'that'}")
    for rival in worked[:-1]:
        is_tied = when(rival) == when(counted)
        if rival.result[1:] != counted.result[1:] and (
            doubt := _contest(rival, counted, lesson, by_lms, is_tied)
        ):
            choice.doubts.append(doubt)
    choice.doubts += [seen.upload.doubt for seen in counted.sightings if seen.upload.doubt]
    choice.doubts = list(dict.fromkeys(choice.doubts))
    return choice


def file_key(file: Kept) -> str:
    return file.digest or f"{file.name} {file.refusal}"


def applies(pick: dict[str, Any], attempts: list[Attempt], lesson: str) -> bool:
    own = {(seen.upload.sender.label, seen.file.digest) for attempt in attempts for seen in attempt.sightings}
    return pick["lesson"] == lesson and (pick["sender"], pick["digest"]) in own


def _faults(uploads: list[Upload], results: dict[str, Result]) -> list[tuple[Sighting, str]]:
    """What was meant as an attempt, and is none. Another lesson's notebook beside this one's is no fault."""
    faults = []
    for upload in uploads:
        notebooks = [(file, results.get(file.stored_as)) for file in upload.files if file.is_notebook]
        if upload.files and not notebooks:
            names = ", ".join(file.name for file in upload.files[:5])
            faults.append((Sighting(upload, upload.files[0]), f"an upload holds no notebook, only {names}"))
        has_lesson = any(result and not result.failure for _, result in notebooks)
        for file, result in notebooks:
            if (cause := result.failure if result else file.refusal) and not (
                has_lesson and result and result.is_other_lesson
            ):
                faults.append((Sighting(upload, file), f"{file.name} {cause}"))
    return sorted(faults, key=lambda fault: (fault[0].date, fault[1]))


def _blanks(attempts: list[Attempt], worked: list[Attempt]) -> list[tuple[Sighting, str]]:
    """An untouched copy beside the worked one is no fault either."""
    with_work = [seen.upload for attempt in worked for seen in attempt.sightings]
    return [
        (seen, f"{attempt} has no answers in it")
        for attempt in attempts
        if attempt not in worked
        for seen in attempt.sightings
        if seen.upload not in with_work
    ]


def _contest(rival: Attempt, counted: Attempt, lesson: Lesson, by_lms: bool, is_tied: bool) -> str:
    """Why `rival`, though it is not the latest by the dates, may be the one that should count."""
    mine, theirs = counted.sightings[0], rival.sightings[0]
    if "" != mine.file.signed != theirs.file.signed != "" and mine.upload.sender.lms in ("", "canvas"):
        return f"{counted} and {rival} may be different students' work"
    is_numbered_later = mine.upload == theirs.upload and copy_number(rival.file.name) > copy_number(
        counted.file.name
    )
    # It came again, without the one that counts: it was either sent again, or downloaded again.
    with_counted = [seen.upload for seen in counted.sightings]
    came_again = any(seen.date > mine.date and seen.upload not in with_counted for seen in rival.sightings)
    if is_tied or is_numbered_later or not by_lms and (came_again or mine.upload.is_dated_by_copy):
        return f"the dates do not settle whether {counted} or {rival} is the later"
    if (not by_lms or mine.upload == theirs.upload) and rival.result.points(lesson) > counted.result.points(
        lesson
    ):
        return f"{counted} is the later only by its date, and {rival} would score more"
    if any(
        is_untouched(text) > is_untouched(rival.result.answers[name])
        for name, text in counted.result.answers.items()
    ):
        return f"{counted} leaves blank what {rival} answered"
    return ""

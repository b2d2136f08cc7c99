"""Moodle: `Ann Lee_11_assignsubmission_file/work.ipynb`, with or without the folder."""

import os
import re
from collections import defaultdict

from mdcourse.intake.files import File, Unusable
from mdcourse.intake.names import run_together
from mdcourse.intake.sender import Claim, Sender
from mdcourse.storage import digest

# Names hold no underscore, so whatever precedes one is a site's own prefix. The default group has no number.
ENTRY = re.compile(r"(?:.*?_)??(?P<name>[^_]+)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?")
PARTICIPANT = {"participant", "participante", "participantin", "partecipante", "teilnehmerin", "deelnemer"}
# No class has this many students, and all of one name: it is "Participant" in some other language.
FEWEST_ANONYMOUS = 3


def sender(name: str, number: str, is_anonymous: bool = False) -> Sender:
    return Sender(name, "moodle", number, is_anonymous or run_together(name) in PARTICIPANT)


def claims(entries: dict[str, list[File]]) -> dict[str, Claim]:
    matches = {entry: match for entry in entries if (match := ENTRY.match(entry))}
    names = _without_groups({entry: match["name"].strip() for entry, match in matches.items()}, entries)
    numbers = {match["number"] for match in matches.values()}
    is_blind = len(numbers) >= FEWEST_ANONYMOUS and len(set(names.values())) == 1
    return {
        entry: Claim(sender(names[entry], match["number"] or "", is_blind), entries[entry], prefix=match[0])
        for entry, match in matches.items()
    }


def _without_groups(names: dict[str, str], entries: dict[str, list[File]]) -> dict[str, str]:
    """Before 4.1, a group's files come once for each member, under `Team A-Ann Lee`."""
    if not all("-" in name for name in names.values()):
        return names
    members = defaultdict(set)
    for entry, name in names.items():
        try:
            members[name.partition("-")[0], digest(entries[entry][0].read())].add(name)
        except Unusable:
            continue
    shared = [os.path.commonprefix(sorted(team)) for team in members.values() if len(team) > 1]
    groups = sorted({prefix.rpartition("-")[0] + "-" for prefix in shared}, key=len, reverse=True)
    if not groups:
        return names
    return {
        entry: next((name.removeprefix(g) for g in groups if name.startswith(g)), name.partition("-")[2])
        for entry, name in names.items()
    }

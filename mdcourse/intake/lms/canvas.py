"""Canvas: `leeann_LATE_4101_900001_work.ipynb`, which is the name, the user, the attachment and the file."""

import re
from collections import Counter

from mdcourse.intake.files import File
from mdcourse.intake.names import TASKS
from mdcourse.intake.sender import Claim, Sender

LATE = r"(?P<late>LATE_|late_)?"
REST = r"(?:(?P<attachment>[1-9]\d*)_|(?=(?:text|link)\.html$))"
ANONYMOUS = re.compile(rf"{LATE}(?P<name>anon)_(?P<number>[A-Za-z0-9]+)_{REST}")
# A group's name may end in a small number, as in team_1: then two long numbers follow it.
NAMED = re.compile(
    rf"(?P<name>\w*?(?:_\d\d?(?=_(?:LATE_)?\d{{3,}}_\d{{4,}}_))?)_{LATE}(?P<number>[1-9]\d*)_{REST}"
)
YEAR = re.compile(r"20\d\d")


def claims(entries: dict[str, list[File]]) -> dict[str, Claim]:
    matches = {
        entry: match
        for entry in entries
        if "." in entry
        and (match := ANONYMOUS.match(entry) or NAMED.match(entry))
        and _is_name(match["name"])
    }
    # Canvas never gives two files one number, whereas stats_5_2027_ann and stats_5_2027_bo share theirs.
    counts = Counter(match["attachment"] for match in matches.values() if match["attachment"])
    if counts and all(YEAR.fullmatch(number) for number in counts) and len(counts) == 1:
        return {}
    return {
        entry: Claim(
            Sender(match["name"] or match["number"], "canvas", match["number"], match.re is ANONYMOUS),
            entries[entry],
            attachment=match["attachment"] or "",
            is_late=bool(match["late"]),
            prefix=match[0],
        )
        for entry, match in matches.items()
        if counts[match["attachment"]] <= 1
    }


def _is_name(text: str) -> bool:
    return text == text.lower() and not re.fullmatch(rf"({TASKS})[_\d]*|\d\d_\w+", text)

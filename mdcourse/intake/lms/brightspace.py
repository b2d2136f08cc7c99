"""Brightspace: a folder for each submission, such as `4101-777 - Ann Lee - Mar 1, 2027 926 PM`."""

import re

from dateutil import parser

from mdcourse.intake.files import File
from mdcourse.intake.sender import Claim, Sender

ENTRY = re.compile(
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>(?:(?! - ).)*\d{4}) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)"
    r"(?P<half> ?[AP]M)?(?: - |$)"
)


def claims(entries: dict[str, list[File]]) -> dict[str, Claim]:
    return {
        entry: Claim(
            Sender(match["name"], "brightspace", match["number"]), files, _stamp(match), prefix=match[0]
        )
        for entry, files in entries.items()
        if (match := ENTRY.match(entry))
    }


def _stamp(match: re.Match[str]) -> str:
    """Empty unless the month is in English words: in figures, it could be taken for the day."""
    if not re.search("[A-Za-z]{3}", match["day"]):
        return ""
    try:
        return parser.parse(
            f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"
        ).isoformat()
    except (ValueError, OverflowError):
        return ""

"""Blackboard: `Title_username_attempt_2027-03-01-09-00-00_work.ipynb`, and a `.txt` receipt for each attempt."""

import re

from mdcourse.intake.files import File, Unusable
from mdcourse.intake.sender import Claim, Sender

ENTRY = re.compile(r"(?P<head>.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)(?:_|(?=\.txt$))")
NAME_LINE = re.compile(r"[^:\n]+: *(?P<name>.+?) *\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
NOTHING_TYPED = ("There is no student submission text data", "There are no student comments")


def claims(entries: dict[str, list[File]]) -> dict[str, Claim]:
    matches = {entry: match for entry in entries if (match := ENTRY.match(entry))}
    receipts = {entry: _text(entries[entry][0]) for entry, match in matches.items() if match[0][-1] != "_"}
    senders = _by_username({match["head"] for match in matches.values()})
    for entry, text in receipts.items():
        if (line := NAME_LINE.match(text)) and (head := matches[entry]["head"]).endswith(line["username"]):
            senders[head] = Sender(line["name"], "blackboard", line["username"])
    with_files = {match[0][:-1] for entry, match in matches.items() if entry not in receipts}
    return {
        entry: Claim(
            senders[match["head"]],
            # A receipt is the student's own text only if they typed something.
            []
            if match[0] in with_files and all(line in receipts[entry] for line in NOTHING_TYPED)
            else entries[entry],
            stamp=f"{match['day']}T{match['time'].replace('-', ':')}",
            prefix=match[0] * (entry not in receipts),
        )
        for entry, match in matches.items()
    }


def _by_username(heads: set[str]) -> dict[str, Sender]:
    """The title and the username may both hold underscores. The title is the part that all the files share."""
    fields = {head: head.split("_") for head in heads}
    shortest = min(map(len, fields.values()), default=1)
    title = next((i for i, column in enumerate(zip(*fields.values())) if len(set(column)) > 1), shortest - 1)
    usernames = {head: "_".join(parts[title:]) for head, parts in fields.items()}
    return {head: Sender(username, "blackboard", username) for head, username in usernames.items()}


def _text(receipt: File) -> str:
    try:
        return receipt.read().decode("utf-8-sig", "replace")
    except Unusable:
        return ""

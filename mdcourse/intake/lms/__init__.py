"""How each LMS names what a student handed in. Each `claims` takes the entries of one folder, by name."""

from mdcourse.intake.files import File
from mdcourse.intake.lms import blackboard, brightspace, canvas, moodle
from mdcourse.intake.sender import Claim


def lms_claims(entries: dict[str, list[File]]) -> dict[str, Claim]:
    """Canvas comes last, since its pattern is the loosest."""
    claims: dict[str, Claim] = {}
    for lms in (moodle, blackboard, brightspace, canvas):
        claims |= lms.claims({name: files for name, files in entries.items() if name not in claims})
    return claims

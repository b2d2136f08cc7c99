"""Where the course's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# By lesson, the lines of its earlier releases. `mdcourse build` keeps it up to date.
RETIRED = "mdcourse/release/retired.json"
# In a student's folder: where its lessons come from, if they are an instructor's choice.
FROM_HANDOUT = ".lessons-from"
# There too: the practice problems that they have had.
PRACTISED = Path("practice/.had")


def bundled(folder: str) -> Path:
    """`course` or `solutions`. A wheel carries them inside the package; in a checkout they are beside it."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder

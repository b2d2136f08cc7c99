"""The folder that a site or a set of slides is written to."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mdcourse.errors import CourseError

ASSETS = Path(__file__).with_name("assets")


@contextmanager
def staged(folder: Path, what: str, marker: str) -> Iterator[Path]:
    """A scratch folder, copied to `folder` if all goes well. The file `marker` shows that `folder` is ours."""
    if folder.exists() and any(folder.iterdir()) and not (folder / marker).exists():
        raise CourseError(f"{folder} already holds other files. Name a new folder for the {what}.")
    with tempfile.TemporaryDirectory() as scratch:
        # Not the scratch folder itself, whose private mode would be copied too.
        built = Path(scratch, what)
        built.mkdir()
        yield built
        shutil.copytree(built, folder, dirs_exist_ok=True)

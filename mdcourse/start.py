"""`mdcourse start`: give the student a copy of the lessons, and open it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from mdcourse.errors import CourseError
from mdcourse.paths import FROM_HANDOUT, PACKAGE, bundled
from mdcourse.storage import write_whole

FIRST_LESSON = "00_start/00_start.ipynb"


def opening_page(folder: Path) -> str:
    """An instructor's handout may lack the first lesson."""
    return f"/lab/tree/{FIRST_LESSON}" if (folder / FIRST_LESSON).exists() else "/lab"


def copy_lessons(folder: Path, handout: Path | None = None) -> tuple[int, int]:
    """Copy the lessons that `folder` lacks, and touch nothing else. Returns how many were copied and kept.

    A folder goes on taking its lessons from the `handout` that it was last given.
    """
    if handout and not handout.is_dir():
        raise CourseError(f"There is no folder {handout}.")
    note = folder / FROM_HANDOUT
    source = (
        handout.resolve()
        if handout
        else Path(note.read_text("utf-8"))
        if note.exists()
        else bundled("course")
    )
    if (source / "nbgrader_config.py").exists():
        raise CourseError(f"{handout} is a class folder. Make a handout from it, with mdcourse handout.")
    if (folder / "nbgrader_config.py").exists() or folder.resolve() in (source, bundled("solutions")):
        raise CourseError(f"{folder} holds the course's own files. Name a folder for your work.")
    if handout and source != bundled("course"):
        write_whole(note, str(source))
    elif handout:
        note.unlink(missing_ok=True)
    lessons = sorted(source.glob("*/*.ipynb"))
    lacking = [path for path in lessons if not os.path.lexists(folder / path.relative_to(source))]
    data = [path for lesson in lessons for path in lesson.parent.glob("data/**/*") if path.is_file()]
    for path in [
        *(path for path in data if not os.path.lexists(folder / path.relative_to(source))),
        *lacking,
    ]:
        target = folder / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        # A copy cut short must not look like the student's work the next time.
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
        shutil.copyfile(path, partial)
        partial.rename(target)
    return len(lacking), len(lessons) - len(lacking)


def launch(folder: Path, options: list[str], notebook: Path | None = None) -> int:
    """Run JupyterLab on `folder`, with the student's settings, until it is stopped."""
    page = f"/lab/tree/{notebook.relative_to(folder).as_posix()}" if notebook else opening_page(folder)
    environment = os.environ | {
        "JUPYTER_CONFIG_PATH": _in_front(PACKAGE / "jupyter", "JUPYTER_CONFIG_PATH"),
        # The environment need not be activated: its own kernel and tools must still come first.
        "PATH": _in_front(Path(sys.executable).parent, "PATH"),
        "JUPYTER_PREFER_ENV_PATH": "1",
    }
    command = [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url={page}",
        *options,
    ]
    if os.name == "nt":
        return subprocess.call(command, env=environment)
    # Becoming JupyterLab lets Ctrl+C and other signals reach it directly.
    sys.stdout.flush()
    os.execve(sys.executable, command, environment)


def _in_front(path: Path, variable: str) -> str:
    return os.pathsep.join(filter(None, [str(path), os.environ.get(variable)]))

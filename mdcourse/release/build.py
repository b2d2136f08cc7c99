"""`mdcourse build`: solutions/ → course/, through nbgrader."""

import io
import logging
import shutil
import tempfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from tornado.log import app_log
from traitlets.config import Config

from mdcourse.cells import read_notebook
from mdcourse.errors import CourseError
from mdcourse.release.config import configure
from mdcourse.release.lint import leaks, solution_faults


def build(root: Path) -> str:
    """Write course/, but only once every lesson has been generated and found clean."""
    generated = _generate(root)
    changed = [name for name, content in generated.items() if _content(root / "course" / name) != content]
    for name in changed:
        (root / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "course" / name).write_bytes(generated[name])
    _fail(_strays(root, generated))
    return f"course/ has {len(generated)} lessons; {len(changed)} rewritten."


def verify(root: Path) -> str:
    """Fail unless course/ is exactly what `build` would write."""
    generated = _generate(root)
    drifted = [name for name, content in generated.items() if _content(root / "course" / name) != content]
    faults = [f"course/{name} differs from what its solution gives: run mdcourse build" for name in drifted]
    _fail(faults + _strays(root, generated))
    return f"course/ matches solutions/ and gives nothing away: {len(generated)} lessons."


def _generate(root: Path) -> dict[str, bytes]:
    """Each student notebook, by its path under course/."""
    names = _files(root / "solutions")
    if not names:
        raise CourseError(f"There is no solutions/ folder with lessons in {root}. Run this in the checkout.")
    _fail(
        [
            f"solutions/{name} would be handed to students: a lesson's folder holds only its own notebook"
            for name in names
            if name != "{0}/{0}.ipynb".format(name.split("/")[0])
        ]
    )
    solutions = {name: read_notebook(root / "solutions" / name) for name in names}
    _fail([f"solutions/{name}, {fault}" for name in names for fault in solution_faults(solutions[name])])
    # A scratch folder, because nbgrader deletes a release before it knows that it can write the new one.
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(root / "solutions", Path(scratch, "solutions"))
        generate_with_nbgrader(Path(scratch), "*", record=False)
        released = {name: Path(scratch, "course", name) for name in names}
        _fail(
            [
                f"course/{name} would give away, at {leak}"
                for name, path in released.items()
                for leak in leaks(read_notebook(path), solutions[name])
            ]
        )
        return {name: path.read_text("utf-8").encode() for name, path in released.items()}


def generate_with_nbgrader(root: Path, lesson: str, record: bool) -> None:
    """Write root/course from root/solutions, and `record` the lesson's cells in root's gradebook."""
    config = Config()
    configure(config)
    config.CourseDirectory.root = str(root)
    config.CourseDirectory.assignment_id = lesson
    config.GenerateAssignment.no_database = not record
    config.GenerateAssignment.force = True
    config.SaveCells.enabled = record
    log, said = logging.Logger("mdcourse.build", logging.ERROR), io.StringIO()
    log.addHandler(logging.StreamHandler(said))
    # Its gradebook logs a traceback of its own for an error that it then raises.
    app_log.disabled = True
    try:
        GenerateAssignment(coursedir=CourseDirectory(config=config), config=config, log=log).start()
    except NbGraderException as error:
        reasons = [
            line
            for line in said.getvalue().splitlines()
            if line[:1].strip() and "traceback" not in line.lower()
        ]
        raise CourseError(
            "nbgrader could not make the student version:\n  " + "\n  ".join(reasons)
        ) from error
    finally:
        app_log.disabled = False


def _files(folder: Path) -> list[str]:
    """Paths under `folder`, leaving out hidden litter such as .ipynb_checkpoints."""
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return sorted(path.as_posix() for path in paths if not any(part[0] == "." for part in path.parts))


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _strays(root: Path, generated: dict[str, bytes]) -> list[str]:
    stray = [name for name in _files(root / "course") if name not in generated]
    return [f"course/{name} comes from no solution: move or delete it" for name in stray]


def _fail(faults: list[str]) -> None:
    if faults:
        raise CourseError("the release is not sound:\n" + "\n".join(f"  {fault}" for fault in faults))

"""`mdcourse build` in a checkout: solutions/ → course/, and the checks in mdcourse/checks/."""

import json
import math
from pathlib import Path
from typing import Any

from mdcourse.checking.encoding import encode
from mdcourse.errors import CourseError
from mdcourse.lesson import retired_lines
from mdcourse.paths import RETIRED
from mdcourse.release.generating import release_of
from mdcourse.storage import write_whole


def build(root: Path) -> str:
    """Nothing is written until every lesson has been generated and found clean."""
    generated = _generate(root)
    changed = _drifted(root, generated)
    retired = json.loads((root / RETIRED).read_bytes()) if (root / RETIRED).exists() else {}
    for path in (Path(name) for name in changed if name.endswith(".ipynb")):
        retired[path.stem] = retired_lines(
            retired.get(path.stem, []), root / path, generated[path.as_posix()]
        )
    write_whole(root / RETIRED, json.dumps(retired, indent=0, ensure_ascii=False, sort_keys=True) + "\n")
    for name in changed:
        write_whole(root / name, generated[name])
    _fail(_strays(root, generated))
    return f"course/ has {len(generated) // 2} lessons; {len(changed)} files rewritten."


def verify(root: Path) -> str:
    """Fail unless all is as `build` would write it."""
    generated = _generate(root)
    faults = [
        f"{name} differs from what its solution gives: run mdcourse build"
        for name in _drifted(root, generated)
    ]
    _fail(faults + _strays(root, generated))
    return f"course/ matches solutions/ and gives nothing away: {len(generated) // 2} lessons."


def _generate(root: Path) -> dict[str, bytes]:
    """Each student notebook, and each lesson's checks, by path."""
    names = _files(root / "solutions")
    if not names:
        raise CourseError(
            f"There is no solutions/ folder with lessons in {root}. Run this in the checkout, or give --class."
        )
    _fail(
        [
            f"solutions/{name} would be handed to students: a lesson's folder holds only its own notebook"
            for name in names
            if name != "{0}/{0}.ipynb".format(name.split("/")[0])
        ]
    )
    generated = {}
    for name in names:
        release = release_of(root / "solutions" / name)
        # A line for each exercise, so that a change to one shows as such.
        lines = [
            f"{json.dumps(key)}: {json.dumps(encode(own))}" for key, own in release.checks.exercises.items()
        ]
        generated[f"course/{name}"] = release.content
        generated[f"mdcourse/checks/{Path(name).stem[3:]}.json"] = '{{"dict": {{\n{}\n}}}}\n'.format(
            ",\n".join(lines)
        ).encode()
    return generated


def _drifted(root: Path, generated: dict[str, bytes]) -> list[str]:
    def is_current(path: Path, content: bytes) -> bool:
        stored = path.read_bytes() if path.exists() else b"null"
        return stored == content or path.suffix == ".json" and _alike(json.loads(stored), json.loads(content))

    return [name for name, content in generated.items() if not is_current(root / name, content)]


def _alike(old: Any, new: Any) -> bool:
    """Another processor changes the last digits of a result."""
    if isinstance(old, dict) and isinstance(new, dict):
        return list(old) == list(new) and _alike(list(old.values()), list(new.values()))
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_alike, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-7, abs_tol=1e-9) or math.isnan(old) and math.isnan(new)
    return old == new


def _files(folder: Path) -> list[str]:
    """Paths under `folder`, leaving out hidden litter such as .ipynb_checkpoints."""
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return sorted(path.as_posix() for path in paths if not any(part[0] == "." for part in path.parts))


def _strays(root: Path, generated: dict[str, bytes]) -> list[str]:
    stray = [name for name in _files(root / "course") if f"course/{name}" not in generated]
    return [f"course/{name} comes from no solution: move or delete it" for name in stray]


def _fail(faults: list[str]) -> None:
    if faults:
        raise CourseError("the release is not sound:\n" + "\n".join(f"  {fault}" for fault in faults))

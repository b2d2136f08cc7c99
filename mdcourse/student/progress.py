"""`mdcourse progress`: a student's points in every lesson of their folder, from the saved notebooks."""

import os
from pathlib import Path
from typing import NamedTuple

from mdcourse.cells import IN_AN_EXAM
from mdcourse.errors import CourseError
from mdcourse.intake.files import Unusable
from mdcourse.intake.notebook import read_cells
from mdcourse.paths import FROM_HANDOUT, PRACTISED, bundled
from mdcourse.student.standing import Part, Standing, State, outline_in, saved_passes, standing_of

DEFAULT = Path("my-course")


class Row(NamedTuple):
    lesson: str
    standing: Standing
    path: Path
    trouble: str = ""  # why there is no notebook to count


def report(folder: Path | None) -> str:
    folder = folder or default_folder()
    given = {path.stem: path for path in bundled("course").glob("*/*.ipynb")}
    own = {path.parent.name for path in folder.glob("[!.]*/*.ipynb")}
    names = own if (folder / FROM_HANDOUT).exists() else {*given, *own}
    rows = [row for name in sorted(names) if (row := _row(folder / name, given.get(name)))]
    if all(row.trouble == "missing" for row in rows):
        raise CourseError(
            f"There are no lessons in {folder}. Name your folder, or make one with mdcourse start."
        )
    width = max(len(row.lesson) for row in rows)
    table = [
        ("Lesson", "Points", "Written", ""),
        *(
            (row.lesson, *_figures(row.standing.points(), row.standing.written()), _remark(row))
            for row in rows
        ),
        ("All", *_figures(*_totals(rows)), ""),
    ]
    lines = ["{:{}}  {:>10}  {:>8}  {}".format(a, width, b, c, d).rstrip() for a, b, c, d in table]
    return "\n".join(
        [*lines, "", "Points are from the visible checks, as last saved.", _next_step(rows, folder)]
    )


def default_folder() -> Path:
    """A terminal in JupyterLab opens in the student's folder, or in a lesson's, or in a practice problem's."""
    places = (DEFAULT, Path(), Path(os.pardir), Path(os.pardir, os.pardir))
    known = (own for own in places if any(own.glob("[0-9][0-9]_*/*.ipynb")) or (own / PRACTISED).exists())
    return next(known, DEFAULT)


def _row(folder: Path, given: Path | None) -> Row | None:
    """Of the copy that has got furthest, whatever it is called. None if the folder is no lesson's."""
    usual = folder / f"{folder.name}.ipynb"
    todays = outline_in(read_cells(given.read_bytes())) if given else []
    rows, trouble = [], "missing"
    for path in sorted(folder.glob("[!.]*.ipynb")):
        try:
            cells = read_cells(path.read_bytes())
        except (Unusable, OSError):
            trouble = "damaged" if path == usual else trouble
            continue
        if any(cell.source.endswith(IN_AN_EXAM) for cell in cells):
            continue  # Its checks award no points.
        outline = outline_in(cells) or todays
        standing = standing_of(outline, cells, saved_passes(cells))
        if _is_this_lesson(standing, todays):
            rows.append(Row(folder.name, standing, path))
        elif path == usual and todays:
            trouble = "damaged"
    if rows:
        return max(
            rows,
            key=lambda row: (
                row.standing.points(),
                row.standing.written(),
                row.standing.is_begun,
                row.path == usual,
            ),
        )
    return (
        Row(folder.name, standing_of(todays, [], {}), usual, trouble)
        if todays or trouble == "damaged"
        else None
    )


def _is_this_lesson(standing: Standing, todays: list[Part]) -> bool:
    found = {part.name for part, state in standing.states.items() if state is not State.ABSENT}
    return bool(found & {part.name for part in todays} if todays else found)


def _totals(rows: list[Row]) -> list[tuple[float, float]]:
    columns = ([row.standing.points() for row in rows], [row.standing.written() for row in rows])
    return [(sum(got for got, _ in pairs), sum(out_of for _, out_of in pairs)) for pairs in columns]


def _figures(*pairs: tuple[float, float]) -> list[str]:
    return [f"{got:g} of {out_of:g}" if out_of else "" for got, out_of in pairs]


def _remark(row: Row) -> str:
    left = row.standing.left
    remark = "not started" if not row.standing.is_begun else f"{len(left)} left" if left else "complete"
    if n_absent := list(left.values()).count(State.ABSENT):
        remark += f"; lacks {n_absent} of today's parts"
    return row.trouble or remark + f" (in {row.path.name})" * (row.path.stem != row.lesson)


def _next_step(rows: list[Row], folder: Path) -> str:
    """A lesson that is under way comes before one that was skipped."""
    unfinished = [row for row in rows if row.standing.left or row.trouble]
    if not unfinished:
        return "Every lesson is complete. For a new problem, run: mdcourse practice em"
    row = min(unfinished, key=lambda own: (own.trouble != "damaged", not own.standing.is_begun))
    fresh_copy = f'run: mdcourse start "{folder}"'
    if row.trouble == "damaged":
        return (
            f"Next: {row.path} cannot be read as this lesson. Look for an earlier copy in the folder "
            f".ipynb_checkpoints beside it. Or, for a fresh one, rename it and {fresh_copy}"
        )
    if row.trouble:
        return f"Next: to get {row.lesson}, {fresh_copy}"
    if not row.standing.is_begun:
        return f"Next: begin {row.path}."
    part, state = min(row.standing.left.items(), key=lambda pair: pair[1] is State.ABSENT)
    advice = f" For today's notebook, rename yours and {fresh_copy}" * (state is State.ABSENT)
    return f"Next: open {row.path}.\n{part.title}: {state}.{advice}"

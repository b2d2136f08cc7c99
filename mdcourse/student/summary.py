"""The cell that ends each notebook. It speaks of the saved file, since that is what is handed in."""

import contextlib
import html
import os
import time
from pathlib import Path

from IPython.display import display

from mdcourse.cells import DATA_ID
from mdcourse.intake.files import Unusable
from mdcourse.intake.notebook import Cell, read_cells
from mdcourse.student import history
from mdcourse.student.history import History
from mdcourse.student.standing import Part, Standing, State, outline_in, stamps_in, standing_of

READY = {
    "lesson": "Ready to hand in. Hidden tests will try your code on other inputs too.",
    "exam": "Ready to hand in. Your values will be judged afterwards.",
    "practice": "Complete. Now compare it with the worked solution: the command is at the top.",
}


def summarise(parts: list[tuple[str, str, float, bool]], use: str = "lesson") -> None:
    """It runs no check again, so it costs Run All nothing."""
    if not (run := history.current):
        print("○ Nothing has been checked yet. Choose Run ▸ Run All Cells.")
        return
    outline = [Part(*part) for part in parts]
    copies = _saved_copies(outline, run)
    if not copies:
        _show(
            _unsaved_standing(outline, run),
            "The notebook's file was not found, so this is about the code that you ran.",
            "Before you hand it in, run all its cells, read your written answers over, and download it.",
            use,
        )
        return
    # A copy or a renamed file is known by holding the code that ran here.
    path = max(
        copies,
        key=lambda own: (
            len(run.ran_at.keys() & stamps_in(copies[own])),
            own in _named_paths(run),
            own.stat().st_mtime,
        ),
    )
    standing = _saved_standing(outline, copies[path], path.stat().st_mtime, run)
    among = f", one of {len(copies)} copies of this lesson here" * (len(copies) > 1)
    _show(
        standing,
        f"This is about {path.name}{among}, as saved {_ago(path)}. "
        "If you have typed since, save (Ctrl+S or ⌘S) and run this cell again.",
        _advice(standing, use),
        use,
    )


def _named_paths(run: History) -> list[Path]:
    """What VS Code or JupyterLab called the notebook when the kernel started."""
    names = (run.namespace.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME"))
    return [(run.folder / name).resolve() for name in names if name]


def _saved_copies(outline: list[Part], run: History) -> dict[Path, list[Cell]]:
    copies = {}
    for path in {*_named_paths(run), *run.folder.resolve().glob("*.ipynb")}:
        with contextlib.suppress(OSError, Unusable):
            if outline_in(cells := read_cells(path.read_bytes())) == outline:
                copies[path] = cells
    # Two practice problems, or two exams, can have the same parts and some of the same answers, but not the same data.
    data = {
        path: stamps_in([own for own in cells if own.id.endswith(DATA_ID)]) for path, cells in copies.items()
    }
    return {path: copies[path] for path in copies if data[path] & run.ran_at.keys()} or copies


def _current_passes(outline: list[Part], run: History) -> dict[str, list[str] | None]:
    """Leaving out a ✓ for code that has since been replaced in the kernel."""
    names = {part.name for part in outline}
    return {
        name: None if name in run.broken else stamps
        for name, stamps in run.passes.items()
        if stamps is None or stamps == run.stamps_of(name, names)
    }


def _saved_standing(outline: list[Part], cells: list[Cell], saved_at: float, run: History) -> Standing:
    passes = _current_passes(outline, run)
    unsaved = {stamp for stamp, when in run.ran_at.items() if when > saved_at} - stamps_in(cells)
    states = standing_of(outline, cells, passes).states
    for part in outline:
        if unsaved & {run.last_run.get(part.name), *(passes.get(part.name) or ())}:
            states[part] = State.UNSAVED
    return Standing(states)


def _advice(standing: Standing, use: str) -> str:
    if State.UNSAVED in standing.states.values():
        return "Save the notebook, and run this cell again: work that is not saved is not counted."
    if standing.left:
        return "Not complete yet." + " You can hand it in as it is, for part of the points." * (
            use != "practice"
        )
    return READY[use]


def _unsaved_standing(outline: list[Part], run: History) -> Standing:
    passes = _current_passes(outline, run)

    def state(part: Part) -> State:
        if part.name not in passes:
            return State.UNSEEN if part.is_written else State.UNCHECKED
        return State.FAILED if passes[part.name] is None else State.PASSED

    return Standing({part: state(part) for part in outline})


def _ago(path: Path) -> str:
    seconds = max(0, time.time() - path.stat().st_mtime)
    if seconds < 120:
        return f"{seconds:.0f} s ago"
    return f"{seconds / 60:.0f} minutes ago" if seconds < 7200 else f"{seconds / 3600:,.0f} hours ago"


def _line(part: Part, state: State, use: str) -> str:
    symbol = "✗" if state is State.FAILED else "○"
    said = "fails the check of its form" if use == "exam" and state is State.FAILED else state
    return f"{symbol} {part.title} ({part.points:g} point{'s' * (part.points != 1)}): {said}"


def _show(standing: Standing, source: str, advice: str, use: str) -> None:
    score = "{:g} of {:g} points on the visible checks.".format(*standing.points())
    if use == "exam":
        states = [state for part, state in standing.states.items() if not part.is_written]
        score = f"{states.count(State.PASSED)} of {len(states)} exercises have an answer of the right form."
    if standing.written()[1] and State.UNSEEN not in standing.states.values():
        marker = "you" if use == "practice" else "your instructor"
        score += " Written answers given: {} of {}, for {} to mark.".format(*standing.written(), marker)
    left = [_line(part, state, use) for part, state in standing.left.items()]
    items = "".join(f"<li>{html.escape(line)}</li>" for line in left)
    page = (
        f'<p><strong>{score}</strong></p><ul style="list-style: none">{items}</ul>'
        f"<p><strong>{advice}</strong></p><p>{html.escape(source)}</p>"
    )
    display({"text/html": page, "text/plain": "\n".join([score, *left, advice, source])}, raw=True)

"""What a student guessed for each prediction, read from the text of its cell, slips and all."""

import re

from mdcourse.intake.notebook import Cell
from mdcourse.lesson import Lesson
from mdcourse.prediction import ASKS

LONGEST_GUESS = 1000
# From the whole call, to one that has lost its end. Each is tried once, where the call begins.
CALLS = [
    re.compile(pattern, re.DOTALL | re.MULTILINE)
    for pattern in (r"(.*?)among *=(?:.*?\][\s,]*\)|[^\n]*)", r"(.*?)\) *$", r"([^\n]*)")
]
# Earlier releases asked in a Markdown cell.
IN_WORDS = re.compile(r"My prediction:\**(?: \*double-click here[^*]*\*)?(.*)", re.DOTALL)


def take_guesses(cells: list[Cell], lesson: Lesson) -> tuple[dict[str, str], list[Cell]]:
    """The guesses by prediction, and the cells with each call as it was given, so that no guess passes for work."""
    guesses: dict[str, str] = {}
    restored = []
    for cell in cells:
        if (start := ASKS.search(cell.source)) and (key := _prediction_in(cell, lesson, guesses)):
            call = next(filter(None, (pattern.match(cell.source, start.end()) for pattern in CALLS)))
            guesses[key] = _bare(call[1]) or guesses.get(key, "")
            given = lesson.prediction_cells[key]
            around = f"{cell.source[: start.start()]}{cell.source[call.end() :]}".splitlines()
            added = [line for line in around if line.strip() and line.strip() not in lesson.given_lines]
            cell = cell._replace(source="\n".join([given, *added]), id=key, mark=key)
        elif cell.id in lesson.prediction_cells and (words := IN_WORDS.search(cell.source)):
            guesses[cell.id] = _bare(words[1])
        restored.append(cell)
    return {key: guess for key, guess in guesses.items() if guess}, restored


def _prediction_in(cell: Cell, lesson: Lesson, seen: dict[str, str]) -> str | None:
    """By its id; or else, as an editor may drop that, by its opening comment and as many options as can be."""
    if cell.id in lesson.prediction_cells:
        return cell.id
    alike = {
        key: len(set(re.findall(r'"[^"]+"', given)) & set(re.findall(r'(?=("[^"]+"))', cell.source[:5000])))
        for key, given in lesson.prediction_cells.items()
        if given.partition("\n")[0] in cell.source or "among=" in given and "among=" in cell.source
    }
    return max(alike, key=lambda key: (alike[key], key not in seen), default=None)


def _bare(typed: str) -> str:
    return " ".join(typed.split()).strip(" ,\"'“”‘’*")[:LONGEST_GUESS]

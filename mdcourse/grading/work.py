"""Finding a student's work in their notebook, whatever an editor has done to it.

Only the text of the cells is read. Stored outputs, tags and the student's copy of the tests count for nothing.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mdcourse.cells import PLACEHOLDER, VISIBLE_CHECK
from mdcourse.grading.lesson import Lesson
from mdcourse.grading.submissions import Unusable

MOST_CELLS = 2000
MOST_CHARACTERS = 2_000_000
UNTOUCHED = re.compile(r'"""\s+# YOUR CODE HERE\s+raise NotImplementedError\(\)\s*$')


class OtherLesson(Unusable):
    """A sound notebook, but not of the lesson that is being graded."""


class Cell(NamedTuple):
    is_code: bool
    source: str
    mark: str  # its nbgrader id, or else its cell id
    id: str
    has_image: bool


class Step(NamedTuple):
    """Run `source`, or else (if it is None) test the exercise `name`."""

    source: str | None
    name: str = ""
    is_demo: bool = False


@dataclass
class Work:
    steps: list[Step] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # by exercise, or by written answer's id
    doubts: dict[str, str] = field(default_factory=dict)  # what a person should look at, by the same keys

    @property
    def is_blank(self) -> bool:
        return all(not text.strip() or UNTOUCHED.search(text) for text in self.answers.values())


def read_work(content: bytes, lesson: Lesson) -> Work:
    cells = _without_stubs(_rejoined(_cells(content), lesson), lesson)
    homes = {name: [i for i, cell in enumerate(cells) if _answers(cell, name)] for name in lesson.tests}
    if not any(homes.values()):
        heading = next(
            (cell.source.split("\n")[0][:80] for cell in cells if cell.source.startswith("# ")), ""
        )
        cause = f"is not lesson {lesson.name}: it has none of its exercises"
        raise OtherLesson(f"{cause} ({heading})" if heading else cause)
    work = Work(_steps(cells, homes, lesson))
    for name, found in homes.items():
        work.answers[name] = "\n\n".join(cells[i].source for i in found)
        if not found:
            work.doubts[name] = f"no code cell defines {name}"
        elif len({cells[i].source.strip() for i in found if _defines(cells[i], name)}) > 1:
            work.doubts[name] = f"{name} is defined in several different ways; the last was graded"
    for name in lesson.written:
        _add_written(work, cells, name, lesson)
    return work


def _text(value: Any) -> str:
    return ("".join(value) if isinstance(value, list) else value).encode("utf-8", "replace").decode()


def _cells(content: bytes) -> list[Cell]:
    try:
        cells = []
        for cell in json.loads(content)["cells"]:
            graded = (cell.get("metadata") or {}).get("nbgrader") or {}
            own_id = str(cell.get("id") or (cell.get("metadata") or {}).get("id", ""))
            mark = str(graded.get("grade_id") or own_id)
            source = _text(cell.get("source", "")).replace("\r\n", "\n")
            cells.append(
                Cell(cell["cell_type"] == "code", source, mark, own_id, bool(cell.get("attachments")))
            )
    except (ValueError, RecursionError) as error:
        raise Unusable(f"is not valid JSON, and may be cut short ({str(error)[:100]})") from None
    except (AttributeError, KeyError, TypeError):
        raise Unusable("is JSON, but not a Jupyter notebook") from None
    if len(cells) > MOST_CELLS or sum(len(cell.source) for cell in cells) > MOST_CHARACTERS:
        raise Unusable(f"has more than {MOST_CELLS:,} cells or {MOST_CHARACTERS:,} characters in them")
    return cells


def _defines(cell: Cell, name: str) -> bool:
    return cell.is_code and bool(re.search(rf"^(def\s+{name}\s*\(|{name}\s*=)", cell.source, re.MULTILINE))


def _answers(cell: Cell, name: str) -> bool:
    return cell.is_code and name == cell.mark or _defines(cell, name)


def _rejoined(cells: list[Cell], lesson: Lesson) -> list[Cell]:
    """Undo the split of a function across two cells."""
    joined: list[Cell] = []
    for cell in cells:
        last = joined[-1] if joined else None
        continues = cell.is_code and re.match(r"\n*[ \t]+(?!def )\S", cell.source)
        if last and continues and any(_answers(last, name) for name in lesson.tests):
            joined[-1] = last._replace(source=f"{last.source}\n{cell.source}")
        else:
            joined.append(cell)
    return joined


def _without_stubs(cells: list[Cell], lesson: Lesson) -> list[Cell]:
    """Drop an untouched copy of an answer cell, where the student has answered in another."""
    for name in lesson.tests:
        stubs = [cell for cell in cells if _defines(cell, name) and UNTOUCHED.search(cell.source)]
        if any(_defines(cell, name) and cell not in stubs for cell in cells):
            cells = [cell for cell in cells if cell not in stubs]
    return cells


def _tested(cell: Cell, lesson: Lesson) -> str | None:
    """The exercise whose test cell this is, if it is one."""
    if match := VISIBLE_CHECK.fullmatch(cell.source.strip()):
        return match[1]
    name = lesson.names.get(cell.mark, "")
    return name if name in lesson.tests and not _defines(cell, name) else None


def _steps(cells: list[Cell], homes: dict[str, list[int]], lesson: Lesson) -> list[Step]:
    """The student's code in their order, with each test where their check cell is, or would be."""
    tested = [_tested(cell, lesson) for cell in cells]
    due: dict[int, list[str]] = {}
    for name, found in homes.items():
        if found:
            next_answer = min((i for own in homes.values() for i in own if i > found[-1]), default=len(cells))
            place = next((i for i in range(found[-1], len(cells)) if tested[i] == name), next_answer - 1)
            due.setdefault(place, []).append(name)
    steps = []
    for i, cell in enumerate(cells):
        owner = next((name for name, found in homes.items() if i in found), "")
        if cell.is_code and not tested[i] and cell.source.strip() not in ("", lesson.setup):
            steps.append(Step(cell.source, owner, not owner and cell.source.strip() in lesson.given_text))
        steps += [Step(None, name) for name in due.get(i, [])]
    return steps


def _add_written(work: Work, cells: list[Cell], name: str, lesson: Lesson) -> None:
    def is_own(i: int) -> bool:
        if i >= len(cells) or cells[i].is_code or cells[i].source.startswith("#"):
            return False
        text = cells[i].source.strip()
        return text == PLACEHOLDER or text not in lesson.given_text and cells[i].id not in lesson.given_ids

    found = [i for i, cell in enumerate(cells) if name == cell.mark]
    prompts = [i for i, cell in enumerate(cells) if f"### {lesson.title(name)}" in cell.source]
    # Students often answer in a new cell, beside the one that was meant for it.
    for i in prompts + found:
        while is_own(i := i + 1):
            found.append(i)
    chosen = [cells[i] for i in sorted(set(found))]
    texts = [cell.source.replace(PLACEHOLDER, "").strip() for cell in chosen]
    work.answers[name] = "\n\n".join(dict.fromkeys(filter(None, texts)))
    if not chosen:
        work.doubts[name] = f"{lesson.title(name)} was not found; see the file in submitted/"
    elif any(cell.has_image for cell in chosen):
        work.doubts[name] = f"{lesson.title(name)} has an image; see the file in submitted/"

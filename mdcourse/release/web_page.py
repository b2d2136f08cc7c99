"""A lesson as a Markdown page: the student's version, with the figures and output of its demonstrations."""

import base64
import html
import re
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode

from mdcourse.cells import grade_id, is_answer
from mdcourse.release.passages import Passage, passages
from mdcourse.storage import digest


def write_page(released: NotebookNode, solution: NotebookNode, path: Path) -> None:
    """Write the page at `path`, with its pictures beside it."""
    stubs = {grade_id(cell): cell.source for cell in released.cells if is_answer(cell)}
    parts = []
    for is_hidden, run in groupby(passages(solution), lambda passage: passage.answers_a_prediction):
        shown = [_markdown(passage, stubs, path.parent) for passage in run]
        if is_hidden:
            shown = [_folded("Make your guess, then see what happens", "\n\n".join(shown), "outcome")]
        parts += shown
    download = (
        f"To run the code and do the exercises, {{download}}`download this notebook <{path.stem}.ipynb>`."
    )
    path.write_text("\n\n".join([*parts[:2], download, *parts[2:]]) + "\n", "utf-8")


def links_to_pages(markdown: str) -> str:
    return markdown.replace(".ipynb)", ".md)").replace("](../README.md)", "](../index.md)")


def _markdown(passage: Passage, stubs: dict[str, str], folder: Path) -> str:
    text = passage.text
    match passage.kind:
        case "prose":
            return _prose(text)
        case "fold":
            return _folded(passage.label, _prose(text), "aside")
        case "setup" | "code":
            return f"```python\n{text}\n```"
        case "exercise":
            return f"```python\n{stubs[text]}\n```" if text in stubs else ""
        case "printed":
            return f"```text\n{text}\n```"
        case "options":
            options = "".join(f"<li>{html.escape(option)}</li>" for option in text.splitlines())
            return f'<ul class="options">{options}</ul>' if options else ""
        case "table":
            return f'<div class="output-table">{text}</div>'
        case "figure":
            picture = folder / f"{digest(text)}.png"
            picture.write_bytes(base64.b64decode(text))
            return f'<img src="{picture.name}" alt="{html.escape(passage.label)}">'


def _folded(summary: str, markdown: str, style: str) -> str:
    return f'<details class="{style}">\n<summary>{summary}</summary>\n\n{markdown}\n\n</details>'


def _prose(markdown: str) -> str:
    linked = re.sub(r"\]\(#[\w-]+\)", lambda link: link[0].lower(), links_to_pages(markdown))
    return re.sub(r"\$\$(.+?)(?:\\tag\{(\d+)\})?\$\$", _stacked, linked)


def _stacked(display: re.Match[str]) -> str:
    """Equations that stand side by side go one above another: on a phone the second would be out of sight."""
    lines = re.sub(r"\\qquad(\\q?quad)*", r" \\\\ ", display[1])
    # Sphinx puts several lines in a `split`, where MathJax refuses \tag.
    number = rf" \qquad ({display[2]})" if display[2] else ""
    return rf"$$\begin{{gathered}} {lines} \end{{gathered}}{number}$$"

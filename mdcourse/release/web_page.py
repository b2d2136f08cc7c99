"""A lesson as a Markdown page: the student's version, with the figures and output of its demonstrations."""

import base64
import html
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from mdcourse.cells import is_slider, is_test, is_written
from mdcourse.figure_data import MIME_TYPE


def write_page(released: NotebookNode, solution: NotebookNode, path: Path) -> None:
    """Write the page at `path`, with its pictures beside it."""
    # Only cells that students are given as they are: an answer's or a test's output could give something away.
    outputs = {cell.id: cell.get("outputs", []) for cell in solution.cells if "nbgrader" not in cell.metadata}
    parts = []
    for cell, following in zip(released.cells, [*released.cells[1:], None]):
        if is_test(cell) or is_written(cell) or cell.source.startswith("✎"):
            continue
        if "attachments" in cell:
            path.with_name("cover.png").write_bytes(
                base64.b64decode(cell.attachments["cover.png"]["image/png"])
            )
            parts.append(cell.source.replace("attachment:", ""))
        elif cell.cell_type == "markdown":
            text = re.sub(r"\]\(#[\w-]+\)", lambda link: link[0].lower(), links_to_pages(cell.source))
            parts.append(re.sub(r"\$\$(.+?)(?:\\tag\{(\d+)\})?\$\$", _stacked, text))
        elif is_slider(cell):
            parts.append("*In the notebook, a slider goes here.*")
        else:
            parts.append(f"```python\n{cell.source}\n```")
            parts += _rendered(outputs.get(cell.id, []), path.with_name(cell.id), following)
    download = (
        f"To run the code and do the exercises, {{download}}`download this notebook <{path.stem}.ipynb>`."
    )
    path.write_text("\n\n".join([*parts[:2], download, *parts[2:]]) + "\n", "utf-8")


def links_to_pages(markdown: str) -> str:
    return markdown.replace(".ipynb)", ".md)").replace("](../README.md)", "](../index.md)")


def _stacked(display: re.Match[str]) -> str:
    """Equations that stand side by side go one above another: on a phone the second would be out of sight."""
    lines = re.sub(r"\\qquad(\\q?quad)*", r" \\\\ ", display[1])
    # Sphinx puts several lines in a `split`, where MathJax refuses \tag.
    number = rf" \qquad ({display[2]})" if display[2] else ""
    return rf"$$\begin{{gathered}} {lines} \end{{gathered}}{number}$$"


def _rendered(outputs: list[NotebookNode], stem: Path, following: NotebookNode | None) -> Iterator[str]:
    printed = "".join(output.text for output in outputs if output.output_type == "stream")
    if printed:
        yield f"```text\n{printed.rstrip()}\n```"
    for number, output in enumerate(output for output in outputs if "data" in output):
        if "image/png" in output.data:
            picture = stem.with_name(f"{stem.name}-{number}.png")
            picture.write_bytes(base64.b64decode(output.data["image/png"]))
            description = _description(output.data[MIME_TYPE]["words"], following.source if following else "")
            yield f'<img src="{picture.name}" alt="{html.escape(description)}">'
        elif "text/html" in output.data:
            table = re.search(r"<table.*</table>", output.data["text/html"], re.DOTALL)
            yield f'<div class="output-table">{" ".join(table[0].split()) if table else ""}</div>'
        else:
            yield f"```text\n{output.data['text/plain']}\n```"


def _description(words: dict[str, str], discussion: str) -> str:
    """Alternative text, from the figure's labels and the start of the paragraph that says what to see in it."""

    def labels(kind: str) -> str:
        return ", ".join(dict.fromkeys(text for key, text in words.items() if key.endswith(kind)))

    axes = " against ".join(filter(None, [labels("y label"), labels("x label")]))
    opening = " ".join(re.split(r"(?<=[.?]) ", discussion.split("\n\n")[0])[:2])
    return " ".join(re.sub(r"[$*`\\{}]", "", f"Chart of {axes}. {labels('title')} {opening}").split())

"""A solution notebook as the passages that a reader may see. The site and the slides are both made of them."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from nbformat import NotebookNode

from mdcourse.cells import grade_id, is_answer, is_cover, is_prediction, is_slider, is_test, is_written
from mdcourse.figure_data import MIME_TYPE
from mdcourse.prediction import REVEALS, written_in
from mdcourse.release.prose import sentences, without_notebook_instructions

FOLD = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*?)</details>", re.DOTALL)
# The line that makes code wait for a guess or for a right answer, and the block under it.
WAITING = re.compile(
    r"^(?:with guess[^:]*|if check\.passed\([^:]*):.*\n((?:(?: .*)?(?:\n|\Z))++)(?!el)", re.MULTILINE
)


class Passage(NamedTuple):
    """`text` is, by kind:

    prose, fold: Markdown, and a fold's `label` is its summary;
    setup, code, printed: plain text;
    exercise: the id of the answer's cell, and nothing of its solution;
    options: a prediction's, one a line;
    figure: a PNG in base 64, and its `label` describes it;
    table: HTML.
    """

    kind: Literal["prose", "fold", "setup", "code", "printed", "exercise", "options", "figure", "table"]
    text: str
    label: str = ""
    answers_a_prediction: bool = False


def passages(solution: NotebookNode) -> Iterator[Passage]:
    for cell, following in zip(solution.cells, [*solution.cells[1:], None]):
        if is_test(cell) or is_slider(cell) or cell.cell_type == "raw":
            continue
        if is_answer(cell) or is_written(cell):
            yield Passage("exercise", grade_id(cell))
        elif cell.cell_type == "markdown":
            yield from _prose_and_folds(_with_attachments(cell))
        elif grade_id(cell) == "setup":
            yield Passage("setup", cell.source)
        elif is_prediction(cell) and (guess := written_in(cell.source)):
            yield Passage("options", "\n".join(guess.among))
        elif is_cover(cell):
            description = cell.source.splitlines()[0].lstrip("# ")
            yield from (each._replace(label=description) for each in _outputs(cell, ""))
        elif "nbgrader" not in cell.metadata:
            is_experiment = bool(REVEALS.search(cell.source))
            code = Passage("code", _unwrapped(cell.source))
            for passage in (code, *_outputs(cell, following.source if following else "")):
                yield passage._replace(answers_a_prediction=is_experiment)


def _with_attachments(cell: NotebookNode) -> str:
    markdown = cell.source
    for name, forms in cell.get("attachments", {}).items():
        for mime_type, content in forms.items():
            markdown = markdown.replace(f"attachment:{name}", f"data:{mime_type};base64,{content.strip()}")
    return markdown


def _prose_and_folds(markdown: str) -> Iterator[Passage]:
    # Prose, then for each fold its summary, its content, and the prose after it.
    pieces = ["", *FOLD.split(without_notebook_instructions(markdown))]
    for index in range(0, len(pieces), 3):
        if index:
            summary, content = pieces[index - 1 : index + 1]
            is_explanation = summary.startswith("What happened")
            yield Passage("prose" if is_explanation else "fold", content.strip(), summary, is_explanation)
        if prose := pieces[index + 1].strip():
            yield Passage("prose", prose)


def _unwrapped(source: str) -> str:
    """A reader has no guess and no answer for the code to wait for."""
    while found := WAITING.search(source):
        source = source.replace(found[0], textwrap.dedent(found[1]))
    return source


def _outputs(cell: NotebookNode, discussion: str) -> Iterator[Passage]:
    for is_printed, run in groupby(cell.outputs, lambda output: output.output_type == "stream"):
        if is_printed:
            yield Passage("printed", "".join(output.text for output in run).rstrip())
        else:
            yield from _displayed([output.data for output in run if "data" in output], discussion)


def _displayed(bundles: list[NotebookNode], discussion: str) -> Iterator[Passage]:
    for data in bundles:
        if "image/png" in data:
            words = data.get(MIME_TYPE, {}).get("words", {})
            yield Passage("figure", data["image/png"].strip(), _description(words, discussion))
        elif table := re.search(r"<table.*</table>", data.get("text/html", ""), re.DOTALL):
            yield Passage("table", " ".join(table[0].split()))
        elif "text/latex" in data:
            yield Passage("prose", f"$${data['text/latex'].strip('$')}$$")
        # Any other HTML is the notebook's own: a widget, or what folds an experiment.
        elif data.keys() == {"text/plain"}:
            yield Passage("printed", data["text/plain"])


def _description(words: dict[str, str], discussion: str) -> str:
    """Alternative text, from the figure's labels and the start of the paragraph that says what to see in it."""

    def labels(kind: str) -> str:
        return ", ".join(dict.fromkeys(text for key, text in words.items() if key.endswith(kind)))

    axes = " against ".join(filter(None, [labels("y label"), labels("x label")]))
    paragraph = FOLD.sub(r"\2", without_notebook_instructions(discussion)).strip().split("\n\n")[0]
    opening = " ".join(sentences(paragraph)[:2])
    return " ".join(re.sub(r"[$*`\\{}]", "", f"Chart of {axes}. {labels('title')} {opening}").split())

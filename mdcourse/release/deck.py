"""A lesson as topics for slides. The browser, which alone knows their heights, cuts a topic's blocks into slides."""

import ast
import base64
import html
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from mdcourse.release.passages import Passage
from mdcourse.release.prose import sentences, without_sentences

MARKDOWN = MarkdownIt("commonmark").enable("table")
MARKDOWN.use(
    dollarmath_plugin,
    allow_labels=False,
    double_inline=True,
    renderer=lambda tex, how: html.escape(rf"\[{tex}\]" if how["display_mode"] else rf"\({tex}\)"),
)
# What a student needs to know before working alone, and a lecture does not.
STUDY_ADVICE = re.compile(r"^\*\*(You need|Time:|A mistake costs once).*", re.MULTILINE)
NEEDS_A_PAGE = re.compile(r"(?i)\bclick\b|\bfolded\b|\b(this|that|the|your) notebook\b")
LINK_TO_A_NOTEBOOK = re.compile(r"(?<!!)\[([^\]]*)\]\((?:#|\.\./)[^)]*\)")
TASK = re.compile(r"(.*) \([\d.]+ points?\)")
DRAWS = re.compile(r"\b(plt|ax|plot_\w+|show_\w+)[.(]")
FORMULA_AND_PUNCTUATION = re.compile(r'\(?<span class="math inline">[^<]*</span>[.,;:?)]*')
CODE_HEIGHT, CODE_WIDTH = 8, 92
# A sentence joins the one before it while the two have fewer characters than this.
POINT_LENGTH = 150


@dataclass
class Topic:
    """It starts a new slide, and each of its slides has its `title`, under that of its `section`."""

    section: str
    title: str
    style: str = ""
    blocks: list[str] = field(default_factory=list)


class Deck:
    def __init__(self, passages: Iterable[Passage]) -> None:
        self.title = self._section = self._heading = self._task = ""
        self._topics = [Topic("", "")]
        was_hidden = False
        for passage in passages:
            if passage.answers_a_prediction != was_hidden:
                self._begin(self._heading, "" if was_hidden else "outcome")
            was_hidden = passage.answers_a_prediction
            self._add(passage)

    @property
    def topics(self) -> list[Topic]:
        return [topic for topic in self._topics if topic.blocks]

    def _begin(self, title: str, style: str = "") -> None:
        self._topics.append(Topic(self._section if title != self._section else self.title, title, style))

    def _add(self, passage: Passage) -> None:
        match passage.kind:
            case "prose":
                self._add_markdown(passage.text)
            case "exercise":
                self._begin(self._heading)
            case "fold" if not passage.label.startswith("Hint"):
                self._add_fold(passage.label, passage.text)
            case "options":
                self._topics[-1].blocks += _options(passage.text.splitlines())
                self._begin(self._heading)
            case _:
                self._topics[-1].blocks += _output_or_code(passage)

    def _add_fold(self, summary: str, markdown: str) -> None:
        """What is folded in the notebook comes a slide after its question."""
        if summary.endswith("?"):
            for style in ("", "worked"):
                self._begin(self._heading, style)
                self._add_markdown(f"> {summary}")
        elif summary.startswith("Worked"):
            self._begin(
                f"{(self._task or self._heading).rstrip('?')}: {summary.split(':')[0].lower()}", "worked"
            )
            self._task = ""
        else:
            question = [block for block in self._topics[-1].blocks[-1:] if block.endswith("?</div>")]
            self._begin(f"{self._heading.rstrip('?')}: {summary[:1].lower()}{summary[1:]}", "worked")
            self._topics[-1].blocks += question
        self._add_markdown(markdown)
        self._begin(self._heading)

    def _add_markdown(self, markdown: str) -> None:
        spoken = without_sentences(STUDY_ADVICE.sub("", markdown), NEEDS_A_PAGE)
        for node in SyntaxTreeNode(MARKDOWN.parse(LINK_TO_A_NOTEBOOK.sub(r"\1", spoken))).children:
            if node.type == "heading":
                self._add_heading(node.tag, _html(node.children[0]))
            else:
                self._topics[-1].blocks += _blocks(node)

    def _add_heading(self, tag: str, heading: str) -> None:
        if task := TASK.fullmatch(heading):
            self._task = task[1]
            self._begin(self._task, "task")
            return
        if tag == "h1":
            self.title = heading
        elif tag == "h2":
            self._section = heading
        self._heading, self._task = heading, ""
        self._begin(heading)


def _html(node: SyntaxTreeNode) -> str:
    return MARKDOWN.renderer.render(node.to_tokens(), MARKDOWN.options, {})


def _block(style: str, content: str, holds_to: str = "") -> str:
    """`holds_to` is "previous" or "next", for a block that should share a slide with that neighbour."""
    content = FORMULA_AND_PUNCTUATION.sub(r'<span class="unbroken">\g<0></span>', content)
    return f'<div class="{style}" data-holds-to="{holds_to}">{content}</div>'


def _blocks(node: SyntaxTreeNode) -> Iterator[str]:
    if node.type == "paragraph":
        for index, point in enumerate(_points(node.children[0].content)):
            is_lead_in = bool(re.fullmatch(r"\*\*[^*]+\*\*|.*[^.?!*)\"$]", point, re.DOTALL))
            style = "point" + " follows" * bool(index) + " runs-on" * point[0].islower()
            holds_to = "next" if is_lead_in else "previous" * point[0].islower()
            yield _block(style, MARKDOWN.renderInline(point), holds_to)
    elif node.type.endswith("_list"):
        for index, item in enumerate(node.children):
            start = int(node.attrs.get("start", 1)) + index
            yield _block(
                "item" + " follows" * bool(index), f'<{node.tag} start="{start}">{_html(item)}</{node.tag}>'
            )
    elif node.type == "math_block":
        yield _block("equation", _html(node), "previous")
    else:
        yield _block(node.type, _html(node))


def _points(paragraph: str) -> list[str]:
    """A paragraph as a few points, which the eye can find its place in from the back of a room."""

    def length(text: str) -> int:
        return len(re.sub(r"\\[a-z]+|[$*`{}^_]", "", text))

    points: list[str] = []
    for sentence in sentences(paragraph):
        if points and (length(points[-1] + sentence) < POINT_LENGTH or length(points[-1]) < POINT_LENGTH / 5):
            points[-1] += f" {sentence}"
        else:
            points.append(sentence)
    return points


def _options(options: list[str]) -> Iterator[str]:
    if options:
        yield _block("options", "".join(f"<span>{html.escape(each)}</span>" for each in options), "previous")


def _output_or_code(passage: Passage) -> Iterator[str]:
    if passage.kind == "figure":
        width, height = struct.unpack(">II", base64.b64decode(passage.text)[16:24])
        image = f'<img src="data:image/png;base64,{passage.text}" alt="{html.escape(passage.label)}"'
        yield _block("figure", f'{image} style="--width: {width}; --height: {height}">')
    elif passage.kind == "table":
        yield _block("table", passage.text)
    elif passage.kind == "printed":
        yield _block("printed", f"<pre>{html.escape(passage.text)}</pre>")
    elif passage.kind == "code" and (code := _worth_showing(passage.text)):
        yield _block(
            "code", highlight(code, PythonLexer(), HtmlFormatter(noclasses=True, nobackground=True)), "next"
        )


def _worth_showing(source: str) -> str:
    """A few lines that compute, without the last ones that show the result. Nothing of a cell that draws."""
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # IPython's own syntax
        return ""
    presenting = (each for each in statements if isinstance(each, ast.Expr) or "print(" in ast.unparse(each))
    lines = source.splitlines()[: next((each.lineno - 1 for each in presenting), None)]
    fits = len(lines) <= CODE_HEIGHT and all(len(line) <= CODE_WIDTH for line in lines)
    return "\n".join(lines).strip() if fits and not DRAWS.search(source) else ""

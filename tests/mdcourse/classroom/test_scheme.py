"""Mark schemes as items, and Markdown that is safe to show."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdcourse.bank.topics import TOPICS
from mdcourse.cells import SCHEME
from mdcourse.classroom.lessons import bundled_lesson
from mdcourse.classroom.marks.scheme import parse, scheme_of
from mdcourse.classroom.pages.ideas import IDEAS
from mdcourse.classroom.pages.markup import for_a_notebook, rendered
from mdcourse.student.practice import numbered
from tests.mdcourse.lessons import LESSONS


def items(text, out_of, stored=None):
    return scheme_of(parse(f"Model.\n\n{SCHEME[0]}\n{text}\n{SCHEME[1]}").lines, out_of, stored)


@pytest.mark.parametrize(
    ("text", "out_of", "expected"),
    [
        ("- 1 point: a\n- 2 points: b,\n  and more", 3, [("a", 1), ("b, and more", 2)]),
        ("* **0,5 pt**: a\n1. b (1.5 marks)", 2, [("a", 0.5), ("b", 1.5)]),
        ("½ point: a\n½ point: b", 1, [("a", 0.5), ("b", 0.5)]),
        ("Judge kindly.\n\n- a\n- 3 points: b\n- c", 4, [("a", 0.5), ("b", 3), ("c", 0.5)]),
        ("- 1 point: a\n- 1 point: b", 6, [("a", 3), ("b", 3)]),
        ("- 1 point: a\n- 1 point: b\n- -1 point: c", 1, [("a", 1), ("b", 1), ("c", -1)]),
        ("- 2 pointers are named", 1, [("2 pointers are named", 1)]),
        ("Use your judgement.", 2, [("All that is asked for.", 2)]),
    ],
)
def test_how_a_scheme_is_read(text, out_of, expected):
    assert [(item.text, item.points) for item in items(text, out_of).items] == expected


def test_a_tick_follows_its_line_when_the_lesson_is_edited():
    mean, spread = "the mean is unchaged by filling", "the spread of the column is too small"
    first = items(f"- 1 point: {mean}\n- 2 points: {spread}", 3)
    ticks = {first.items[0].key: 1}
    mended = mean.replace("unchaged", "unchanged")
    for text, out_of, points in [
        (f"- 2 points: {spread}\n- 1 point: {mended}", 3, 1),
        (f"- 2 points: {mean}\n- 1 point: {spread}", 3, 2),
        (f"- 1 point: {mean}\n- 2 points: {spread}", 6, 2),
        (f"- 2 points: {mean}\n- 4 points: {spread}", 6, 2),
        (f"- 1 point: something else altogether\n- 2 points: {spread}", 3, 1),
    ]:
        assert (changed := items(text, out_of, first)).points(ticks) == points
        assert items(text, out_of, changed) == changed and len(changed.items) == 2
    assert items(f"- 3 points: {spread}", 3, first).points(ticks) == 1


def test_every_bundled_scheme_adds_up_and_every_part_has_its_idea():
    lessons = [bundled_lesson(name) for name in LESSONS]
    for lesson in lessons:
        for name, cell in lesson.written.items():
            scheme = scheme_of(parse(cell.source).lines, lesson.points[name], None)
            assert sum(item.points for item in scheme.items) == scheme.out_of and len(scheme.items) > 1
    parts = [name for own in lessons for name in own.cell_ids] + [f"{topic}_conclusion" for topic in TOPICS]
    parts += [
        task.name for topic in TOPICS for task in numbered(topic)[0].tasks() if not isinstance(task, str)
    ]
    assert sorted(" ".join(IDEAS.values()).split()) == sorted(parts)


def test_every_formula_that_a_marker_sees_is_rendered():
    for lesson in map(bundled_lesson, LESSONS):
        for text in [*lesson.statements.values(), *(cell.source for cell in lesson.written.values())]:
            page = re.sub(r'(?s)<pre>.*?</pre>|alttext="[^"]*"', "", rendered(text.partition("<details>")[0]))
            assert "$" not in page and "\\" not in page, text


def test_what_students_type_comes_out_as_it_did_in_their_notebook():
    page = rendered("| $P(x|y)$ | b |\n|--|--|\n| s<sup>2</sup> | one<br>two |")
    assert page.count("<th>") == 2 and "s<sup>2</sup>" in page and "one<br>two" in page
    assert (
        for_a_notebook(rendered("`$` and $a<\\frac{b}{c}$"))
        == r"<p><code>&#36;</code> and $a\lt \frac{b}{c}$</p>"
    )


def tags_in(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


PIECES = [
    *(
        "$",
        "$$",
        "`",
        "\n\n",
        "}",
        "**",
        " ",
        "<script>x</script>",
        "<img src=x onerror=x>",
        "&lt;b&gt;",
        "<!--",
    ),
    *(
        "[a](http://example.org)",
        "![a](http://example.org/a)",
        "<http://example.org>",
        '```a"b\n',
        "|a|\n|:-:|\n",
    ),
    *(r"$\text{</math><script>x</script>}$", r"$\href{javascript:x}{y}$", r"$\style{background:url(x)}{y}$"),
    *(r'$\color{"><b>}x$', r"$\hspace{9999em}$", r"$\text{&#60;b&#62;}$", r"\begin{align}a&=b\end{align}"),
]
PLAIN = {
    "p",
    "em",
    "strong",
    "code",
    "pre",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "hr",
    "ul",
    "li",
    "br",
}


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_no_text_can_run_or_fetch(pieces):
    for text in ["".join(pieces), *PIECES]:
        for tag, attributes in tags_in(rendered(text)):
            assert tag in PLAIN or re.fullmatch("math|m(i|n|o|row|text|style|space|table|tr|td)", tag)
            assert not {"href", "src", "onerror", "mathcolor"} & attributes.keys()
            assert "url" not in attributes.get("style", "") and "9999" not in attributes.get("width", "")


@pytest.mark.parametrize(
    "text", [r"$\frac{1}{$", r"$\def\a{\a\a}\a$", "$" + "{" * 1500 + "$", "[1]: reason", "a" * 30_000]
)
def test_what_cannot_be_rendered_is_shown_as_typed(text):
    assert text.strip("$") in rendered(text)

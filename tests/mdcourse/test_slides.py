import re
from itertools import groupby

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from mdcourse.cells import images, is_slider, is_test, is_written
from mdcourse.cli import main
from mdcourse.release.slides import build_slides
from tests.mdcourse.browser import browse
from tests.mdcourse.lessons import LESSONS, read
from tests.mdcourse.small_lesson import code, small_lesson

pytestmark = pytest.mark.xdist_group("slides")

MEASURE = """() => [...document.querySelectorAll("section")].map(slide => {
    const article = slide.querySelector("article"), walker = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
    const sizes = [];
    while (walker.nextNode()) {
        const owner = walker.currentNode.parentElement;
        if (walker.currentNode.data.trim() && !owner.closest("mjx-container"))
            sizes.push(parseFloat(getComputedStyle(owner).fontSize));
    }
    return {
        title: slide.querySelector("h1, h2").textContent,
        text: article.textContent,
        size: [slide.offsetWidth, slide.offsetHeight],
        overflow: Math.max(...[slide, article].flatMap(box =>
            [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight])),
        smallest: Math.min(...sizes),
        figures: [...slide.querySelectorAll("img")].map(image => ({
            name: image.alt + image.src.length,
            scale: Math.min(image.width / image.naturalWidth, image.height / image.naturalHeight),
        })),
    };
})"""
TOO_LARGE = [
    new_markdown_cell(
        "## 2. Too large\n\n| n | square |\n|---|---|\n"
        + "".join(f"| row{n} | {n * n} |\n" for n in range(60))
    ),
    code("report()", "".join(f"line{n}\n" for n in range(70)) + "wide " * 60),
    new_markdown_cell(
        "$$"
        + " + ".join(f"x_{{{n}}}" for n in range(22))
        + "$$\n\n"
        + "A sentence of some length goes here. " * 90
    ),
]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """On the slides of a class with one lesson of its own, opened as files."""
    root = tmp_path_factory.mktemp("class")
    (root / "solutions/small").mkdir(parents=True)
    nbformat.write(small_lesson(*TOO_LARGE), root / "solutions/small/small.ipynb")
    build_slides(root, root / "slides")
    with browse((root / "slides").as_uri(), "", "/index.html") as page:
        page.set_viewport_size({"width": 1280, "height": 720})
        page.faults = []
        page.on("pageerror", lambda error: page.faults.append(error))
        page.on("requestfailed", lambda request: page.faults.append(request.url))
        yield page


def open_deck(page, name, media):
    page.emulate_media(media=media)
    page.goto(re.sub(r"[^/]*$", "index.html", page.url, count=1))
    page.locator(f"a[href='{name}.html']").click()
    page.wait_for_selector("main.ready", state="attached")


def sound_slides(page, name):
    # In print, every slide is laid out at once.
    open_deck(page, name, "print")
    slides = page.evaluate(MEASURE)
    for slide in slides:
        assert slide["size"] == [1280, 720] and slide["overflow"] <= 0 and slide["smallest"] >= 18, slide
        assert slide["title"] and (slide["text"].strip() or slide["figures"]), slide
        assert all(figure["scale"] >= 0.95 for figure in slide["figures"]), slide
    unrendered = ".math:not(:has(svg)), [data-mjx-error], [data-mml-node=mtext][fill=red]"
    assert page.locator(unrendered).count() == 0
    assert page.outside == page.faults == []
    return slides


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_deck_fits_works_offline_and_has_the_lessons_figures_and_derivations(page, lesson):
    slides, cells = sound_slides(page, lesson), read(lesson).cells
    drawn = sum(len(images(cell)) for cell in cells if not is_test(cell) and not is_slider(cell))
    assert len({figure["name"] for slide in slides for figure in slide["figures"]}) == drawn
    worked = [title for title, _ in groupby(slide["title"] for slide in slides) if ": worked" in title]
    assert len(worked) == sum(cell.source.count("<summary>Worked") for cell in cells)
    text = " ".join(slide["text"] for slide in slides)
    assert not re.findall(r"slider|Shift\+Enter|Hint \d|plt\.show|with guess|BEGIN [A-Z]+|\\frac", text)
    assert not [cell.id for cell in filter(is_written, cells) if cell.source.split("**")[2][:60] in text]


def test_a_question_comes_a_slide_before_its_answer(page):
    slides = sound_slides(page, "small")
    assert [(slide["title"], "".join(slide["text"].split())[:60]) for slide in slides[1:6]] == [
        ("1. Rows", "Predict.Howmanyrowsarecomplete?96%2%"),
        ("1. Rows", "share=0.98**200share:0.018Hardlyany."),
        ("1. Rows", "Thelessongoeson."),
        ("Exercise 1 · The share", "Deriveit."),
        ("Exercise 1 · The share: worked derivation", "Byindependence,itis(1−p)d."),
    ]


def test_what_is_too_large_for_a_slide_is_divided_and_none_of_it_is_lost(page):
    text = " ".join(slide["text"] for slide in sound_slides(page, "small"))
    assert re.findall(r"row(\d+)", text) == [str(n) for n in range(60)]
    assert re.findall(r"line(\d+)", text) == [str(n) for n in range(70)]
    assert (text.count("wide"), text.count("A sentence")) == (60, 90)


def test_keys_and_clicks_move_through_the_slides_and_a_reload_keeps_the_place(page):
    open_deck(page, "small", "screen")
    shown = page.locator("section:visible")
    page.keyboard.press("ArrowRight")
    expect(shown).to_contain_text("Predict.")
    page.mouse.click(900, 600)
    page.reload()
    expect(shown).to_contain_text("Hardly any.")
    page.keyboard.press("o")
    page.get_by_text("Derive it.").click()
    page.keyboard.press("PageUp")
    expect(shown).to_contain_text("The lesson goes on.")


def test_the_command_needs_no_checkout_and_overwrites_only_its_own_slides(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert [main(["build", "--slides", "talks"]) for _ in range(2)] == [0, 0]
    assert sorted(path.stem for path in tmp_path.glob("talks/*.html")) == [*LESSONS, "index"]
    (tmp_path / "index.html").write_text("mine")
    assert main(["build", "--slides", "."]) == 1 and "other files" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "mine"

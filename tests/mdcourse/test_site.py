import inspect
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import mdlib
from mdcourse.cells import images, is_test, is_written
from mdcourse.errors import CourseError
from mdcourse.release.lint import HIDDEN, SOLUTION, between
from mdcourse.release.site import build_site
from mdcourse.release.web_page import write_page
from mdlib import datasets, plots
from mdlib.sklearn import ChainedImputer
from tests.mdcourse.browser import browse
from tests.mdcourse.lessons import LESSONS, ROOT, path_of, read
from tests.mdcourse.small_lesson import small_lesson

pytestmark = pytest.mark.xdist_group("site")
EACH_WIDE_EQUATION_SAYS_SO = """() => [...document.querySelectorAll("div.math")].every(box =>
    box.scrollWidth > box.clientWidth + 2 === getComputedStyle(box, "::after").content.includes("scroll"))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build_site(ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def pages(site):
    return {
        path.resolve(): BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in site.rglob("*.html")
    }


def test_no_link_is_broken(pages):
    ids = {path: {tag["id"] for tag in page.select("[id]")} | {""} for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href") or tag["src"])
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.exists() and link.fragment in ids.get(target, {""}), f"{path}: {link.geturl()}"


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_its_figures_and_download_but_no_answer(site, pages, lesson):
    path = (site / "course" / lesson / f"{lesson}.html").resolve()
    article, cells = pages[path].article, read(lesson).cells
    figures = article.select("img")
    assert len(figures) == sum(len(images(cell)) for cell in cells if not is_test(cell))
    assert all(len(figure["alt"]) > 40 for figure in figures)
    download = path.parent / article.select_one("a.download")["href"]
    assert download.read_bytes() == path_of(lesson, "course").read_bytes()
    text = "".join(article.get_text().split())
    secrets = [between(cell, markers) for cell in cells for markers in (SOLUTION, HIDDEN)]
    secrets += [cell.source.split("**")[2][:60] for cell in filter(is_written, cells)]
    assert not [secret for secret in secrets if secret and "".join(secret.split()) in text]
    assert "hiddentestspass" not in text
    assert not re.findall(r"slider|Shift\+Enter|Keep your work|with guess|= predict\(", article.get_text())
    experiments = [cell for cell in cells if "with guess" in cell.source]
    assert len(article.select("details.outcome:not([open]) .highlight-python")) == len(experiments)


def test_a_prediction_is_shown_with_its_options_and_all_of_its_answer_is_folded(tmp_path):
    write_page(small_lesson(), small_lesson(), tmp_path / "small.md")
    page = (tmp_path / "small.md").read_text("utf-8")
    before, folded, after = re.split(r'<details class="outcome">(.*?)</details>', page, flags=re.DOTALL)
    assert "How many rows" in before and "<li>96%</li><li>2%</li>" in before
    for answer in ("0.98**200", "share: 0.018", "Hardly any"):
        assert answer in folded and answer not in before + after
    assert "The lesson goes on" in after


def test_each_public_name_has_a_page_with_its_docstring(site, pages):
    def words(text):
        return re.findall(r"\w+", text)

    named = {f"mdlib.{name}": getattr(mdlib, name) for name in mdlib.__all__ if name != "datasets"}
    named |= {"mdlib.datasets.titanic": datasets.titanic, "mdlib.plots.plot_trace": plots.plot_trace}
    named |= {"mdlib.sklearn.ChainedImputer": ChainedImputer}
    listed = {link["href"] for link in pages[(site / "reference/index.html").resolve()].select("article a")}
    for name, member in named.items():
        shown = words(pages[(site / f"reference/{name}.html").resolve()].article.get_text(" "))
        arguments = [] if name.endswith(("Error", "Warning")) else inspect.signature(member).parameters
        assert {*words(member.__doc__), *arguments} <= set(shown), name
        assert f"{name}.html" in listed


def test_at_phone_width_maths_renders_nothing_overflows_and_search_works(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            with browse(address, "") as page:
                page.set_viewport_size({"width": 375, "height": 700})
                n_scrolling = 0
                for lesson in LESSONS:
                    page.goto(f"{address}/course/{lesson}/{lesson}.html")
                    expect(page.locator(".math:not(:has(mjx-container))")).to_have_count(0)
                    assert page.locator("mjx-merror").count() == 0, lesson
                    assert page.evaluate("document.documentElement.scrollWidth") <= 375, lesson
                    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
                    page.wait_for_function(EACH_WIDE_EQUATION_SAYS_SO)
                    n_scrolling += page.locator("div.math.scrolls").count()
                assert n_scrolling > 10
                page.goto(f"{address}/search.html?q=Aitken")
                expect(page.locator("#search-results")).to_contain_text("The EM algorithm")
                assert page.outside == []
        finally:
            server.shutdown()


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(CourseError, match="other files"):
        build_site(ROOT, tmp_path)

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from mdcourse.cells import images, is_test, is_written
from mdcourse.errors import CourseError
from mdcourse.release.lint import HIDDEN, SOLUTION, between
from mdcourse.release.site import build_site
from tests.mdcourse.browser import browse
from tests.mdcourse.lessons import LESSONS, ROOT, path_of, read

pytestmark = pytest.mark.xdist_group("site")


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


def test_at_phone_width_maths_renders_nothing_overflows_and_search_works(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            with browse(address, "") as page:
                page.set_viewport_size({"width": 375, "height": 700})
                for lesson in LESSONS:
                    page.goto(f"{address}/course/{lesson}/{lesson}.html")
                    expect(page.locator(".math:not(:has(mjx-container))")).to_have_count(0)
                    assert page.locator("mjx-merror").count() == 0, lesson
                    assert page.evaluate("document.documentElement.scrollWidth") <= 375, lesson
                page.goto(f"{address}/search.html?q=Aitken")
                expect(page.locator("#search-results")).to_contain_text("The EM algorithm")
                assert page.outside == []
        finally:
            server.shutdown()


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(CourseError, match="other files"):
        build_site(ROOT, tmp_path)

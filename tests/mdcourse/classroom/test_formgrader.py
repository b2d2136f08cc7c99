"""The instructor's page, from the sample zip through Formgrader to final grades."""

import sys
from pathlib import Path

from playwright.sync_api import expect

from mdcourse.classroom.sample import answered
from tests.mdcourse.browser import browse, chromium, jupyter
from tests.mdcourse.classroom.classes import LESSON, hand_in, needs_sandbox, rows_of
from tests.mdcourse.commands import run

ATTACK = "```\n<script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'>"


def follow_the_page(tools, home):
    chromium()
    mdcourse = [tools / "python", "-m", "mdcourse"]
    run(*mdcourse, "sample", cwd=home)
    summary = run(
        *mdcourse,
        "grade",
        LESSON,
        "sample/submissions.zip",
        "--roster",
        "sample/roster.csv",
        cwd=home,
        check=False,
    )
    assert "8 graded, 2 failed, 1 missing, 1 needs review" in summary
    hand_in(home / "late", "Sample Late", answered(LESSON, ("filled_table", "A sample", ATTACK)))
    run(*mdcourse, "grade", LESSON, "late", cwd=home, check=False)
    late = rows_of(home / "my-class")["Sample Late"]

    with jupyter([tools / "jupyter-lab"], home, cwd=home / "my-class") as server, browse(*server) as page:
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_be_visible()
        page.goto(f"{server[0]}/formgrader/manage_students/{late['id']}/{LESSON}")
        page.goto(server[0] + page.locator("#main-table a").first.get_attribute("href"))
        expect(page.get_by_text("onerror")).to_be_visible()
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")
        for name, points in [("filled_table", "2"), ("false_summit", "3")]:
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(f"input#{name}").fill(points)
                page.keyboard.press("Tab")
        assert page.evaluate("window.attacked") is None

    run(*mdcourse, "grade", LESSON, cwd=home, check=False)
    final = rows_of(home / "my-class")["Sample Late"]
    assert (final["status"], final["score"], final["unmarked_answers"]) == ("graded", "17", "0")


@needs_sandbox
def test_from_zip_to_final_grades(tmp_path):
    follow_the_page(Path(sys.executable).parent, tmp_path)

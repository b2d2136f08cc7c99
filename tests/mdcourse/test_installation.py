"""Binder, a wheel and a git address, each away from the checkout."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.mdcourse.browser import (
    FIRST_ANSWER,
    THREADS,
    browse,
    has_our_extension,
    jupyter,
    notebook,
    run_all,
    run_over,
    run_over_first_answer,
)
from tests.mdcourse.classroom.test_whole_term import run_a_term
from tests.mdcourse.commands import run
from tests.mdcourse.lessons import LESSONS, ROOT

pytestmark = pytest.mark.xdist_group("installation")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A home folder that is a copy of the repository, as on Binder, with its requirements installed."""
    home = tmp_path_factory.mktemp("home")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, home / name)
    run("git", "init", "-q", cwd=home)
    run("git", "add", ".", cwd=home)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "test", cwd=home)
    run(sys.executable, "-m", "venv", home / ".venv")
    run(home / ".venv/bin/pip", "install", "-q", "-r", "binder/requirements.txt", cwd=home)
    return home


def test_requirements_are_names_and_versions_only():
    lines = (ROOT / "binder/requirements.txt").read_text().splitlines()
    assert all(re.fullmatch(r'[\w.-]+==[\w.]+(; [\w .()"<>=!]+)?', line) for line in lines)


@pytest.mark.install
def test_repo2docker_accepts_the_repository(home):
    dockerfile = run("repo2docker", "--no-build", "--user-name", "jovyan", "--user-id", "1000", home)
    assert all(part in dockerfile for part in ("python=3.11", "binder/requirements.txt", "binder/postBuild"))


@pytest.mark.install
def test_binder_opens_on_the_start_lesson(home):
    run("bash", "-c", ". .venv/bin/activate && binder/postBuild", cwd=home, env={"HOME": str(home)})
    run(home / ".venv/bin/pip", "check")
    with jupyter([home / ".venv/bin/jupyter-lab"], home) as server, browse(*server, "/lab") as page:
        expect(notebook(page).get_by_role("heading", name="Start here")).to_be_visible()
        expect(page.locator(".jp-DirListing-itemText")).to_have_text(LESSONS)
        run_all(page)
        expect(notebook(page).get_by_text("draw_mask: not attempted yet")).to_have_count(1)
        expect(page.locator(".jp-Dialog, .Toastify__toast, [title*='nbgrader' i]")).to_have_count(0)
        assert run_over_first_answer(page, THREADS)[1] == "1"
        assert has_our_extension(page)
        run_over(
            page,
            notebook(page).locator(".jp-Cell").nth(FIRST_ANSWER),
            f"!{home}/.venv/bin/mdcourse practice em",
        )
        expect(notebook(page).get_by_text("look beside the lessons for practice/em_")).to_have_count(1)
        assert any(home.glob("my-course/practice/em_*/*.ipynb"))


@pytest.mark.install
@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_course_starts_outside_the_checkout(home, tmp_path, kind):
    tools, package = home / ".venv/bin", f"git+{home.as_uri()}"
    if kind == "wheel":
        run(tools / "pip", "wheel", "--no-deps", "-w", tmp_path, home)
        (package,) = tmp_path.glob("*.whl")
    run(tools / "pip", "install", "--no-deps", "--force-reinstall", package)
    assert "site-packages" in run(tools / "python", "-c", "import mdcourse; print(mdcourse)", cwd=tmp_path)
    with jupyter([tools / "mdcourse", "start"], tmp_path) as server, browse(*server) as page:
        run_all(page)
        expect(notebook(page).get_by_text("12.9 after")).to_have_count(1)
    assert sorted(path.stem for path in tmp_path.glob("my-course/*/*.ipynb")) == LESSONS
    (tmp_path / "roster.csv").write_text("Name\nSample One\nSample Two")
    for command, said in [
        ("practice em --no-launch", "my-course/practice/em_"),
        ("new pools --family", "pools.py"),
        ("exam quiz --roster roster.csv --topics em --families pools claims", "2 papers"),
        ("grade quiz my-class/exams/quiz", "2 graded"),
    ]:
        assert said in run(tools / "mdcourse", *command.split(), cwd=tmp_path)
    if kind == "wheel":
        run(tools / "mdcourse", "build", "--slides", "slides", cwd=tmp_path)
        with browse((tmp_path / "slides").as_uri(), "", "/05_em.html") as page:
            expect(page.get_by_role("heading", name="The EM algorithm")).to_be_visible()
        assert (
            "06_sem"
            in run(tools / "mdcourse", "sample", cwd=tmp_path) + (tmp_path / "sample/rules.yaml").read_text()
        )
        for lms in ("moodle", "canvas"):
            run_a_term(lms, tools, tmp_path / lms)
        for command in (["new", "lamps"], ["build"]):
            run(tools / "mdcourse", *command, "--class", "own", cwd=tmp_path)
        assert (tmp_path / "own/course/lamps/data/lamps.csv").exists()
        # The student version is there, which shows that the search works.
        inside = (
            "import pathlib; copies = [path.read_text() for path in pathlib.Path('/').rglob('05_em.ipynb')]\n"
            "assert copies and not any('BEGIN SOLUTION' in copy for copy in copies)"
        )
        probe = (
            "from mdcourse.sandbox.client import Sandbox\n"
            "with Sandbox() as sandbox, sandbox.runner('') as runner:\n"
            f"    print([error for _, error, *_ in runner.ask(('cell', {inside!r}), 60)])"
        )
        assert run(tools / "python", "-c", probe, cwd=tmp_path).strip() == str([""] * 3)

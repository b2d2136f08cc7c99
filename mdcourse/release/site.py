"""`mdcourse build --site`: the lessons and the manual as a static site, through Sphinx."""

import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

from mdcourse.cells import read_notebook
from mdcourse.errors import CourseError
from mdcourse.release.destination import ASSETS, staged
from mdcourse.release.reference import write_reference
from mdcourse.release.web_page import links_to_pages, write_page

PAGES = [
    "running",
    "teaching",
    "grading",
    "marking",
    "term",
    "grading-rules",
    "exams",
    "copying",
    "mdlib",
    "imputation",
    "lectures",
    "benchmarks",
    "authoring",
]
LINKED_FILES = ["LICENSE", "hub/jupyterhub_config.py", "mdlib/protocols.py", "mdlib/data/files/README.md"]
SETTINGS = {
    "project": "Missing data",
    "copyright": "the mdcourse authors, CC BY 4.0",
    "extensions": ["myst_parser", "sphinx-mathjax-offline"],
    "myst_enable_extensions": ["deflist", "dollarmath", "html_image"],
    "myst_heading_anchors": 3,
    "html_theme": "furo",
    "html_title": "Missing data",
    "html_static_path": [str(ASSETS / "site")],
    "html_css_files": ["course.css"],
    "html_js_files": [("course.js", {"defer": "defer"})],
    "html_copy_source": False,
}


def build_site(root: Path, folder: Path) -> str:
    if not all(map(find_spec, ["myst_parser", "furo"])):
        raise CourseError(
            "The site needs two add-ons for Sphinx. In the checkout, run: pip install '.[site]'"
        )
    from sphinx.cmd.build import build_main

    with staged(folder, "site", ".buildinfo") as built, tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        _write_source(root, source)
        # Warnings are errors: a broken link is one.
        if build_main(["-q", "-W", "-d", str(Path(scratch, "cache")), str(source), str(built)]):
            raise CourseError("Sphinx could not build the site; its reasons are above.")
    return f"The site is in {folder}. Open {folder / 'index.html'}."


def _write_source(root: Path, source: Path) -> None:
    """Lay the pages out as the repository is, so that their links hold."""
    shutil.copytree(root / "course", source / "course", ignore=shutil.ignore_patterns(".*"))
    shutil.copytree(root / "docs/images", source / "docs/images")
    for name in LINKED_FILES:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, source / name)
    lessons = sorted(path.relative_to(source / "course") for path in source.glob("course/*/*.ipynb"))
    for lesson in lessons:
        released, solution = (read_notebook(root / stage / lesson) for stage in ("course", "solutions"))
        write_page(released, solution, (source / "course" / lesson).with_suffix(".md"))
    for page in PAGES:
        (source / f"docs/{page}.md").write_text(
            links_to_pages((root / f"docs/{page}.md").read_text("utf-8")), "utf-8"
        )
    write_reference(source / "reference")
    contents = {
        "Lessons": [f"course/{lesson.with_suffix('').as_posix()}" for lesson in lessons],
        "Manual": [*(f"docs/{page}" for page in PAGES), "mdlib/data/files/README", "reference/index"],
    }
    index = links_to_pages((root / "README.md").read_text("utf-8"))
    for caption, entries in contents.items():
        index += "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", "", *entries, "```\n"])
    (source / "index.md").write_text(index, "utf-8")
    (source / "conf.py").write_text(
        "".join(f"{name} = {value!r}\n" for name, value in SETTINGS.items()), "utf-8"
    )

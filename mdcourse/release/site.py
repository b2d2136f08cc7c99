"""`mdcourse build --site`: the lessons and the manual as a static site, through Sphinx."""

import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

from mdcourse.cells import read_notebook
from mdcourse.errors import CourseError
from mdcourse.release.web_page import links_to_pages, write_page

PAGES = [
    "running",
    "teaching",
    "grading",
    "grading-rules",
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
    "myst_enable_extensions": ["dollarmath", "html_image"],
    "myst_heading_anchors": 3,
    "html_theme": "furo",
    "html_title": "Missing data",
    "html_static_path": ["static"],
    "html_css_files": ["course.css"],
    "html_copy_source": False,
}
STYLE = """
.output-table, div.math { overflow-x: auto; overflow-y: hidden; }
.output-table table { border-collapse: collapse; font-size: .85em; margin: 1em 0; }
.output-table td, .output-table th { padding: .2em .6em; border: 1px solid var(--color-table-border); }
details { margin: .5em 0; }
summary { cursor: pointer; color: var(--color-link); }
article { overflow-wrap: break-word; }
article p { overflow-x: auto; overflow-y: hidden; }
"""


def build_site(root: Path, folder: Path) -> str:
    if not all(map(find_spec, ["sphinx", "myst_parser", "furo", "sphinx-mathjax-offline"])):
        raise CourseError(
            "The site needs Sphinx and three add-ons. In the checkout, run: pip install '.[site]'"
        )
    if folder.exists() and any(folder.iterdir()) and not (folder / ".buildinfo").exists():
        raise CourseError(f"{folder} already holds other files. Name a new folder for the site.")
    from sphinx.cmd.build import build_main

    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        _write_source(root, source)
        # Warnings are errors: a broken link is one.
        if build_main(["-q", "-W", "-d", str(Path(scratch, "cache")), str(source), str(built)]):
            raise CourseError("Sphinx could not build the site; its reasons are above.")
        shutil.copytree(built, folder, dirs_exist_ok=True)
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
    contents = {
        "Lessons": [f"course/{lesson.with_suffix('').as_posix()}" for lesson in lessons],
        "Manual": [*(f"docs/{page}" for page in PAGES), "mdlib/data/files/README"],
    }
    index = links_to_pages((root / "README.md").read_text("utf-8"))
    for caption, entries in contents.items():
        index += "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", "", *entries, "```\n"])
    (source / "index.md").write_text(index, "utf-8")
    (source / "conf.py").write_text(
        "".join(f"{name} = {value!r}\n" for name, value in SETTINGS.items()), "utf-8"
    )
    (source / "static").mkdir()
    (source / "static/course.css").write_text(STYLE, "utf-8")

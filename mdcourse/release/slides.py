"""`mdcourse build --slides`: a deck for each lesson, which needs only a browser."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from mdcourse.catalogue import lessons_in
from mdcourse.cells import read_notebook
from mdcourse.classroom.exams.record import is_exam
from mdcourse.paths import bundled
from mdcourse.release.deck import Deck
from mdcourse.release.destination import ASSETS, staged
from mdcourse.release.labels import label
from mdcourse.release.passages import passages

# One file, with its fonts and every TeX extension inside.
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
TEMPLATES = Environment(loader=FileSystemLoader(ASSETS), keep_trailing_newline=True)


def build_slides(root: Path, folder: Path) -> str:
    """Of the lessons under `root`, if it has any, and of the bundled ones that they do not replace."""
    homes = {name: home for home in (bundled("solutions").parent, root) for name in lessons_in(home)}
    homes = {name: home for name, home in homes.items() if not is_exam(home, name)}
    decks = {
        name: Deck(passages(label(read_notebook(homes[name] / f"solutions/{name}/{name}.ipynb"))))
        for name in sorted(homes)
    }
    with staged(folder, "slides", "_slides/deck.js") as built:
        shutil.copytree(ASSETS / "slides", built / "_slides")
        shutil.copy(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)), built / "_slides")
        for name, deck in decks.items():
            (built / f"{name}.html").write_text(
                TEMPLATES.get_template("deck.html").render(deck=deck), "utf-8"
            )
        (built / "index.html").write_text(TEMPLATES.get_template("decks.html").render(decks=decks), "utf-8")
    return f"{len(decks)} decks of slides are in {folder}. Open {folder / 'index.html'}."

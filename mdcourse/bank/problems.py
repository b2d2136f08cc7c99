"""Which problems there are, and the notebook that holds one or several."""

from importlib import import_module
from pkgutil import iter_modules

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mdcourse.bank import families
from mdcourse.bank.model import Model
from mdcourse.bank.topics import TOPICS, Topic
from mdcourse.cells import KERNEL
from mdcourse.release.labels import label

Families = dict[str, list[Model]]
SETUP = """import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy import optimize, special, stats

from mdcourse.checking import Checks
from mdcourse.notebook import prepare
from mdlib.plots import ESTIMATE, MUTED, SERIES

prepare()
check = Checks()"""
RULES = (
    "Each function gets its data as arguments, and is tried on other data than yours. A *formula* is called "
    "with SymPy symbols, so write it with `sp.log`; the other functions take NumPy. An answer that calls "
    "`mdlib` earns no marks. **A mistake costs once:** where a task says to call an earlier function, do so, "
    "and it is judged as if that were right."
)


def bundled_families() -> Families:
    names = (module.name for module in iter_modules(families.__path__))
    return {name: import_module(f"{families.__name__}.{name}").MODELS for name in sorted(names)}


def problems_on(topic: str, bank: Families, secret: str = "") -> list[Topic]:
    kind = TOPICS[topic]
    return [
        kind(family, model, secret)
        for family, models in bank.items()
        for model in models
        if kind.suits(model)
    ]


def notebook_of(cover: str, cells: list[NotebookNode]) -> NotebookNode:
    """A solution notebook, like any lesson's."""
    settings = {
        "grade_id": "setup",
        "locked": True,
        "grade": False,
        "solution": False,
        "task": False,
        "schema_version": 3,
    }
    opening = [
        new_markdown_cell(cover, id="cover"),
        new_code_cell(SETUP, id="setup", metadata={"nbgrader": settings}),
    ]
    return label(new_notebook(cells=[*opening, *cells], metadata={"kernelspec": KERNEL}))

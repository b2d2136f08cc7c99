"""nbval must notice what matters, and only that."""

import re

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

from mdcourse.figure_data import differences, figure_data
from tests.mdcourse.commands import run
from tests.mdcourse.lessons import ROOT, read

X = np.linspace(1, 3, 500)
GRID = np.add.outer(X[::20], X[::20] ** 2)

DRAWINGS = {
    "line": lambda ax, k: ax.plot(X, k * np.sin(X)),
    "curve far from zero": lambda ax, k: ax.plot(X, k * (np.sin(X) - 2000)),
    "tail of a log plot": lambda ax, k: ax.semilogy(X, np.exp(-9 * X) * np.where(X > 2.5, k, 1)),
    "points": lambda ax, k: ax.scatter(X, k * X),
    "point colours": lambda ax, k: ax.scatter(X, X, c=k * X),
    "bars": lambda ax, k: ax.bar(["a", "b"], [2, k]),
    "histogram": lambda ax, k: ax.hist(X**2, weights=np.full(500, k), histtype="step"),
    "image": lambda ax, k: ax.imshow(k * GRID),
    "mesh": lambda ax, k: ax.pcolormesh(k * GRID),
    "contours": lambda ax, k: ax.contour(k * GRID, levels=[4.1, 7.3]),
    "band": lambda ax, k: ax.fill_between(X, X, 2 * k * X),
    "error bars": lambda ax, k: ax.errorbar([1, 2], [1, 2], yerr=k),
    "reference line": lambda ax, k: ax.axhline(k),
    "annotation": lambda ax, k: ax.annotate("here", (k, 0.5)),
}


def record(draw, factor):
    figure, ax = plt.subplots()
    draw(ax, factor)
    # Fixed limits, so that only the drawn data can give the change away.
    ax.set(xlim=(0.1, 5), ylim=(0.1, 5))
    return figure_data(figure)


@pytest.mark.parametrize("kind", DRAWINGS)
def test_one_percent_differs_and_rounding_does_not(kind):
    stored = record(DRAWINGS[kind], 1.0)
    assert differences(stored, record(DRAWINGS[kind], 1.01))
    assert not differences(stored, record(DRAWINGS[kind], 1 + 1e-9))
    assert len(str(stored)) < 6000


def chain_record(values):
    return record(lambda ax, _: ax.plot(values), None)


@pytest.mark.parametrize("length", [49, 5_000, 200_001])
def test_one_point_of_a_long_series_differs_and_last_digits_do_not(length):
    rng = np.random.default_rng(length)
    chain = rng.normal(size=length)
    stored = chain_record(chain)
    for place in (0, length // 3, length - 1):
        for change in (2e-4 * np.ptp(chain), -2e-4 * np.ptp(chain), np.nan):
            changed = chain.copy()
            changed[place] += change
            (difference,) = differences(stored, chain_record(changed))
            assert difference.startswith("axes 0, line 0, y")
    assert not differences(stored, chain_record(chain * (1 + 1e-6 * rng.normal(size=length))))
    assert len(str(stored)) < 500 + min(4 * length, 40_000)


@pytest.mark.parametrize("value", [0.3, np.nan])
def test_a_point_or_a_gap_that_changes_places_with_its_neighbour_differs(value):
    chain = np.sin(X)
    chain[100] = value
    swapped = chain.copy()
    swapped[[100, 101]] = chain[[101, 100]]
    assert differences(chain_record(chain), chain_record(swapped))


def test_nbval_fails_on_exactly_the_cells_that_changed(tmp_path):
    changes = [
        ('ax.set(xlabel="maximum temperature (°F)"', 'ax.set(xlabel="maximum temperature (°C)"'),
        ("right.plot(logliks,", "right.plot(1.01 * logliks,"),
        ("{values.var():.1f}", "{values.var() + 0.1:.1f}"),
        ("one_square = mu**2 + variance", "one_square = mu**2 + variance + 1"),
    ]
    notebook = read("05_em")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    expected = set()
    for old, new in changes:
        index = next(index for index, cell in enumerate(code) if old in cell.source)
        code[index].source = code[index].source.replace(old, new)
        # A broken solution shows in the test cell that follows it.
        expected.add(index + ("nbgrader" in code[index].metadata))
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    report = run("pytest", "-c", ROOT / "pyproject.toml", "--nbval", tmp_path / "changed.ipynb", check=False)
    assert {int(number) for number in re.findall(r"^FAILED .*Cell (\d+)", report, re.MULTILINE)} == expected
    assert "x label" in report and "axes 1, line 0, y" in report

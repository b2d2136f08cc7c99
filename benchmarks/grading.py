"""`mdcourse grade` beside stock `nbgrader autograde`, on made-up classes in which no two notebooks are alike."""

import argparse
import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from mdcourse.cells import grade_id, is_answer, is_written
from mdcourse.classroom.sample import answered, notebook_of
from tests.mdcourse.lessons import definition, other_answer

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# No small change mends the last, so its diagnosis searches for as long as it may.
UNFORESEEN = ["return 1.1 * ", "return 0.3 + ", "return -1.1 * ", "return 0.3 + 1.1 * "]
SCRATCH = ["x = np.arange({0})\nx.mean()", "plt.plot(np.arange({0}));", "print(stats.norm.cdf({0} / 100))"]


def write_class(folder, lesson, numbers):
    """Each answer is the solution, another right one, a mistake or a blank. Figures are stored."""
    solved, stubs, run = answered(lesson), notebook_of(lesson), notebook_of(lesson, "solutions")
    for number in numbers:
        rng, cells = random.Random(number), []
        for cell, stub, executed in zip(solved.cells, stubs.cells, run.cells):
            cells.append(cell := nbformat.from_dict(cell))
            if is_written(cell):
                cell.source = f"The answer of sample student {number}."
            elif is_answer(cell):
                own = definition(lesson, grade_id(cell))
                known = own.solution.edited(*rng.choice(rng.choice(own.mistakes).edits))
                unforeseen = cell.source.replace("return ", rng.choice(UNFORESEEN))
                kinds = [cell.source, other_answer(lesson, grade_id(cell)), known, unforeseen, stub.source]
                cell.source = rng.choices(kinds, [40, 35, 8, 12, 5])[0]
                if rng.random() < 0.3:
                    cells.append(nbformat.v4.new_code_cell(rng.choice(SCRATCH).format(number + 2)))
            elif cell.cell_type == "code" and not grade_id(cell):
                cell.outputs = executed.outputs
        (folder / f"sample{number}" / lesson).mkdir(parents=True)
        nbformat.write(
            nbformat.from_dict(solved | {"cells": cells}), folder / f"sample{number}/{lesson}/{lesson}.ipynb"
        )


def measure(label, command, cwd):
    """Print the wall time, and the peak memory of the command with all its children, shared pages counted once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command.split(), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            status = process.wait(1)
            break
        except psutil.TimeoutExpired:
            try:
                peak = max(
                    peak, sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)])
                )
            except psutil.Error:
                continue
    seconds = time.perf_counter() - start
    assert status in (0, 3), command
    print(f"{label}: {seconds:.1f} s, {peak / 1e6:.0f} MB", flush=True)
    return seconds


def scores(path, student):
    with open(path, encoding="utf-8-sig") as file:
        return {row[student]: float(row["score"]) for row in csv.DictReader(file)}


def beside_nbgrader(here, lesson, ours):
    shutil.copy(ROOT / "nbgrader_config.py", here)
    shutil.copytree(ROOT / "solutions" / lesson, here / "solutions" / lesson)
    subprocess.run(["nbgrader", "generate_assignment", lesson, "--quiet"], cwd=here, check=True)
    theirs = measure("  nbgrader autograde, the same", f"nbgrader autograde {lesson}", here)
    subprocess.run(["nbgrader", "export", "--log-level=ERROR"], cwd=here, check=True)
    stock = scores(here / "grades.csv", "student_id")
    print(
        f"  {theirs / ours:.1f} times as fast. Equal scores:",
        stock == scores(here / "class/grades.csv", "student"),
    )
    print("  Scores that occur:", sorted(set(stock.values())))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("lessons", nargs="*", default=["05_em", "07_gibbs"])
parser.add_argument("--students", type=int, default=120)
parser.add_argument(
    "--no-nbgrader", action="store_true", help="leave out the comparison, which takes most of the time"
)
parser.add_argument("--no-large", action="store_true", help="leave out the class of ten times the size")
arguments = parser.parse_args()
for lesson in arguments.lessons:
    with tempfile.TemporaryDirectory() as scratch:
        here, n, grade = Path(scratch), arguments.students, f"mdcourse grade {lesson}"
        write_class(here / "submitted", lesson, range(n))
        seconds = measure(f"{lesson}, a new class of {n}", f"{grade} submitted --class class", here)
        if not arguments.no_nbgrader:
            beside_nbgrader(here, lesson, seconds)
        measure("  the same download again", f"{grade} submitted --class class", here)
        for late in range(n, n + 3):
            write_class(here / f"late{late}", lesson, [late])
            measure("  one late notebook", f"{grade} late{late} --class class", here)
        if not arguments.no_large:
            write_class(here / "many", lesson, range(10 * n))
            measure(f"  a new class of {10 * n}", f"{grade} many --class large", here)

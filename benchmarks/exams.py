"""`mdcourse exam` and `practice`, and the grading of an exam in which every answer is right."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from mdcourse.cells import grade_id, is_answer, is_written, read_notebook, without_markers
from mdcourse.classroom.exams.record import Exam


def timed(label, home, *words):
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "mdcourse", *words], cwd=home, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    print(f"{label:<50} {time.perf_counter() - start:6.1f} s", flush=True)


def sit(home, name):
    kept = home / "my-class/solutions" / name
    problems = {path.stem: read_notebook(path) for path in kept.glob("problems/*.ipynb")}
    for student, paper in Exam.load(kept).papers.items():
        solutions = {
            grade_id(cell): cell.source for part in paper.parts for cell in problems[part.problem].cells
        }
        notebook = read_notebook(path := home / "my-class/exams" / name / student / f"{name}.ipynb")
        for cell in notebook.cells:
            if is_answer(cell) or is_written(cell):
                cell.source = (
                    without_markers(solutions[grade_id(cell)]) if is_answer(cell) else f"By {student}."
                )
        nbformat.write(notebook, path)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--students", type=int, default=120)
with tempfile.TemporaryDirectory() as scratch:
    home, count = Path(scratch), parser.parse_args().students
    for topic in ("em", "sem", "gibbs", "bic"):
        timed(f"practice {topic}", home, "practice", topic, "--seed=1", "--no-launch")
    (home / "roster.csv").write_text("\n".join(["Name", *(f"Sample Student{i}" for i in range(count))]))
    timed(f"exam, {count} papers on em and gibbs", home, "exam", "midterm", "--roster=roster.csv")
    for level in "123":
        timed(
            f"on all four topics, level {level}",
            home,
            "exam",
            f"final{level}",
            f"--level={level}",
            "--topics",
            "em",
            "sem",
            "gibbs",
            "bic",
        )
    sit(home, "midterm")
    timed("grade, em and gibbs", home, "grade", "midterm", "my-class/exams/midterm")
    timed("grade, with nothing new", home, "grade", "midterm")

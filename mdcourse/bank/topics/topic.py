"""A problem: one model, set on one method."""

import textwrap
from collections.abc import Callable
from functools import cached_property
from itertools import cycle
from typing import Any, ClassVar, NamedTuple

import numpy as np
import sympy
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from scipy import optimize, special, stats

from mdcourse.bank.model import Model
from mdcourse.bank.samples import Data, sample, some_values, stream
from mdcourse.bank.tasks import WIDTH, Inputs, Task, figures, given
from mdcourse.cells import DATA_ID, SCHEME

WRITTEN_POINTS = 3


class Sitting(NamedTuple):
    """What is one student's own: the cell with their data, and the model answer for those."""

    data: str
    answer: str


class Topic:
    """The hidden cases are drawn from the `secret`. The visible ones are the same for everyone."""

    name: ClassVar[str]
    label: ClassVar[str]
    lessons: ClassVar[str]
    question: ClassVar[str]
    scheme: ClassVar[list[str]]

    def __init__(self, family: str, model: Model, secret: str = "") -> None:
        self.family, self.model, self.story, self._secret = family, model, model.story, secret
        self.key = f"{self.name}-{family}-{model.name}"

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def opening(self) -> list[str]:
        """The paragraphs between the data's description and the data."""
        raise NotImplementedError

    def tasks(self) -> list[Task | str]:
        """A string is a cell that runs the student's answers."""
        raise NotImplementedError

    def sitting(self, rng: np.random.RandomState) -> Sitting:
        raise NotImplementedError

    @cached_property
    def _tasks(self) -> list[Task | str]:
        return self.tasks()

    @cached_property
    def solved(self) -> dict[str, Any]:
        """The solutions, as functions."""
        namespace = {"np": np, "sp": sympy, "optimize": optimize, "special": special, "stats": stats}
        exec("\n".join(task.solution for task in self._tasks if isinstance(task, Task)), namespace)
        return namespace

    def cells(self, sitting: Sitting, with_help: bool) -> list[NotebookNode]:
        table = "\n".join(f"| `{name}` | {meaning} |" for name, meaning in self.story.data.items())
        story = [
            f"## {self.label}: {self.story.title}",
            self.story.setting,
            f"| Data | Meaning |\n|---|---|\n{table}",
        ]
        cells = [
            new_markdown_cell("\n\n".join([*story, *self.opening()]), id=f"{self.name}-story"),
            new_code_cell(
                sitting.data, id=self.name + DATA_ID, metadata={"editable": False, "deletable": False}
            ),
        ]
        number = 0
        for task in self._tasks:
            if isinstance(task, Task):
                cells += task.cells(f"{self.label} {(number := number + 1)}", with_help)
            else:
                cells.append(new_code_cell(textwrap.dedent(task).strip(), id=f"{self.name}-run-{number}"))
        heading = f"### {self.label} conclusion ({WRITTEN_POINTS} points)"
        scheme = "\n".join([SCHEME[0], *(f"- 1 point: {line}" for line in self.scheme), SCHEME[1]])
        return [
            *cells,
            new_markdown_cell(f"{heading}\n\n{self.question}", id=f"{self.name}-question"),
            new_markdown_cell(f"{sitting.answer}\n\n{scheme}", id=f"{self.name}_conclusion"),
        ]

    def cases(self, name: str, draw: Callable[[np.random.RandomState], Inputs], count: int) -> dict[str, Any]:
        seen, unseen = stream(self.key, name), stream(self.key, name, "hidden", self._secret)
        return {"cases": [draw(seen) for _ in range(count)], "hidden": [draw(unseen) for _ in range(count)]}

    def exact_cases(self, name: str, model: Model | None = None) -> dict[str, Any]:
        """Small ones that a student can follow; and a larger, since in those a count may always be 1."""
        sizes = cycle([6, 6, 40])
        return self.cases(name, lambda rng: self.small_case(rng, model, next(sizes)), 3)

    def small_case(self, rng: np.random.RandomState, model: Model | None = None, n: int = 6) -> Inputs:
        return some_values(model or self.model, rng) | sample(self.model, rng, n)

    def data_cell(self, data: Data, *more: str) -> str:
        lines = [
            textwrap.fill(
                f'"{name}": np.array({value.tolist()}),' if np.ndim(value) else f'"{name}": {value},',
                WIDTH,
                initial_indent=" " * 4,
                subsequent_indent=" " * 8,
                break_on_hyphens=False,
            )
            for name, value in data.items()
        ]
        return "\n".join(["# Your data. They are made up.", f"{self.name}_data = {{", *lines, "}", *more])

    def loglik_task(self, name: str, title: str, points: int, model: Model, under: str = "") -> Task:
        cases = self.exact_cases(name, model)
        first = cases["cases"][0]
        return Task(
            name,
            title,
            points,
            rf"Return the observed-data log-likelihood $\ell${under}. Each {self.story.unit} adds one term to "
            "it: the logarithm of the probability, or the density, of its own record. Return just the sum of "
            f"those terms, with every constant that is in them. {self.story.given}".strip(),
            "Do not think of the hidden data yet. Take each kind of record in turn, and ask how likely it was.",
            model.loglik,
            "The observed-data log-likelihood, as one number.",
            "Value()",
            **cases,
            example=f"With {given(first)}, it is {figures(model.run['loglik'](**first))}.",
        )

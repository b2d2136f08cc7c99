"""One exercise of a problem, and its cells: the three that every lesson's exercise has, and its worked solution."""

import inspect
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from mdcourse.bank.model import Step
from mdcourse.checking.values import listed
from mdcourse.release.lint import HIDDEN, SOLUTION

Inputs = dict[str, Any]
WIDTH = 100


@dataclass
class Task:
    name: str
    title: str
    points: int
    text: str
    hint: str  # on the method; the step's own hint follows it
    step: Step
    docstring: str
    kind: str  # as code
    cases: Sequence[Inputs]
    hidden: Sequence[Inputs]
    last: str = ""  # an argument that no case gives: rng or ax
    toys: Mapping[str, str] = field(default_factory=dict)
    example: str = ""

    @property
    def solution(self) -> str:
        arguments = ", ".join([*self.cases[0], *[self.last] * bool(self.last)])
        lines = [
            f'"""{self.docstring}"""',
            SOLUTION[0],
            *map(_fitted, inspect.cleandoc(self.step.code).splitlines()),
        ]
        return f"def {self.name}({arguments}):\n" + textwrap.indent("\n".join([*lines, SOLUTION[1]]), "    ")

    @property
    def test(self) -> str:
        mistakes = [
            f"Mistake({said!r}, {(old, new)!r}, is_rare=True)" for said, old, new in self.step.mistakes
        ]
        arguments = [
            self.name,
            *map(_case, self.cases),
            _list("hidden", list(map(_case, self.hidden))),
            f"kind={self.kind}",
            _list("mistakes", mistakes),
            f"toys={dict(self.toys)!r}",
            "is_proved=True",
        ]
        body = textwrap.indent("".join(f"{argument},\n" for argument in arguments), "    ")
        imports = (
            "from mdcourse.authoring import Algorithm, Case, Draws, Formula, Mistake, Plot, Value, exercise"
        )
        return f'{HIDDEN[0]}\n{imports}\n\nexercise(\n{body})\n{HIDDEN[1]}\ncheck("{self.name}")'

    def cells(self, number: str, with_help: bool) -> list[NotebookNode]:
        hints = [hint for hint in (self.hint, self.step.hint) if hint]
        helps = [
            *[f"*Example.* {self.example}"] * bool(self.example),
            *(
                f"<details>\n<summary>Hint {i}</summary>\n\n{hint}\n\n</details>"
                for i, hint in enumerate(hints, 1)
            ),
        ]
        heading = f"### {number} · {self.title} ({self.points} point{'s' * (self.points != 1)})"
        worked = f"**Worked solution.** {self.step.why}"
        return [
            new_markdown_cell("\n\n".join([heading, self.text, *helps * with_help]), id=f"{self.name}-task"),
            new_code_cell(self.solution, id=self.name),
            new_code_cell(self.test, id=f"{self.name}_test"),
            new_markdown_cell(worked, id=f"{self.name}-worked", metadata={"tags": ["worked"]}),
        ]


def _fitted(line: str) -> str:
    """A comment that makes its line too long goes above it."""
    return re.sub(r"^( *)(.*)  (# .*)", r"\1\3\n\1\2", line) if len(line) > WIDTH - 4 else line


def _list(name: str, items: list[str]) -> str:
    return f"{name}=[\n" + "".join(f"    {item},\n" for item in items) + "]"


def _case(inputs: Inputs) -> str:
    return f"Case({', '.join(f'{name}={np.asarray(value).tolist()}' for name, value in inputs.items())})"


def given(inputs: Inputs) -> str:
    return listed([f"`{name} = {np.asarray(value).tolist()}`" for name, value in inputs.items()])


def figures(values: Any) -> str:
    return listed([f"{value:.4g}" for value in np.ravel(np.asarray(values, dtype=float))])

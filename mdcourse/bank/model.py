"""A model with its story: all that is particular to a problem, whichever method it is set on."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import special, stats

from mdcourse.bank.notation import tex
from mdcourse.bank.parameters import Parameter

# By level, the minutes that a problem should take. The hidden data of level 1 need Bayes' rule or a short sum, and
# those of level 2 an integral or a new law. Level 3 has two parameters, or a second moment.
MINUTES = {1: "25 to 40", 2: "35 to 55", 3: "45 to 75"}


class Step(NamedTuple):
    """The body of a function, its worked derivation, a hint, and each mistake as (message, old text, new text)."""

    code: str
    why: str
    hint: str = ""
    mistakes: Sequence[tuple[str, str, str]] = ()


def as_fields(loglik: Step, expect: Step, draw: Step) -> dict[str, Any]:
    """For a `Model`, where the three are worked out together."""
    return {"loglik": loglik, "expect": expect, "draw": draw}


def itself(parameter: str) -> Step:
    """The quantity, where that is just a parameter."""
    return Step(
        f"return {parameter}",
        f"It is ${tex(parameter)}$ itself.",
        "Read the model again: this one needs no algebra.",
    )


def joined(*steps: Step | str) -> Step:
    """One after another. A string is code alone."""
    parts = [Step(step, "") if isinstance(step, str) else step for step in steps]
    return Step(
        "\n".join(inspect.cleandoc(part.code) for part in parts if part.code),
        "\n\n".join(dict.fromkeys(part.why for part in parts if part.why)),
        " ".join(dict.fromkeys(part.hint for part in parts if part.hint)),
        list(dict.fromkeys(mistake for part in parts for mistake in part.mistakes)),
    )


@dataclass(frozen=True)
class Story:
    """It names no law, so that rival models can share it."""

    title: str
    setting: str
    data: Mapping[str, str]  # each argument, and what it holds
    unit: str  # what one observation is
    size: str  # how many were recorded, as code
    target: str  # the quantity that is asked for, as a noun phrase
    shortcut: str  # follows "A colleague …"
    guess: Callable[..., float]  # what the shortcut gives, from the data
    errs: Literal["low", "high"]
    flaw: str  # why it does
    assumption: str  # one that the analysis rests on, as a sentence
    given: str = ""  # any part of the data that the likelihood leaves out, as a sentence


@dataclass(frozen=True, kw_only=True)
class Model:
    """`simulate(rng, n, *parameters)` gives the data. Each `Step` may use `np`, `special` and `stats`."""

    name: str
    story: Story
    law: str
    parameters: Sequence[Parameter]
    simulate: Callable[..., tuple[Any, ...]]
    hidden: str  # what the complete data are
    totals: Mapping[str, str]  # the statistics through which they enter the likelihood
    complete: str  # how their log-likelihood comes about
    loglik: Step  # from the parameters and the data
    expect: Step  # the totals' expectations, likewise
    draw: Step  # a draw of the totals, with `rng` too
    quantity: Step  # the story's target, from the parameters
    facts: str = ""  # results that a student may quote, even in an exam
    level: int = 2
    rival: Model | None = None  # another law for the same story, for BIC to weigh

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def arguments(self) -> dict[str, list[str]]:
        given = [*self.names, *self.story.data]
        return {"loglik": given, "expect": given, "draw": [*given, "rng"], "quantity": self.names}

    @cached_property
    def run(self) -> dict[str, Callable[..., Any]]:
        """Each step, as a function."""
        namespace: dict[str, Any] = {"np": np, "special": special, "stats": stats}
        for name, arguments in self.arguments.items():
            body = textwrap.indent(inspect.cleandoc(getattr(self, name).code), "    ")
            exec(f"def {name}({', '.join(arguments)}):\n{body}", namespace)
        return {name: namespace[name] for name in self.arguments}

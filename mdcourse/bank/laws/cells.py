"""A multinomial whose cells have probabilities c θ^i (1 − θ)^j, and are seen merged in pairs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mdcourse.bank.model import Model, Step, Story, joined
from mdcourse.bank.notation import tex
from mdcourse.bank.parameters import Share


class Cell(NamedTuple):
    words: str
    c: float
    i: int
    j: int

    @property
    def chance(self) -> str:
        powers = [
            base + f"**{power}" * (power > 1)
            for base, power in [("theta", self.i), ("(1 - theta)", self.j)]
            if power
        ]
        return " * ".join([f"{self.c:g}"] * (self.c != 1) + powers)


# The classes of one sample, by the name of their count. Each has one cell, or two that cannot be told apart.
Sample = Mapping[str, tuple[Cell, ...]]


def _chance(cells: tuple[Cell, ...]) -> str:
    return " + ".join(cell.chance for cell in cells)


def _shown(cells: tuple[Cell, ...]) -> str:
    return tex(_chance(cells))


def _totals(classes: Sample) -> str:
    counts = [
        (count, cell)
        for name, cells in classes.items()
        for count, cell in zip(
            [f"split_{name[2:]}", f"({name} - split_{name[2:]})"] if cells[1:] else [name], cells
        )
    ]
    sums = (
        " + ".join(
            f"{power} * " * (power > 1) + count
            for count, cell in counts
            if (power := int(getattr(cell, exponent)))
        )
        for exponent in "ij"
    )
    return "A = {}\nB = {}\nreturn A, B".format(*sums)


def _split(name: str, cells: tuple[Cell, ...]) -> tuple[Step, Step]:
    """The expected count of the class's first cell, and a drawn one."""
    share, split = f"{cells[0].chance} / ({_chance(cells)})", f"split_{name[2:]}"
    why = (
        f"Those in `{name}` are {cells[0].words}, each with probability "
        rf"$\dfrac{{{_shown(cells[:1])}}}{{{_shown(cells)}}}$, and otherwise {cells[1].words}."
    )
    hint = "Within a merged class, each cell keeps its share of the class's probability."
    mistake = (
        f"You split {name} by a cell's own probability. Divide that by the class's.",
        share,
        cells[0].chance,
    )
    return (
        Step(
            f"{split} = {name} * {share}  # the expected number in {name} that are {cells[0].words}",
            why,
            hint,
            [mistake],
        ),
        Step(f"{split} = rng.binomial({name}, {share})", why, f"{hint} So its count is binomial.", [mistake]),
    )


def merged(
    name: str, story: Story, law: str, parameter: Share, samples: list[tuple[float, Sample]], **rest: Any
) -> Model:
    """Each sample comes with its share of all the units. `rest` has the `hidden`, the `totals` and the `quantity`."""
    classes = {count: cells for _, sample in samples for count, cells in sample.items()}

    def simulate(rng: np.random.RandomState, n: int, theta: float) -> tuple[int, ...]:
        chances = (
            [eval(_chance(cells), {"theta": theta}) for cells in sample.values()] for _, sample in samples
        )
        return tuple(
            count
            for (share, _), own in zip(samples, chances)
            for count in rng.multinomial(max(int(3 * n * share), 8), own)
        )

    expected, drawn = zip(*(_split(count, cells) for count, cells in classes.items() if cells[1:]))
    first = next(cells for cells in classes.values() if cells[1:])
    table = "\n".join(f"| `{count}` | ${_shown(cells)}$ |" for count, cells in classes.items())
    return Model(
        name=name,
        story=story,
        law=law,
        parameters=[parameter],
        simulate=simulate,
        complete=r"In the complete data, each one's probability is a constant times powers of $\theta$ and of "
        r"$1 - \theta$. Multiply them all, and the powers add up to $A$ and $B$.",
        loglik=Step(
            "\n".join(
                f"p_{count[2:]} = {_chance(cells)}  # the probability of the class {count}"
                for count, cells in classes.items()
            )
            + f"\nreturn {' + '.join(f'{count} * np.log(p_{count[2:]})' for count in classes)}",
            "A class has the sum of its cells' probabilities. Each member contributes the logarithm of that.\n\n"
            f"| Class | Probability |\n|---|---|\n{table}",
            "List the ways of ending up in each class, and add their probabilities.",
            [(f"One of your classes lacks those who are {first[1].words}.", _chance(first), first[0].chance)],
        ),
        expect=joined(
            *expected,
            Step(_totals(classes), "Then count $A$ and $B$ as if those expected numbers had been seen."),
        ),
        draw=joined(
            *drawn,
            Step(
                _totals(classes),
                "So a class splits by one binomial draw. Count both totals from that same draw.",
            ),
        ),
        level=1,
        **rest,
    )
